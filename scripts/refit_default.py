"""Refit the shipped model of first play: ``python scripts/refit_default.py DATA``.

DATA is a folder that holds ``initial-play/`` and ``human-play/``. The widths of the intervals come
from refitting without each study in turn, so this takes about half a minute.
"""

import json
import sys
from argparse import ArgumentParser
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

if not __package__:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ludens import NormalForm
from ludens.people.first_play import default
from ludens.people.first_play.batches import Batch
from ludens.people.first_play.data import copy_key
from ludens.people.first_play.default.intervals import COVERAGE, family, misses
from ludens.people.first_play.default.network import HEED, Network
from ludens.people.first_play.default.reasons import CONTEXTS, TABLE_CONTEXTS, reasons
from ludens.people.first_play.default.salience import salience
from ludens.people.first_play.default.training import Choices, fitted_network, fitted_population
from ludens.people.first_play.readings import reading
from ludens.runtime.outputs import write_atomically
from scripts.human_play import CREDITS, Played, read_all

MEMBERS, PENALTY = 4, 100.0
# For the population, the most choices that one decision counts for, and the least and most that a
# data set does. Otherwise the largest sets would settle every parameter that they touch.
_MOST_AT_A_DECISION, _IN_A_SET = 150, (400, 4_000)
# For the network, the most choices that a game of over two actions counts for with its copies; and
# the weight of those outside the `lab` set, whose studies reuse a few designs.
_MOST_IN_KIN, _EMPHASIS = 40, 3
# How far a study may differ from the rest, against a context's effect; and one whose first rounds
# open a repeated game with the same partners.
_STUDY, _REPEATED = 0.5, 1.0
# The share among fewer people is mostly sampling error, and says little about an interval.
LEAST_PEOPLE, _MOST_DECISIONS = 15, 20


@dataclass(frozen=True)
class Data:
    """Observed decisions. Every array has an entry for each.

    Attributes:
        untempered: The same choices, with hopes and fears counted in full as in a two-player table.
        kin: A number that a game shares with its copies and near copies.
        families: The kind of game, for the width of its intervals.
    """

    choices: Choices
    untempered: Choices
    sets: np.ndarray
    studies: np.ndarray
    names: np.ndarray
    kin: np.ndarray
    families: np.ndarray

    @property
    def people(self) -> np.ndarray:
        return self.choices.decisions.each(np.add, self.choices.counts)

    def part(self, kept: np.ndarray) -> "Data":
        choices, untempered, *labels = vars(self).values()
        return Data(choices.part(kept), untempered.part(kept), *(own[kept] for own in labels))


def prepared(played: list[Played]) -> Data:
    parts, untempered, labels = [], [], []
    for own, kin in zip(played, kinship(played), strict=True):
        read = reading(own.game)
        moves, table = read.situation.decisions, read.situation.table()
        if table is None:
            counts = [own.counts.get(k, np.zeros(size)) for k, size in enumerate(moves.sizes)]
            is_seen = np.isin(np.arange(len(counts)), list(own.counts))
            for into, tempered in (parts, True), (untempered, False):
                found = reasons(read.situation, read.salience, tempered=tempered)
                into.append(Choices.of(found, np.concatenate(counts)).part(is_seen))
        else:
            batch, amounts = Batch(table[:1], table[1].T[None]), [d.amounts for d in read.decisions]
            for role, counts in own.counts.items():
                marks = salience(amounts[:: 1 - 2 * role], moves.sizes[:: 1 - 2 * role])
                parts.append(
                    Choices.in_tables(batch.swapped if role else batch, counts[None], marks)
                )
                untempered.append(parts[-1])
        kind = family(moves.sizes.max(), table is not None)
        labels += [(own.data_set, own.study, own.name, kin, kind)] * len(own.counts)
    both = map(Choices.joined, (parts, untempered))
    return Data(*both, *map(np.array, zip(*labels, strict=True)))


def kinship(played: list[Played]) -> np.ndarray:
    """Groups of copies, joined where 3×3 games differ only by rounding or in one payoff.

    Some studies reran earlier games in other units, rounded, and a few tables have a misprint.
    """
    numbers, groups, tables = {}, [], {}
    for own in played:
        is_table = isinstance(own.game, NormalForm) and len(own.game.shape) == 2
        key = copy_key(*own.game.normalized) if is_table else (own.data_set, own.name)
        groups.append(numbers.setdefault(key, len(numbers)))
        if is_table and own.game.shape == (3, 3) and own.game.is_symmetric:
            table = own.game.normalized[0]
            tables[groups[-1]] = np.array([table[np.ix_(p, p)] for p in permutations(range(3))])
    links = np.eye(len(numbers), dtype=bool)
    for (first, one), (second, other) in combinations(tables.items(), 2):
        links[first, second] = (np.abs(one[0] - other) > 0.06).sum(axis=(1, 2)).min() <= 1
    return connected_components(links, directed=False)[1][groups]


def fitted(data: Data, members: int = MEMBERS) -> Network:
    """All games settle the weights that tables use. Those of groups and trees are then refitted."""

    def weighted(choices: Choices, weights: np.ndarray) -> Choices:
        return replace(choices, counts=choices.counts * weights.repeat(choices.sizes))

    counted = np.minimum(data.people, _MOST_AT_A_DECISION)
    sets = np.unique(data.sets, return_inverse=True)[1]
    totals = np.bincount(sets, counted)
    counted *= (totals.clip(*_IN_A_SET) / totals)[sets]
    leeway = np.where(data.sets == "public goods", _REPEATED, _STUDY)[:, None]
    quirks = leeway * (data.studies[:, None] == np.unique(data.studies))
    tables = fitted_population(weighted(data.untempered, counted / data.people), quirks)
    is_beyond = data.choices.context[:, ~np.isin(CONTEXTS, TABLE_CONTEXTS)].any(axis=1)
    kept = np.isin(data.studies, data.studies[is_beyond])
    beyond = weighted(data.choices, counted / data.people).part(kept)
    people = fitted_population(beyond, quirks[kept], tables)
    in_kin = np.bincount(data.kin, data.people)[data.kin]
    larger = np.minimum(1, _MOST_IN_KIN / in_kin) * np.where(data.sets == "lab", 1, _EMPHASIS)
    emphasised = weighted(data.choices, np.where(data.choices.sizes > 2, larger, 1))
    return fitted_network(emphasised, people, members=members, penalty=PENALTY)


def predicted(model: Network, choices: Choices) -> list[np.ndarray]:
    """What `predict` gives, but for its two assumed rules."""
    heed = np.where(choices.is_small_table, HEED, 1).repeat(choices.sizes)
    scores = heed * np.log(choices.chances(model.population)) + model.scores(choices.described)
    return choices.decisions.split(choices.decisions.logit(scores))


def held_out(data: Data, folds: np.ndarray, members: int = MEMBERS) -> list[np.ndarray]:
    """Each decision's prediction by a model that saw neither its fold nor any game of its kin."""
    found = {}
    for fold in np.unique(folds):
        tested = folds == fold
        model = fitted(data.part(~np.isin(data.kin, data.kin[tested])), members)
        found.update(
            zip(np.flatnonzero(tested), predicted(model, data.choices.part(tested)), strict=True)
        )
    return [found[at] for at in range(len(folds))]


def missed(
    data: Data, chances: list[np.ndarray], kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each action's miss and its weight. A study counts by its decisions, up to a limit.

    The actions of a decision count by the mean of their predicted and observed shares, so that the
    many that nobody takes do not flatter the intervals.
    """
    kept = kept & (data.people >= LEAST_PEOPLE)
    counts, sizes, weights = data.choices.decisions.split(data.choices.counts), [], []
    for at in np.flatnonzero(kept):
        shares = counts[at] / counts[at].sum()
        sizes.append(misses(chances[at], shares))
        decisions = (data.studies[kept] == data.studies[at]).sum()
        weights.append((chances[at] + shares) / 2 * min(1, _MOST_DECISIONS / decisions))
    return np.concatenate([[], *sizes]), np.concatenate([[], *weights])


def width(data: Data, chances: list[np.ndarray], kept: np.ndarray) -> float:
    sizes, weights = missed(data, chances, kept)
    return float(np.quantile(sizes, COVERAGE, weights=weights, method="inverted_cdf"))


def coverages(data: Data, chances: list[np.ndarray], kind: str) -> tuple[float, list[float]]:
    """In a family of games, the share that other studies' widths cover: in all, and by study."""
    alike, found = (data.families == kind) & (data.people >= LEAST_PEOPLE), []
    for study in np.unique(data.studies[alike]):
        sizes, weights = missed(data, chances, alike & (data.studies == study))
        others = width(data, chances, alike & (data.studies != study))
        found.append([weights @ (sizes <= others), weights.sum()])
    covered, totals = np.array(found).T
    return float(covered.sum() / totals.sum()), (covered / totals).tolist()


def refit(folder: Path, target: Path) -> None:
    data = prepared(played := read_all(folder))
    unseen = held_out(data, data.studies, members=1)
    content = {
        "fitted_on": [
            {"set": name, "credit": credit, "games": sum(own.data_set == name for own in played)}
            for name, credit in CREDITS.items()
        ],
        "intervals": {
            str(kind): {
                "width": round(width(data, unseen, data.families == kind), 3),
                "coverage": round(coverages(data, unseen, kind)[0], 2),
            }
            for kind in np.unique(data.families)
        },
        **fitted(data).to_data(),
    }
    write_atomically(target, json.dumps(content, separators=(",", ":")) + "\n")
    print(f"Wrote {target}.")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=Path(default.__file__).parent / "weights.json")
    arguments = parser.parse_args()
    try:
        refit(arguments.data, arguments.out)
    except OSError as error:
        parser.error(str(error))
