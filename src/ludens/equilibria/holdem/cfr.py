"""Solving a spot by regret minimisation, with all of a player's hands as one vector.

Tables take 8 bytes for each hand, action and board that is solved. They are in single precision,
which supports targets down to about 1e-5 of the pot. A checkpoint holds every board, and needs
twice its size in memory while it is written. A run with a checkpoint that is stopped first finishes
its iteration and saves, which takes seconds for a spot of gigabytes.
"""

import hashlib
import math
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from ludens.equilibria.cfr.checkpoints import Arrays, Progress, checkpointed
from ludens.equilibria.cfr.rules import RULES
from ludens.equilibria.cfr.targets import RELATIVE_TOLERANCE, History, check_memory, iteration_count
from ludens.equilibria.holdem.best_replies import assess_play
from ludens.equilibria.holdem.endgame import Endgame
from ludens.games.holdem import Spot
from ludens.games.holdem.cards import hand_text
from ludens.games.holdem.decisions import InformationSets, Line, follow
from ludens.games.numbers import Floats, Number
from ludens.games.profiles import Assessment
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.executors import in_step, interruptibly
from ludens.runtime.names import choose
from ludens.runtime.options import real_number

# Prediction would need a third table, and does not pay on poker.
METHODS = [name for name, rule in RULES.items() if not rule.prediction]
_ITERATIONS = 10_000
_OTHER_BYTES = 300 * 2**20
# Single precision leaves the solver's own figure this uncertain, as a share of the pot.
_MARGIN = 1e-6


@dataclass(frozen=True, eq=False)
class AverageStrategy(Mapping[str, list[float]]):
    """A player's probabilities by information set, read from the solver's tables on demand."""

    endgame: Endgame = field(repr=False)
    player: int

    @cached_property
    def _sets(self) -> InformationSets:
        return InformationSets(self.endgame.spot, self.player)

    @cached_property
    def _play(self) -> Callable[..., Floats]:
        return lru_cache(64)(self.endgame.strategy)

    def __getitem__(self, label: str) -> list[float]:
        point, (dealt, hand) = self._sets.find(label)
        return self._play(point, dealt)[:, hand].tolist()

    def __iter__(self) -> Iterator[str]:
        return (each.label for each in self._sets)

    def __len__(self) -> int:
        return len(self._sets)

    def items(self) -> ItemsView[str, list[float]]:
        """Far quicker than finding each label again."""
        places = zip(self, self._sets.places(), strict=True)
        return {
            label: self._play(point, dealt)[:, hand].tolist()
            for label, (point, (dealt, hand)) in places
        }.items()


@dataclass(frozen=True)
class SpotEquilibrium:
    """The average strategies, with payoffs and regret in chips."""

    strategies: Sequence[AverageStrategy]
    payoffs: tuple[Number, ...]
    regret: Number


@dataclass(frozen=True, kw_only=True)
class SolvedSpot:
    """Both players' strategies at every decision.

    Attributes:
        worth: Each player's expected chips from the pot and gain from deviating, recomputed apart
            from the solver. None if the run was stopped before that.
        exploitability: The mean of those gains as a share of the pot, or without `worth` the
            solver's own figure at its last check. None if the run was stopped before any.
        line: The decision that is shown.
        whole: The solution without these details, from which `at` makes another.
    """

    endgame: Endgame = field(repr=False)
    line: Line = field(repr=False)
    worth: Assessment | None
    exploitability: float | None
    converged: bool
    iterations: int
    history: History = field(repr=False)
    whole: Solution[Any] = field(repr=False)

    def at(self, line: str | Iterable[str]) -> "Solution[SolvedSpot]":
        """The same solution, shown after a line such as ``"check, bet 50, call, Kh"``."""
        return replace(self.whole, details=replace(self, line=follow(self.endgame.spot, line)))

    @property
    def actions(self) -> tuple[str, ...]:
        """The choices at the decision; none if both players are all in from the start."""
        return tuple(self.line.point.children) if self.iterations else ()

    @cached_property
    def reached(self) -> list[tuple[tuple[int, int], float, Floats]]:
        """Each hand that gets here, how often with the other's cards removed, and its play."""
        spot, line = self.endgame.spot, self.line
        if not self.actions:
            return []
        reach = [own * spot.live(player, line.dealt) for player, own in enumerate(spot.weights)]
        for point, action, dealt in line.steps:
            reach[point.kind] *= self.endgame.strategy(point, dealt)[action]
        player = line.point.kind
        meets = spot.compatible.T if player else spot.compatible
        chances = reach[player] * (meets * reach[1 - player]).sum(axis=1)
        play = self.endgame.strategy(line.point, line.dealt).T
        cards = map(tuple, spot.hands[player].tolist())
        total = chances.sum()
        return [(h, c / total, p) for h, c, p in zip(cards, chances, play, strict=True) if c > 0]

    @property
    def strategy(self) -> dict[str, list[float]]:
        """For each hand that gets here, such as ``"AhKh"``, its probabilities of `actions`."""
        return {hand_text(hand): play.tolist() for hand, _, play in self.reached}

    @property
    def frequencies(self) -> dict[str, float]:
        """How often each action is chosen by the whole range."""
        shares = sum(
            (chance * play for _, chance, play in self.reached), np.zeros(len(self.actions))
        )
        return dict(zip(self.actions, shares.tolist(), strict=True))


def solve_spot(
    spot: Spot,
    *,
    method: str = "discounted-cfr",
    tolerance: float | None = None,
    exploitability: float | None = None,
    iterations: int | None = None,
    checkpoint: Any = None,
    memory_limit: float | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Solution[SolvedSpot]:
    """Targets are in chips. With none, a number of iterations is run in full."""
    method = choose("method", method, METHODS)
    most = iteration_count(_ITERATIONS if iterations is None else iterations)
    mean = math.inf if exploitability is None else real_number("Exploitability", exploitability, 0)
    has_target = tolerance is not None or exploitability is not None
    if not has_target:
        tolerance = RELATIVE_TOLERANCE * float(spot.bounds[0][1] - spot.bounds[0][0])
    allowed = math.inf if tolerance is None else tolerance
    # Neither player gains more than twice the mean.
    target = min(mean, allowed / 2) / spot.pot if has_target or iterations is None else 0
    endgame = Endgame(spot)
    # A checkpoint is put together in memory before it replaces the last.
    copies = 0 if checkpoint is None else 2 * 4 * sum(math.prod(own[1]) for own in endgame.stored())
    check_memory(endgame.bytes_needed + copies + _OTHER_BYTES, memory_limit, "This spot")
    run, budget, worth = _Run(endgame, method), current_budget(), None
    with suppress(Stopped):
        with checkpointed(run, checkpoint) as save_if_due:
            run.until(target - _MARGIN, most, save_if_due, whole=checkpoint is not None)
        budget.report("Rechecking the strategies")
        worth = assess_play(spot, endgame.play, endgame.root.symmetry)
    figure, converged, equilibria = run.history[-1][1] if run.history else None, False, []
    if worth:
        gain = float(sum(worth.gains)) / 2
        figure, converged = gain / spot.pot, gain <= mean and worth.regret <= allowed
        strategies = [AverageStrategy(endgame, player) for player in (0, 1)]
        equilibria.append(SpotEquilibrium(strategies, worth.payoffs, worth.regret))
    whole: Solution[Any] = Solution(
        game=spot,
        concept="nash",
        equilibria=tuple(equilibria),
        method=method,
        gap="Regret minimisation approaches one equilibrium." if converged else "Not converged.",
        settings=settings or {"method": method},
        stopped=None if worth else budget.stopped,
    )
    details = SolvedSpot(
        endgame=endgame,
        line=follow(spot, ()),
        worth=worth,
        exploitability=figure,
        converged=converged,
        iterations=run.done,
        history=tuple(run.history),
        whole=whole,
    )
    return replace(whole, details=details)


class _Run:
    def __init__(self, endgame: Endgame, method: str) -> None:
        self._endgame, self._method = endgame, method
        self.done = 0
        self.history: list[tuple[int, float]] = []

    @cached_property
    def identity(self) -> dict[str, str]:
        spot = self._endgame.spot
        parts: list[Any] = [*spot.hands, *spot.weights]
        for street in spot.streets:
            for start, end in pairwise([*street.roots, len(street.nodes)]):
                nodes = street.nodes[start:end] - [0, start, 0, 0]
                parts += [nodes, street.stakes[start:end] / spot.pot]
        text = repr([spot.board, *(part.tolist() for part in parts)])
        return {"game": hashlib.sha256(text.encode()).hexdigest(), "method": self._method}

    def snapshot(self) -> tuple[Progress, Arrays]:
        tables = {}
        for name, shape, player, boards in self._endgame.stored():
            tables[name] = stored = np.zeros(shape, np.float32)
            for place, dealt in enumerate(boards):
                table, columns = self._endgame.columns(player, dealt)
                stored[:, place, :, : len(columns)] = table[..., columns]
        return {"iterations": self.done, "history": self.history}, tables

    def restore(self, progress: Progress, arrays: Arrays) -> None:
        self.done = progress["iterations"]
        self.history = [(t, figure) for t, figure in progress["history"]]
        for name, _, player, boards in self._endgame.stored():
            for place, dealt in enumerate(boards):
                table, columns = self._endgame.columns(player, dealt)
                table[..., columns] = arrays[name][:, place, :, : len(columns)]

    def until(
        self, target: float, most: int, save_if_due: Callable[[], None], *, whole: bool
    ) -> None:
        """Iterate until the target or the count is reached. Raises `Stopped`.

        Args:
            whole: Stop only between iterations. Half of one leaves sound strategies, but none
                that a run could resume from.
        """
        endgame, rule, budget = self._endgame, RULES[self._method], current_budget()
        interruptibly(endgame.load)
        with in_step(len(endgame.root.following)) as each:

            def watched(task: Callable[[Any], Any], boards: Iterable[Any]) -> Any:
                def unless_stopped(board: Any) -> Any:
                    budget.check()
                    return task(board)

                return each(unless_stopped, boards)

            while True:
                budget.check()
                checked, figure = self.history[-1] if self.history else (0, math.inf)
                # A check costs about an iteration, and the figure falls no faster than 1 / t^2.
                wait = (
                    checked * (math.sqrt(figure / target) - 1) if target > 0 < checked else math.inf
                )
                wait = min(max(wait, checked // 25), checked, max(10, checked // 3))
                if self.done >= checked + max(1, wait):
                    self.history.append((self.done, figure := endgame.exploitability(watched)))
                    budget.report(f"Iteration {self.done:,}: {figure:.2%} of the pot")
                    checked = self.done
                if self.done >= most or (checked == self.done and figure <= target):
                    return
                endgame.iterate(rule.rates(self.done, 1)[0], each if whole else watched)
                self.done += 1
                save_if_due()
