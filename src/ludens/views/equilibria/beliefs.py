"""What `verify` says about a profile."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ludens.equilibria.beliefs.verdict import Verdict
from ludens.equilibria.records import mixture_text
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.trees.policies import behaviour_of
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import number_text
from ludens.views import View
from ludens.views.games.trees import belief_rows, beliefs_by_label, strategy_text, tree_figures

_MAX_FAILURES_SHOWN = 12
_TESTS = {
    "nash": "Nash",
    "subgame_perfect": "Subgame perfect",
    "sequentially_rational": "Best at every set, given the beliefs",
    "bayes": "Bayes's rule on the path",
    "weak_perfect_bayesian": "Weak perfect Bayesian",
    "consistent": "Consistent beliefs",
    "sequential": "Sequential",
}
_ANSWERS = {True: "yes", False: "no", None: "undecided"}


class VerdictView(View[Verdict]):
    def content(self) -> dict[str, Any]:
        verdict, game = self.shown, self.shown.game
        is_tree = isinstance(game, Tree)
        return {
            "players": game.players,
            "strategies": behaviour_of(game, verdict.profile) if is_tree else verdict.profile,
            "beliefs": beliefs_by_label(game, verdict.beliefs) if is_tree else None,
            "payoffs": verdict.payoffs,
            "regret": verdict.regret,
            "tests": verdict.tests,
            "failures": [asdict(failure) for failure in verdict.failures],
            "notes": verdict.notes,
        }

    def heading(self) -> str:
        return self.shown.game.heading()

    def summary(self) -> str:
        """One sentence with the strongest thing that is proved."""
        tests = self.shown.tests
        if not tests["nash"]:
            known = tests["nash"] is not None
            return "This is not a Nash equilibrium." if known else "Nothing was decided."
        if "sequential" not in tests:
            return "This is a Nash equilibrium."
        if tests["sequential"]:
            return "This is a sequential equilibrium."
        kind = "subgame-perfect" if tests["subgame_perfect"] else "Nash"
        if tests["sequential"] is None:
            return f"This is a {kind} equilibrium; whether it is sequential is undecided."
        if not tests["subgame_perfect"]:
            return "This is a Nash equilibrium, but it is not subgame perfect."
        which = "these beliefs do not" if self.shown.beliefs_given else "no beliefs"
        return f"This is a {kind} equilibrium, but {which} make it sequential."

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        if self.shown.stopped:
            blocks.append(Text(f"The work ended early: {self.shown.stopped}.", "warning"))
        blocks.append(self._profile())
        if len(self.shown.tests) > 1:
            rows = [
                [name, _ANSWERS[self.shown.tests[k]]]
                for k, name in _TESTS.items()
                if k in self.shown.tests
            ]
            blocks.append(Table("Tests", ["Test", "Passed"], rows))
        blocks += [Text(failure.reason) for failure in self.shown.failures[:_MAX_FAILURES_SHOWN]]
        if len(self.shown.failures) > _MAX_FAILURES_SHOWN:
            blocks.append(Text("--json has more failures.", "note"))
        if isinstance(self.shown.game, Tree) and self.shown.beliefs is not None:
            title = "Beliefs" if self.shown.beliefs_given else "Beliefs that support it"
            if rows := list(belief_rows(self.shown.game, self.shown.beliefs)):
                blocks.append(Table(title, ["Player", "At", "Believes"], rows))
        return [*blocks, *(Text(note, "note") for note in self.shown.notes)]

    def figures(self) -> Sequence[Figure]:
        if not isinstance(self.shown.game, Tree):
            return ()
        return tree_figures(
            self.shown.game, self.shown.profile, self.shown.beliefs, title="The profile"
        )

    def _profile(self) -> Table:
        game, profile = self.shown.game, self.shown.profile
        columns = {"Player": list(game.players)}
        if isinstance(game, Tree):
            columns["Plays"] = [strategy_text(game, profile, k) for k in range(len(game.players))]
        elif isinstance(game, NormalForm):
            columns["Plays"] = list(map(mixture_text, game.actions, profile))
        payoffs = [number_text(payoff, decimal=True) for payoff in self.shown.payoffs]
        columns["Payoff"] = payoffs or [""] * len(game.players)
        return Table("The profile", list(columns), list(zip(*columns.values(), strict=True)))
