"""``design``: screen random games for those that test a model hardest."""

import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Unpack

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.people.first_play.batches import Batch, greatest
from ludens.people.first_play.calibration import Family, calibrated, entrant, is_fitted
from ludens.people.first_play.data import copy_key
from ludens.people.first_play.designs import EXPERIMENT, FAILURE, Design, DesignedGame
from ludens.people.first_play.estimator import Model
from ludens.people.first_play.parametric import Parametric
from ludens.people.first_play.power import subjects_needed
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import in_order
from ludens.runtime.limits.first_play import (
    MAX_DESIGNED_ACTIONS,
    MAX_DESIGNED_GAMES,
    MAX_DESIGNED_PAYOFF,
    MAX_SCREENED_GAMES,
)
from ludens.runtime.options import whole_number
from ludens.runtime.streams import settled_seed, stream
from ludens.verbs import args, verb


@verb("people", writes={"out": EXPERIMENT})
def design(
    model: args.Name = "level-1",
    against: args.Name = None,
    *,
    people: args.Name = "default",
    games: int = 10,
    candidates: int = 100_000,
    shape: Any = "3x3",
    payoffs: Any = "10..90",
    asymmetric: bool = False,
    out: args.Folder | None = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Design:
    """Find games on which a model of first play should fail, or two models disagree.

    Args:
        model: The model to test: a name, or a file from `ludens fit --save`. Whatever it leaves
            open is fitted to people's predicted play in random games.
        against: Seek disagreement with this model. Without one, games are kept in which under half
            of the people are predicted to take the first model's likeliest action.
        people: The fitted model that stands in for people.
        games: How many games to keep. No two are copies of one another.
        candidates: How many random games to screen.
        shape: The numbers of rows and columns.
        payoffs: The whole numbers from which payoffs are drawn.
        asymmetric: Draw both players' payoffs even in a square game.
        out: A new or empty folder for the tables, and for the files that `ludens fit` reads.

    Example:
        $ ludens design level-1 --games 2 --candidates 200
    """
    seed, family = settled_seed(seed), _family(shape, payoffs, asymmetric)
    games = whole_number("The number of games", games, 1, MAX_DESIGNED_GAMES)
    candidates = whole_number("The number of candidates", candidates, 1, MAX_SCREENED_GAMES)
    judge = _people(people)
    entrants = [entrant(model), judge if against is None else entrant(against)]
    models: list[Model] = []
    shortlist, stopped = _Shortlist(games, FAILURE if against is None else 1e-9), None

    def merit(batch: Batch) -> Floats:
        first, second = (each.respond(batch) for each in models)
        if against is None:
            return (second * ~greatest(first)).sum(axis=1)
        return np.abs(first - second).sum(axis=1) / 2

    with limited(time_limit, workers):
        try:
            models = [calibrated(each, judge[1], family, seed) for _, each in entrants]
            for batch, merits in _screened(family, merit, candidates, seed):
                shortlist.screen(batch, merits)
        except Stopped as stop:
            stopped = str(stop)
    kept = shortlist.games()
    positions = [(game, role) for _, game in kept for role in family.roles]
    first, second = [each.predict_proba(positions) for each in models] or [[], []]
    step = len(family.roles)
    found = [
        DesignedGame(game, score, ours, theirs, subjects_needed(ours, theirs, seed))
        for at, (score, game) in enumerate(kept)
        for ours, theirs in [(first[at * step :][:step], second[at * step :][:step])]
    ]
    result = Design(
        names=[name for name, _ in entrants],
        parameters=[each.parameters if isinstance(each, Parametric) else {} for each in models],
        aim="failure" if against is None else "disagreement",
        found=found,
        screened=shortlist.screened,
        qualified=shortlist.qualified,
        subjects=subjects_needed(first, second, seed) if found else None,
        settings={
            "people": judge[0],
            "games": games,
            "candidates": candidates,
            "shape": family.shape,
            "payoffs": [family.low, family.high],
            "symmetric": family.symmetric,
            "out": out if found else None,
        },
        seed=seed,
        stopped=stopped,
    )
    if out is not None and found:
        result.write(out)
    return result


def _screened(
    family: Family, merit: Callable[[Batch], Floats], candidates: int, seed: int
) -> Iterator[tuple[Batch, Floats]]:
    """The candidates with their merits, in an order that the workers do not affect."""
    chunks, budget = family.chunks(candidates), current_budget()

    def work(start: int) -> tuple[Batch, Floats]:
        batch = family.draw(stream(seed, "candidates", start), min(chunks.step, candidates - start))
        merits = [merit(batch.swapped if role else batch) for role in family.roles]
        return batch, np.mean(merits, axis=0).round(12)

    for start, outcome in zip(chunks, in_order(work, chunks), strict=True):
        budget.report(f"Screened {start:,} games")
        yield outcome


class _Shortlist:
    """The best games so far whose merit is over `bar`, without copies."""

    def __init__(self, size: int, bar: float) -> None:
        self._size, self._bar = size, bar
        self._kept: dict[Hashable, tuple[float, Floats]] = {}
        self.screened = self.qualified = 0

    def screen(self, batch: Batch, merits: Floats) -> None:
        kept = self._kept
        for at in np.argsort(-merits, kind="stable"):
            worst = min(reversed(kept), key=lambda key: kept[key][0], default=None)
            if merits[at] <= (kept[worst][0] if len(kept) == self._size else self._bar):
                break
            current_budget().check()
            payoffs = np.array([batch.mine[at], batch.theirs[at].T])
            key = copy_key(batch.own[at], batch.other[at].T)
            kept.setdefault(key, (float(merits[at]), payoffs))
            if len(kept) > self._size:
                del kept[worst]
        self.screened += len(merits)
        self.qualified += int((merits > self._bar).sum())

    def games(self) -> list[tuple[float, NormalForm]]:
        ranked = sorted(self._kept.values(), key=lambda entry: -entry[0])
        return [
            (merit, NormalForm(payoffs.astype(int), title=f"game-{number}"))
            for number, (merit, payoffs) in enumerate(ranked, 1)
        ]


def _people(source: Any) -> tuple[str, Model]:
    name, model = entrant(source)
    if not is_fitted(model):
        raise InputError(
            f"To stand in for people, {quoted(name)} needs all its parameters. "
            "Give them, or give a file from `ludens fit --save`."
        )
    return name, model


def _family(shape: str, payoffs: str, asymmetric: bool) -> Family:
    if not (sizes := re.fullmatch(r"\s*(\d{1,9})\s*[x×X]\s*(\d{1,9})\s*", str(shape))):
        raise InputError(f"Write the shape as in 3x3, not as {quoted(shape)}.")
    rows, columns = (
        whole_number("A number of actions", int(size), 2, MAX_DESIGNED_ACTIONS)
        for size in sizes.groups()
    )
    if not (ends := re.fullmatch(r"\s*(-?\d{1,18})\s*\.\.\s*(-?\d{1,18})\s*", str(payoffs))):
        raise InputError(f"Write the range of payoffs as in 10..90, not as {quoted(payoffs)}.")
    most = MAX_DESIGNED_PAYOFF
    low = whole_number("The least payoff", int(ends[1]), -most, most - 1)
    high = whole_number("The greatest payoff", int(ends[2]), low + 1, most)
    return Family((rows, columns), low, high, rows == columns and not asymmetric)
