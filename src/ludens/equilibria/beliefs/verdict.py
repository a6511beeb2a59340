"""What `verify` says about a profile."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import Any

from numpy.typing import NDArray

from ludens.equilibria.beliefs.judging import Failure
from ludens.equilibria.records import strategy_text
from ludens.equilibria.trees import wording
from ludens.equilibria.trees.solution import TreeEquilibrium, belief_rows
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.values import number_text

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


@dataclass(frozen=True, kw_only=True)
class Verdict(Result):
    """Which tests a profile passes.

    Attributes:
        profile: For a tree, its policy; for a table, a mixture per player.
        tests: Each test that applies, with True, False, or None if it is undecided.
        beliefs: For each node, its probability within its set: as given, or else as found.
        regret: The most that any one player gains by changing its whole strategy.
    """

    game: NormalForm | Tree
    profile: Any = field(repr=False)
    payoffs: tuple[Fraction, ...]
    regret: Fraction | None
    tests: Mapping[str, bool | None]
    failures: tuple[Failure, ...]
    beliefs: NDArray[Any] | None = field(default=None, repr=False)
    beliefs_given: bool = False
    notes: tuple[str, ...] = ()

    def content(self) -> dict[str, Any]:
        played = {"strategies": self.profile, "beliefs": None}
        if isinstance(self.game, Tree):
            whole = TreeEquilibrium(self.game, self.profile, (), 0.0, self.beliefs)
            played = {key: value for key, value in whole.content().items() if key in played}
        return {
            "players": self.game.players,
            **played,
            "payoffs": self.payoffs,
            "regret": self.regret,
            "tests": self.tests,
            "failures": [asdict(failure) for failure in self.failures],
            "notes": self.notes,
        }

    def heading(self) -> str:
        return self.game.heading()

    def summary(self) -> str:
        """One sentence with the strongest thing that is proved."""
        tests = self.tests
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
        which = "these beliefs do not" if self.beliefs_given else "no beliefs"
        return f"This is a {kind} equilibrium, but {which} make it sequential."

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.summary(), "lead")]
        if self.stopped:
            blocks.append(Text(f"The work ended early: {self.stopped}.", "warning"))
        blocks.append(Table("The profile", ["Player", "Plays", "Payoff"], self._rows()))
        if len(self.tests) > 1:
            rows = [
                [name, _ANSWERS[self.tests[k]]] for k, name in _TESTS.items() if k in self.tests
            ]
            blocks.append(Table("Tests", ["Test", "Passed"], rows))
        blocks += [Text(failure.reason) for failure in self.failures[:_MAX_FAILURES_SHOWN]]
        if len(self.failures) > _MAX_FAILURES_SHOWN:
            blocks.append(Text("--json has more failures.", "note"))
        if isinstance(self.game, Tree) and self.beliefs is not None:
            title = "Beliefs" if self.beliefs_given else "Beliefs that support it"
            if rows := list(belief_rows(self.game, self.beliefs)):
                blocks.append(Table(title, ["Player", "At", "Believes"], rows))
        return [*blocks, *(Text(note, "note") for note in self.notes)]

    def _rows(self) -> list[list[str]]:
        game, rows = self.game, []
        for player, name in enumerate(game.players):
            if isinstance(game, Tree):
                plays = wording.strategy_text(game, self.profile, player)
            else:
                plays = strategy_text(game, player, self.profile[player])
            payoff = number_text(self.payoffs[player], decimal=True) if self.payoffs else ""
            rows.append([name, plays, payoff])
        return rows

    def figures(self) -> Sequence[Figure]:
        if not isinstance(self.game, Tree):
            return ()
        from ludens.games.trees.pictures import tree_figures

        return tree_figures(self.game, self.profile, self.beliefs, title="The profile")
