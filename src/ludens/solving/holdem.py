"""`holdem`: solve a turn or river spot to a share of the pot."""

import hashlib
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, Unpack

from ludens.equilibria.cfr.checkpoints import CHECKPOINT, Arrays, Progress, checkpointed
from ludens.equilibria.cfr.rules import RULES
from ludens.equilibria.cfr.targets import check_memory, iteration_count
from ludens.equilibria.holdem.checking import assess_play
from ludens.equilibria.holdem.engine import Endgame
from ludens.equilibria.holdem.lines import follow
from ludens.equilibria.holdem.solution import HoldemSolution
from ludens.games.holdem import Spot
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.executors import in_step, interruptibly
from ludens.runtime.names import choose
from ludens.runtime.options import real_number
from ludens.verbs import args, verb

# Prediction would need a third table, and does not pay on poker.
_METHODS = [name for name, rule in RULES.items() if not rule.prediction]
_OTHER_BYTES = 300 * 2**20
# Single precision leaves the solver's own figure this uncertain, as a share of the pot.
_MARGIN = 1e-6


@verb(
    "rational",
    flags={"out_of_position": "--out-of-position --oop", "in_position": "--in-position --ip"},
    writes={"checkpoint": CHECKPOINT},
    measures=("payoffs", "exploitability"),
)
def holdem(
    board: args.Texts,
    *,
    out_of_position: args.List,
    in_position: args.List,
    pot: float = 100,
    stack: args.Numbers = 100,
    bets: args.List = "50%,100%",
    raises: args.List = "100%",
    most_raises: int = 2,
    at: args.List = (),
    method: str = "discounted-cfr",
    exploitability: float = 0.005,
    iterations: int = 10_000,
    checkpoint: args.Checkpoint = None,
    memory_limit: args.MemoryLimit = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> HoldemSolution:
    """Solve heads-up Texas hold'em from the turn or the river.

    Args:
        board: Four or five cards, such as Ks 7d 2c 9h.
        out_of_position: The range of the player who acts first, such as `QQ+,AKs,A5s:0.5` or `any`.
        in_position: The other player's range. In Python, a range may also map its items to weights.
        pot: The chips in the middle.
        stack: The chips behind, for both players or for each.
        bets: Bets as shares of the pot, such as `33%,0.75,all-in`.
        raises: Raises as shares of the pot after calling, or `none`.
        most_raises: The most raises in a round of betting.
        at: Show the decision after this line of play, such as 'check,bet 50'.
        method: One of `discounted-cfr`, `cfr+`, `linear-cfr` and `cfr`.
        exploitability: The most that the players may gain on average, as a share of the pot.
        iterations: The most iterations to run.

    Example:
        $ ludens holdem Ks 7d 2c 9h 3s --oop QQ+,AKs --ip 99,KQs
    """
    spot = Spot.of(board, (out_of_position, in_position), pot, stack, bets, raises, most_raises)
    method, line = choose("method", method, _METHODS), follow(spot, at)
    target = real_number("Exploitability, a share of the pot,", exploitability, 0, 1)
    most = iteration_count(iterations)
    endgame = Endgame(spot)
    # A checkpoint is put together in memory before it replaces the last.
    needed = endgame.table_bytes * (1 if checkpoint is None else 3)
    check_memory(needed + endgame.working_bytes + _OTHER_BYTES, memory_limit, "This spot")
    run = _Run(endgame, method)
    worth = None
    with limited(time_limit, workers) as budget:
        with suppress(Stopped):
            with checkpointed(run, checkpoint) as save_if_due:
                run.until(target - _MARGIN, most, save_if_due, whole=checkpoint is not None)
            budget.report("Rechecking against every pair of hands")
            worth = assess_play(spot, endgame.strategy)
        stopped = None if worth else budget.stopped
    last = run.history[-1][1] if run.history else None
    figure = float(sum(worth.gains)) / 2 / spot.pot if worth else last
    return HoldemSolution(
        endgame=endgame,
        line=line,
        worth=worth,
        exploitability=figure,
        converged=worth is not None and figure is not None and figure <= target,
        iterations=run.done,
        history=tuple(run.history),
        stopped=stopped,
        settings={
            "out_of_position": str(out_of_position),
            "in_position": str(in_position),
            "bets": str(bets),
            "raises": str(raises),
            "most_raises": most_raises,
            "exploitability": target,
            "method": method,
        },
    )


class _Run:
    def __init__(self, endgame: Endgame, method: str) -> None:
        self._endgame, self._method = endgame, method
        self.done = 0
        self.history: list[tuple[int, float]] = []

    @cached_property
    def identity(self) -> dict[str, str]:
        spot, streets = self._endgame.spot, (self._endgame.first, *self._endgame.later)
        parts = [*spot.hands, *spot.weights, *(a for s in streets for a in (s.nodes, s.stakes))]
        text = repr([spot.board, *(part.tolist() for part in parts)])
        return {"game": hashlib.sha256(text.encode()).hexdigest(), "method": self._method}

    def snapshot(self) -> tuple[Progress, Arrays]:
        stages = enumerate(self._endgame.tables)
        tables = {f"stage{k}_player{p}": table for k, own in stages for p, table in enumerate(own)}
        return {"iterations": self.done, "history": self.history}, tables

    def restore(self, progress: Progress, arrays: Arrays) -> None:
        self.done = progress["iterations"]
        self.history = [(t, figure) for t, figure in progress["history"]]
        for name, table in self.snapshot()[1].items():
            table[:] = arrays[name]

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
        with in_step(len(endgame.spot.rivers)) as each:

            def watched(task: Callable[[int], Any], rivers: range) -> Any:
                def unless_stopped(river: int) -> Any:
                    budget.check()
                    return task(river)

                return each(unless_stopped, rivers)

            while True:
                budget.check()
                checked, figure = self.history[-1] if self.history else (0, math.inf)
                # A check costs about an iteration.
                if self.done >= checked + max(1, min(checked, 10), checked // 10):
                    self.history.append((self.done, figure := endgame.exploitability(watched)))
                    budget.report(f"Iteration {self.done:,}: {figure:.2%} of the pot")
                    checked = self.done
                if self.done >= most or (checked == self.done and figure <= target):
                    return
                endgame.iterate(rule.rates(self.done, 1)[0], each if whole else watched)
                self.done += 1
                save_if_due()
