"""What sampling arrived at, and how much is known about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ludens.equilibria.cfr.rules import SAMPLING_METHODS
from ludens.equilibria.cfr.solution import History, convergence
from ludens.equilibria.records import mixture_text
from ludens.equilibria.sampled_regret.estimates import EstimatedProfile
from ludens.equilibria.trees.solution import TreeEquilibrium
from ludens.equilibria.trees.wording import play_text
from ludens.games.trees import Tree
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.values import counted, estimate_text, listed
from ludens.runtime.budget import INTERRUPTED

_MAX_SETS_SHOWN = 8


@dataclass(frozen=True, kw_only=True)
class SampledSolution(Result):
    """One profile, the only entry of `equilibria`. It is an equilibrium only if `converged`.

    Attributes:
        game: The tree in which the profile was measured, or None if there is none.
        equilibria: Empty if the run ended before it had a profile.
        guaranteed: Whether theory promises convergence, or None if only the tree could tell.
        history: The iteration and the exploitability at each check.
    """

    game: Tree | None
    title: str
    players: tuple[str, ...]
    method: str
    equilibria: tuple[TreeEquilibrium | EstimatedProfile, ...] = ()
    iterations: int = 0
    sets_met: int = 0
    converged: bool = False
    guaranteed: bool | None = None
    exploitability: float | None = None
    history: History = ()
    complete: bool = False

    def _actions(self) -> Sequence[dict[str, tuple[str, ...]]]:
        if tree := self.game:
            sets = map(tree.sets_of, range(len(self.players)))
            return [{tree.labels[each]: tree.actions(each) for each in own} for own in sets]
        return next((p.actions for p in self.equilibria if isinstance(p, EstimatedProfile)), ())

    def content(self) -> dict[str, Any]:
        return {
            "concept": "nash",
            "players": self.players,
            "actions": self._actions(),
            "complete": self.complete,
            "exact": False,
            "method": self.method,
            "gap": " ".join(self._warnings()) or None,
            "equilibria": [profile.content() for profile in self.equilibria],
            "uniform_elsewhere": self.game is None,
            "converged": self.converged,
            "nash_guarantee": self.guaranteed,
            "iterations": self.iterations,
            "sets_met": self.sets_met,
            "exploitability": self.exploitability,
            "history": self.history,
        }

    def heading(self) -> str:
        return self.title or "A sampled game"

    def summary(self) -> str:
        if not self.equilibria:
            return "The work ended before there was an answer."
        work = f"{counted(self.iterations, 'iteration')} of {SAMPLING_METHODS[self.method]}"
        if isinstance(found := self.equilibria[0], EstimatedProfile):
            lead = f"Regret unknown: {work} met {counted(self.sets_met, 'information set')}."
            pairs = zip(found.payoffs or (), found.standard_errors or (), strict=True)
            amounts = [f"{estimate_text(mean, error / 10)} ± {error:.2g}" for mean, error in pairs]
        else:
            regret = float(found.regret)
            amounts = [estimate_text(float(payoff), regret) for payoff in found.payoffs]
            lead = f"Not converged: after {work}, deviating still gains {regret:.2g}."
            if self.converged:
                lead = f"After {work}, no player gains more than {regret:.2g} by deviating."
        paid = [f"{name} {amount}" for name, amount in zip(self.players, amounts, strict=False)]
        is_rough = self.game is not None and not self.converged
        return f"{lead} The profile pays{', roughly,' * is_rough} {listed(paid)}." if paid else lead

    def _warnings(self) -> Iterator[str]:
        if self.stopped:
            cause = "An interruption" if self.stopped == INTERRUPTED else f"The {self.stopped}"
            yield f"{cause} ended the sampling early."
        if self.sets_met and not self.iterations and self.method == "external-sampling":
            yield "No iteration was finished. One of outcome-sampling is far shorter."
        if self.equilibria and self.game is None:
            yield (
                "Regret is measured only in a whole tree, so this profile may be far from "
                "equilibrium. Payoffs are means of sampled plays, with standard errors. Play is "
                "uniform at sets that were never met."
            )
        if self.equilibria and not self.guaranteed:
            yield "Regret minimisation has a Nash guarantee only in a constant-sum game of two."

    def _rows(self, player: int) -> Iterator[tuple[str, str]]:
        if isinstance(found := self.equilibria[0], EstimatedProfile):
            for label, mixture in found.strategies[player].items():
                yield label, mixture_text(found.actions[player][label], mixture)
        else:
            for own in found.game.sets_of(player):
                yield found.game.label(own), play_text(found.game, found.policy, own)

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        blocks += [Text(warning, "warning") for warning in self._warnings()]
        if self.sets_met:
            rows = [
                [name, *row]
                for player, name in enumerate(self.players)
                for row in islice(self._rows(player), _MAX_SETS_SHOWN)
            ]
            note = "Each player's first sets; --json has them all." * (len(rows) < self.sets_met)
            blocks.append(Table("Average play", ["Player", "At", "Plays"], rows, 2, note))
        return blocks

    def figures(self) -> Sequence[Figure]:
        is_drawable = any(value > 0 for _, value in self.history)
        return [convergence(self.history, "Exploitability")] if is_drawable else []
