"""What sampling arrived at, and how much is known about it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ludens.equilibria.records import mixture_text
from ludens.equilibria.sampled_regret.minimisation import EstimatedProfile, Sampling
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import counted, estimate_text, listed
from ludens.views import SolutionView
from ludens.views.equilibria.cfr import convergence
from ludens.views.equilibria.wording import ended_early
from ludens.views.games.trees import actions_by_label, play_text

_MAX_SETS_SHOWN = 8


class SamplingView(SolutionView[Sampling]):
    def _actions(self) -> Sequence[dict[str, tuple[str, ...]]]:
        if tree := self.shown.game:
            return actions_by_label(tree)
        return next((profile.actions for profile in self.shown.equilibria), ())

    def _profiles(self) -> list[dict[str, Any]]:
        if self.shown.game:
            return [profile.content() for profile in self.shown.equilibria]
        estimates = map(vars, self.shown.equilibria)
        return [{name: own[name] for name in own if name != "actions"} for own in estimates]

    def content(self) -> dict[str, Any]:
        return {
            "concept": "nash",
            "players": self.details.players,
            "actions": self._actions(),
            "complete": self.shown.complete,
            "exact": False,
            "method": self.shown.method,
            "gap": " ".join(self._warnings()) or None,
            "equilibria": self._profiles(),
            "uniform_elsewhere": self.shown.game is None,
            "converged": self.details.converged,
            "nash_guarantee": self.details.guaranteed,
            "iterations": self.details.iterations,
            "sets_met": self.details.sets_met,
            "exploitability": self.details.exploitability,
            "history": self.details.history,
        }

    def heading(self) -> str:
        return self.details.title or "A sampled game"

    def summary(self) -> str:
        if not self.shown.equilibria:
            return "The work ended before there was an answer."
        iterations = counted(self.details.iterations, "iteration")
        work = f"{iterations} of {self.shown.method} Monte Carlo CFR"
        if isinstance(found := self.shown.equilibria[0], EstimatedProfile):
            lead = (
                f"Regret unknown: {work} met {counted(self.details.sets_met, 'information set')}."
            )
            pairs = zip(found.payoffs or (), found.standard_errors or (), strict=True)
            amounts = [f"{estimate_text(mean, error / 10)} ± {error:.2g}" for mean, error in pairs]
        else:
            regret = float(found.regret)
            amounts = [estimate_text(float(payoff), regret) for payoff in found.payoffs]
            lead = f"Not converged: after {work}, deviating still gains {regret:.2g}."
            if self.details.converged:
                lead = f"After {work}, no player gains more than {regret:.2g} by deviating."
        paid = [
            f"{name} {amount}" for name, amount in zip(self.details.players, amounts, strict=False)
        ]
        is_rough = self.shown.game is not None and not self.details.converged
        return f"{lead} The profile pays{', roughly,' * is_rough} {listed(paid)}." if paid else lead

    def _warnings(self) -> Iterator[str]:
        if self.shown.stopped:
            yield ended_early("the sampling", self.shown.stopped)
        if (
            self.details.sets_met
            and not self.details.iterations
            and self.shown.method == "external-sampling"
        ):
            yield (
                "No iteration was finished. Try --method outcome-sampling, whose iterations are "
                "far shorter."
            )
        if self.shown.equilibria and self.shown.game is None:
            yield (
                "Regret can be measured only in the whole tree, so these strategies may be far "
                "from equilibrium. Payoffs are means of sampled plays, with standard errors. Play "
                "is uniform at information sets that were never met."
            )
        if self.shown.equilibria and not self.details.guaranteed:
            yield (
                "There is no Nash guarantee: regret minimisation is sure to converge only in a "
                "constant-sum game of two players."
            )

    def _rows(self, player: int) -> Iterator[tuple[str, str]]:
        if isinstance(found := self.shown.equilibria[0], EstimatedProfile):
            for label, mixture in found.strategies[player].items():
                yield label, mixture_text(found.actions[player][label], mixture)
        else:
            for own in found.game.sets_of(player):
                yield found.game.set_name(own), play_text(found.game, found.policy, own)

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        blocks += [Text(warning, "warning") for warning in self._warnings()]
        if self.details.sets_met:
            rows = [
                [name, *row]
                for player, name in enumerate(self.details.players)
                for row in islice(self._rows(player), _MAX_SETS_SHOWN)
            ]
            note = "Each player's first information sets; --json has them all." * (
                len(rows) < self.details.sets_met
            )
            blocks.append(Table("Average play", ["Player", "At", "Plays"], rows, 2, note))
        return blocks

    def figures(self) -> Sequence[Figure]:
        is_drawable = any(value > 0 for _, value in self.details.history)
        return [convergence(self.details.history, "Exploitability")] if is_drawable else []
