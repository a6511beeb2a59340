"""What the double oracle arrived at, and what its regret is measured against."""

from collections.abc import Sequence
from typing import Any

from ludens.equilibria.double_oracle import DoubleOracle
from ludens.equilibria.records import Equilibrium, mixture_text
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import counted, listed, number_text, payoff_text
from ludens.views import SolutionView
from ludens.views.equilibria.cfr import convergence
from ludens.views.equilibria.wording import ended_early, equilibrium_content

_MAX_MOVES_SHOWN = 100
_RELATIVE = (
    "The regret is only relative to the replies that were supplied. If they are not true best "
    "replies, a player may gain more."
)


class DoubleOracleView(SolutionView[DoubleOracle]):
    @property
    def _found(self) -> Any:
        return self.details.closest or self.shown.equilibria[0]

    def content(self) -> dict[str, Any]:
        details, entry = self.details, self._entry()
        return {
            "concept": self.shown.concept,
            "players": self.shown.game.players,
            "complete": self.shown.complete,
            "exact": self._found.exact,
            "method": self.shown.method,
            "gap": " ".join(self._warnings()),
            "equilibria": [entry] if details.converged else [],
            "closest": None if details.converged else entry,
            "converged": details.converged,
            "checked": details.checked,
            "iterations": details.iterations,
            "sizes": details.sizes,
            "history": details.history,
        }

    def _entry(self) -> dict[str, Any]:
        found = self._found
        if self.details.checked:
            return equilibrium_content(found) if isinstance(found, Equilibrium) else found.content()
        return {**vars(found), "supports": self._labels(), "exact": found.exact}

    def _labels(self) -> Sequence[Sequence[str]]:
        if isinstance(game := self.shown.game, NormalForm):
            return game.actions
        return [list(map(str, own)) for own in self._found.supports]

    def summary(self) -> str:
        work = f"{counted(self.details.iterations, 'iteration')} of the double oracle"
        regret = f"{float(self._found.regret):.2g}"
        if not self.details.converged:
            return f"Not converged: after {work}, deviating still gains {regret}."
        gain = f"gains more than {regret}" if self._found.regret else "gains"
        how = "by deviating" if self.details.checked else "by any reply that was supplied"
        return f"After {work}, no player {gain} {how}."

    def _warnings(self) -> list[str]:
        warnings = [] if self.details.checked else [_RELATIVE]
        if self.shown.stopped:
            return [*warnings, ended_early("the search", self.shown.stopped)]
        return [
            *warnings,
            self.shown.gap if self.details.converged else "--iterations allows more.",
        ]

    def describe(self) -> Sequence[Block]:
        sizes = listed([f"{size:,}" for size in self.details.sizes])
        return [
            Text(self.summary(), "lead"),
            *(Text(warning, "warning") for warning in self._warnings()),
            *self._play(),
            Text(f"The two players tried {sizes} pure strategies.", "note"),
        ]

    def _play(self) -> Sequence[Block]:
        found, game = self._found, self.shown.game
        if not isinstance(game, Tree):
            plays = zip(game.players, self._labels(), found.strategies, found.payoffs, strict=True)
            rows = [
                [name, mixture_text(labels, weights), payoff_text(payoff)]
                for name, labels, weights, payoff in plays
            ]
            return [Table("Strategies", ["Player", "Plays", "Payoff"], rows)]
        pays = listed([number_text(payoff, decimal=True) for payoff in found.payoffs])
        advice = Text("--json prints the strategies, and --policy FILE saves them.", "note")
        is_small = game.policy_size <= _MAX_MOVES_SHOWN
        return [
            Text(f"The expected payoffs are {pays}."),
            *(found.describe()[1:] if is_small else [advice]),
        ]

    def figures(self) -> Sequence[Figure]:
        history = self.details.history
        return [convergence(history, "Regret")] if any(regret for _, regret in history) else []
