"""Steps on a network. The arguments and random numbers are as in `simulation_kernel`."""

import math
from typing import Any

import numpy as np

from ludens.evolution.simulation_kernel import count_alive, mutated
from ludens.runtime.jit import kernel
from ludens.runtime.random_kernel import random_uniform

# The places of the updates in `graphs.UPDATES`, and then pairwise comparison.
_DEATH_BIRTH, _BIRTH_DEATH, _IMITATION, _BEST_NEIGHBOUR, _COMPARISON = range(5)
_LEAST_FITNESS = 1e-100
# The columns of a node's row: its payoffs and its weights summed over its links, and its score.
_TOTAL, _WEIGHT, _SCORE = range(3)


@kernel(inline=True)
def _weight(weights: Any, edge: int) -> Any:
    return weights[edge] if len(weights) else 1.0


@kernel(inline=True)
def _score(total: float, weight: float, degree: int, own: float, rule: Any, manner: Any) -> Any:
    """A node's fitness or, where the rule compares payoffs, its mean payoff."""
    mean = total / weight
    if manner[2]:
        mean = (mean * degree + own) / (degree + 1)
    if manner[0] >= _BEST_NEIGHBOUR:
        return mean
    fitness = rule[1] + rule[2] * mean
    return fitness if fitness > rule[2] * manner[3] else _LEAST_FITNESS


@kernel(inline=True)
def _set_fitness(tree: Any, node: int, fitness: float) -> None:
    place = len(tree) // 2 + node
    tree[place] = fitness
    while place > 1:
        place //= 2
        tree[place] = tree[2 * place] + tree[2 * place + 1]


@kernel(inline=True)
def _parent(tree: Any, draw: float) -> int:
    """A node drawn by fitness."""
    mark, place = draw * tree[1], 1
    while place < len(tree) // 2:
        left = tree[2 * place]
        right = mark >= left and tree[2 * place + 1] > 0
        mark -= left * right
        place = 2 * place + right
    return place - len(tree) // 2


@kernel(inline=True)
def _link(weights: Any, first: int, last: int, weight: float, draw: float) -> int:
    """One of a node's links, drawn by weight."""
    if not len(weights):
        return first + int(draw * (last - first))
    mark = draw * weight - weights[first]
    while mark >= 0 and first + 1 < last:
        first += 1
        mark -= weights[first]
    return first


@kernel
def _play_all(kinds: Any, effects: Any, nodes: Any, graph: Any, rule: Any, manner: Any) -> None:
    starts, neighbours, weights, tree = graph[:4]
    for node in range(len(kinds)):
        own, total, weight = kinds[node], 0.0, 0.0
        for edge in range(starts[node], starts[node + 1]):
            total += _weight(weights, edge) * effects[kinds[neighbours[edge]], own]
            weight += _weight(weights, edge)
        degree = starts[node + 1] - starts[node]
        nodes[node, _TOTAL], nodes[node, _WEIGHT] = total, weight
        nodes[node, _SCORE] = _score(total, weight, degree, effects[own, own], rule, manner)
        if manner[0] == _BIRTH_DEATH:
            _set_fitness(tree, node, nodes[node, _SCORE])


@kernel
def on_network(
    kinds: Any,
    counts: Any,
    history: Any,
    effects: Any,
    nodes: Any,
    graph: tuple[Any, Any, Any, Any, Any],
    rule: tuple[bool, float, float, float],
    manner: tuple[int, bool, bool, float],
    key: np.uint64,
    span: tuple[int, int, int],
) -> int:
    """The rules are written out in one loop, since a call that takes arrays would double its time.

    `graph` has the adjacency, room for a binary tree of sums of fitness with a leaf for each node,
    and room for the next kinds. `manner` has the update's code, whether it is synchronous, whether
    nodes play themselves, and the least difference of payoffs that is no tie.
    """
    _, _, slope, mutation = rule
    update, synchronous, _, tolerance = manner
    first, last, interval = span
    starts, neighbours, weights, tree, following = graph
    size, due = len(kinds), (first // interval + 1) * interval
    if first == 0:
        _play_all(kinds, effects, nodes, graph, rule, manner)
    alive = count_alive(counts)
    for step in range(first, last):
        if alive == 1 and mutation == 0:
            return step
        draw, pick = random_uniform(key, 4 * step), random_uniform(key, 4 * step + 1)
        who = step % size if synchronous else int(draw * size)
        if update == _BIRTH_DEATH:
            who = _parent(tree, draw)
        low, high, own = starts[who], starts[who + 1], np.int64(kinds[who])
        new: Any = own
        chance = random_uniform(key, 4 * step + 3)
        if update == _BIRTH_DEATH:
            who = neighbours[_link(weights, low, high, nodes[who, _WEIGHT], pick)]
        elif update == _COMPARISON:
            other = neighbours[_link(weights, low, high, nodes[who, _WEIGHT], pick)]
            if chance >= mutation and kinds[other] != own:
                lag = nodes[who, _SCORE] - nodes[other, _SCORE]
                odds = math.exp(slope * lag) if abs(lag) > tolerance else 1.0
                if random_uniform(key, 4 * step + 2) * (1 + odds) < 1:
                    new = np.int64(kinds[other])
        elif update == _BEST_NEIGHBOUR:
            best = nodes[who, _SCORE]
            for edge in range(low, high):
                score, kind = nodes[neighbours[edge], _SCORE], np.int64(kinds[neighbours[edge]])
                if score > best + tolerance:
                    best, new = score, kind
                elif score >= best - tolerance and new != own and (kind == own or kind < new):
                    new = kind
        else:
            kept = nodes[who, _SCORE] * nodes[who, _WEIGHT] / (high - low) * (update == _IMITATION)
            total = kept
            for edge in range(low, high):
                total += _weight(weights, edge) * nodes[neighbours[edge], _SCORE]
            mark = pick * total - kept
            for edge in range(low, high):
                new = np.int64(kinds[neighbours[edge]]) if mark >= 0 else new
                mark -= _weight(weights, edge) * nodes[neighbours[edge], _SCORE]
        new, old = mutated(new, 0, len(counts), chance, mutation), kinds[who]
        if synchronous:
            following[who] = new
            if who == size - 1:
                for node in range(size):
                    counts[kinds[node]] -= 1
                    counts[following[node]] += 1
                    kinds[node] = following[node]
                _play_all(kinds, effects, nodes, graph, rule, manner)
                alive = count_alive(counts)
        elif new != old:
            kinds[who] = new
            counts[old] -= 1
            counts[new] += 1
            alive += int(counts[new] == 1) - int(counts[old] == 0)
            nodes[who, _TOTAL], end = 0, starts[who + 1]
            # The node itself comes after its neighbours, once its total is known.
            for edge in range(starts[who], end + 1):
                node = neighbours[edge] if edge < end else who
                kind, degree = np.int64(kinds[node]), starts[node + 1] - starts[node]
                if edge < end:
                    weight = _weight(weights, edge)
                    nodes[who, _TOTAL] += weight * effects[kind, new]
                    nodes[node, _TOTAL] += weight * (effects[new, kind] - effects[old, kind])
                total, weight = nodes[node, _TOTAL], nodes[node, _WEIGHT]
                score = _score(total, weight, degree, effects[kind, kind], rule, manner)
                nodes[node, _SCORE] = score
                if update == _BIRTH_DEATH:
                    _set_fitness(tree, node, score)
        if step + 1 == due:
            for place in range(len(counts)):
                history[due // interval, place] = counts[place]
            due += interval
    return last
