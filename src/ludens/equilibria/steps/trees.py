"""The working for a tree: its table of plans, backward induction, and Bayes' rule."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from ludens.equilibria.steps.choices import (
    Decision,
    Earnings,
    Indifference,
    Mixture,
    earnings,
    indifference,
)
from ludens.equilibria.steps.claims import Claim, weighted
from ludens.equilibria.steps.regions import Region
from ludens.equilibria.steps.tables import BestReplies, Matrix, best_replies
from ludens.equilibria.trees.subgames import Stage, Stages
from ludens.games.formulas import ONE, ZERO, Formula, make, number
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.normal_forms import reduced_normal_form, reduced_shape
from ludens.games.written import FormulaTree
from ludens.results import Step
from ludens.runtime.limits.steps import MAX_WORKED_CELLS

# By information set, chance's included.
Behaviour = Mapping[int, Mixture]
Belief = Mapping[int, Formula]
Payoffs = tuple[Formula, ...]

_MAX_TERMS = 4


@dataclass(frozen=True)
class Induction(Step):
    """Backward induction at a node where a player moves: what each action leads to."""

    history: str
    players: tuple[str, ...]
    outcomes: tuple[Payoffs, ...]
    choice: Earnings


@dataclass(frozen=True)
class SubgameValue(Step):
    """What a chance node is worth to each player, or a subgame in which they make `decisions`."""

    history: str
    players: tuple[str, ...]
    values: tuple[Claim, ...]
    decisions: tuple[Decision, ...] = ()


@dataclass(frozen=True)
class Bayes(Step):
    """A belief at an information set.

    Attributes:
        beliefs: For each history in it, the quotient of Bayes' rule and its value. Where the set
            is not reached there is only a value.
        range: In an unreached set of two histories, the least and the greatest belief in the first
            at which the player's choice is best.
    """

    player: str
    place: str
    is_reached: bool
    beliefs: tuple[tuple[str, Claim], ...]
    range: tuple[Formula, Formula] | None = None


class WorkedTree:
    """A tree whose payoffs and chances are formulas, in a region of its letters."""

    def __init__(self, game: Tree | FormulaTree, region: Region) -> None:
        self.region = region
        self.tree = tree = game if isinstance(game, Tree) else game.shape
        if isinstance(game, Tree):
            paid = [[number(n) / tree.denominator for n in own] for own in tree.leaf_payoffs.T]
            odds = [
                tuple(map(number, tree.menu(own).chances or ())) for own in tree.sets_of(CHANCE)
            ]
        else:
            paid = [[game.payoffs.values[k] for k in own] for own in game.payoffs.positions.T]
            odds = list(map(tuple, game.chances))
        self.leaves = dict(zip(tree.leaves.tolist(), map(tuple, paid), strict=True))
        self.chances = dict(zip(tree.sets_of(CHANCE), odds, strict=True))
        self.children = tree.links[0]
        self.sets = range(tree.sets_of(CHANCE).start)

    def _decision(self, own: int, play: Behaviour) -> Decision:
        tree, owner = self.tree, self.tree.owners[own]
        place = tree.set_place(own) if tree.sets_of(owner)[1:] else ""
        return Decision(tree.players[owner], place, tree.actions(own), play[own])

    def _ends(
        self, node: int, play: Behaviour, stops: Mapping[int, Payoffs], chance: Formula = ONE
    ) -> Iterator[tuple[Formula, Payoffs]]:
        """The probability and payoffs of each of the `stops` that play reaches from the node."""
        if node in stops:
            yield chance, stops[node]
            return
        own = int(self.tree.sets[node])
        for child, step in zip(
            self.children[node], self.chances.get(own) or play[own], strict=True
        ):
            if step is not ZERO:
                yield from self._ends(child, play, stops, chance * step)

    def _worth(self, node: int, play: Behaviour, stops: Mapping[int, Payoffs]) -> list[Claim]:
        ends = list(self._ends(node, play, stops))
        return [
            self.region.worked_out(weighted((chance, paid[player]) for chance, paid in ends))
            for player in range(len(self.tree.players))
        ]

    def _odds(self, node: int, play: Behaviour, root: int = 0) -> list[Formula]:
        """The probability of each move from the root to the node. Sets not in `play` count as 1."""
        odds = []
        while node != root:
            own = int(self.tree.sets[parent := int(self.tree.parents[node])])
            if mixture := self.chances.get(own) or play.get(own):
                odds.append(mixture[self.children[parent].index(node)])
            node = parent
        return odds[::-1] or [ONE]

    def _bayes_rule(self, own: int, play: Behaviour, root: int = 0) -> Belief | None:
        reach = {node: make("*", *self._odds(node, play, root)) for node in self.tree.members[own]}
        total = make("+", *reach.values())
        if total is ZERO:
            return None
        reached = {node: chance for node, chance in reach.items() if chance is not ZERO}
        return {
            node: chance / total if len(reached) > 1 else ONE for node, chance in reached.items()
        }

    def _expected(
        self, own: int, belief: Belief, play: Behaviour, stops: Mapping[int, Payoffs]
    ) -> list[Formula]:
        """What each action at a set earns. Among many ends, those that pay alike are one term."""
        player, formulas = self.tree.owners[own], []
        for action in range(len(play[own])):
            terms = [
                (chance, paid[player])
                for node, weight in belief.items()
                for chance, paid in self._ends(self.children[node][action], play, stops, weight)
            ]
            if len(terms) > _MAX_TERMS or len(belief) > 2:
                amounts = dict.fromkeys(amount for _, amount in terms)
                terms = [(make("+", *(p for p, a in terms if a is own)), own) for own in amounts]
            formulas.append(weighted((self.region.simplified(p), paid) for p, paid in terms))
        return formulas

    def plans(
        self, stage: Stage | None = None, values: Mapping[int, Payoffs] | None = None
    ) -> BestReplies | None:
        """The table of reduced strategies, of the tree or of one stage, unless it is too large."""
        tree, values = self.tree, values or self.leaves
        stage = stage or Stage(tree, 0, list(range(len(tree))), list(self.leaves))
        part = stage.game([(0,) * len(tree.players)] * len(stage.exits))
        if prod(reduced_shape(part)) > MAX_WORKED_CELLS:
            return None
        form = reduced_normal_form(part)
        payoffs = np.empty(form.game.numerators.shape, object)
        for cell in np.ndindex(form.game.shape):
            plans = zip(form.plans, cell, strict=True)
            made = {stage.moves[move] for own, k in plans for move in own[k] if move >= 0}
            play = {
                s: tuple(ONE if m in made else ZERO for m in tree.moves_at(s)) for s in stage.sets
            }
            payoffs[:, *cell] = [line.terms[-1] for line in self._worth(stage.root, play, values)]
        table = Matrix(tree.players, form.game.actions, payoffs)
        places = tuple(
            tuple(tree.set_place(own) for own in sorted(stage.sets) if tree.owners[own] == player)
            for player in range(len(tree.players))
        )
        return replace(best_replies(table, self.region, tree.node_name(stage.root)), places=places)

    def backwards(self, number: int, play: Behaviour) -> Iterator[tuple[object, Step]]:
        """Subgame by subgame. Each step comes after a key, which is equal where it is the same."""
        tree, values = self.tree, dict(self.leaves)
        for stage in sorted(
            Stages(tree).upwards, key=lambda own: (-tree.depths[own.root], own.root)
        ):
            later = stage.root, *(values[node] for node in stage.exits)
            key = later, *(play[own] for own in stage.sets)
            history, worth = tree.node_name(stage.root), self._worth(stage.root, play, values)
            decisions = tuple(self._decision(own, play) for own in stage.sets)
            if stage.is_simple and decisions:
                outcomes = tuple(values[node] for node in stage.exits)
                choice = earnings(decisions[0], [own[stage.owner] for own in outcomes], self.region)
                yield key, Induction(history, tree.players, outcomes, choice)
            else:
                if decisions and (table := self.plans(stage, values)):
                    yield later, table
                if (equations := self.mixed(number, play, stage, values)).unknowns:
                    yield (key, "mixed"), equations
                yield key, SubgameValue(history, tree.players, tuple(worth), decisions)
            values[stage.root] = tuple(line.terms[-1] for line in worth)

    def mixed(
        self,
        number: int,
        play: Behaviour,
        stage: Stage | None = None,
        values: Mapping[int, Payoffs] | None = None,
    ) -> Indifference:
        """The equations at the sets that play reaches, in the tree or in one stage."""
        sets, root = (stage.sets, stage.root) if stage else (list(self.sets), 0)
        sets = [own for own in sets if self._bayes_rule(own, play, root)]

        def expected(position: int, mixtures: Sequence[Mixture]) -> list[Formula]:
            named = {**play, **dict(zip(sets, mixtures, strict=True))}
            belief = self._bayes_rule(sets[position], named, root) or {}
            return self._expected(sets[position], belief, named, values or self.leaves)

        decisions = [self._decision(own, play) for own in sets]
        return indifference(number, decisions, expected, self.region)

    def at_each_set(
        self, play: Behaviour, held: Sequence[Formula] | None = None, *, with_bayes: bool = True
    ) -> Iterator[Step]:
        """Beliefs and best replies, from the last set to the first.

        Args:
            held: The belief in each node. Without it, only the sets on the path of play are taken.
        """
        for own in sorted(self.sets, key=lambda s: -self.tree.depths[self.tree.members[s][0]]):
            nodes, on_path = self.tree.members[own], self._bayes_rule(own, play)
            if not (on_path or held):
                continue
            belief = on_path or {node: held[node] for node in nodes if held}
            belief = {node: self.region.simplified(chance) for node, chance in belief.items()}
            if nodes[1:] and with_bayes:
                yield (
                    self._bayes(own, play, nodes) if on_path else self._unreached(own, play, belief)
                )
            expected = self._expected(own, belief, play, self.leaves)
            yield earnings(self._decision(own, play), expected, self.region)

    def about_chance(self) -> Iterator[Bayes]:
        """Where all move at once after chance, what each type believes of the draws."""
        for own in self.sets:
            draws = dict.fromkeys(map(self._last_draw, self.tree.members[own]))
            has_types = len(self.tree.sets_of(self.tree.owners[own])) > 1
            if len(draws) > 1 and has_types and self._bayes_rule(own, {}):
                yield self._bayes(own, {}, list(draws))

    def _last_draw(self, node: int) -> int:
        while node and self.tree.owners[self.tree.sets[self.tree.parents[node]]] != CHANCE:
            node = int(self.tree.parents[node])
        return node

    def _bayes(self, own: int, play: Behaviour, nodes: Sequence[int]) -> Bayes:
        odds = (self._odds(node, play) for node in nodes)
        reach = [Formula("*", tuple(each)) if each[1:] else each[0] for each in odds]
        total = Formula("+", tuple(reach))
        if len(nodes) > _MAX_TERMS:
            total = self.region.worked_out(total).terms[-1]
        lines = (self.region.worked_out(Formula("/", (each, total))) for each in reach)
        decision = self._decision(own, {own: ()})
        beliefs = tuple(zip(map(self.tree.node_name, nodes), lines, strict=True))
        return Bayes(decision.player, self.tree.set_place(own), True, beliefs)

    def _unreached(self, own: int, play: Behaviour, belief: Belief) -> Bayes:
        decision, span = self._decision(own, play), None
        if len(belief) == 2:
            sure = [self._expected(own, {node: ONE}, play, self.leaves) for node in belief]
            span = self._supporting(decision, *sure)
        beliefs = ((self.tree.node_name(node), Claim((p,), ())) for node, p in belief.items())
        return Bayes(decision.player, self.tree.set_place(own), False, tuple(beliefs), span)

    def _supporting(
        self, decision: Decision, first: Sequence[Formula], second: Sequence[Formula]
    ) -> tuple[Formula, Formula]:
        """Each action's lead over another is linear in the belief, and so cuts off one end."""
        low, high = ZERO, ONE
        for played in decision.played:
            for rival in range(len(first)):
                at_one, at_zero = (
                    self.region.simplified(own[played] - own[rival]) for own in (first, second)
                )
                if at_zero.value < 0 <= at_one.value:
                    low = make("max", low, at_zero / (at_zero - at_one))
                if at_one.value < 0 <= at_zero.value:
                    high = make("min", high, at_zero / (at_zero - at_one))
        return low, high
