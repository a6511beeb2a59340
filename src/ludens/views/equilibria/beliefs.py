"""What `verify` says about a profile."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.equilibria.beliefs.verdict import ActionValues, Failure, Flaw, Verdict
from ludens.equilibria.records import mixture_text
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.trees.policies import behaviour_of
from ludens.results import Block, Cell, Figure, Marked, Table, Text
from ludens.results.values import abridged, listed, number_text, payoff_writer
from ludens.runtime.limits.games import MAX_PLAYERS
from ludens.views import View, view_of
from ludens.views.games.trees import belief_rows, beliefs_by_label, strategy_text, tree_figures
from ludens.views.sentences import ReasonView

_MAX_FAILURES_SHOWN = 12
_LEAST_ACTIONS_SHOWN = 4
_MAX_EARNINGS_SHOWN = 40
_MAX_NAMED = 4
_FAILURE_KEYS = ("test", "reason", "player", "information_set", "action", "gain")
_TESTS = {
    "nash": "Nash",
    "subgame_perfect": "Subgame perfect",
    "subgame_perfect_outcome": "Outcome of a pure subgame-perfect equilibrium",
    "sequentially_rational": "Sequentially rational",
    "bayes": "Bayes's rule on the path",
    "weak_perfect_bayesian": "Weak perfect Bayesian",
    "consistent": "Consistent beliefs",
    "sequential": "Sequential",
}
_ANSWERS = {True: "yes", False: "no", None: "undecided"}
_WITH_REAL_CHOICES = {
    True: "This is a subgame-perfect equilibrium.",
    False: "This is a Nash equilibrium, but it is not subgame perfect.",
    None: "This is a Nash equilibrium; whether the replies off its path are credible is undecided.",
}
_DOUBTS = {
    "moves": "The beliefs depend on {:,} unplayed moves, which is too many to test.",
    "supports": "No supporting beliefs were found among the first {:,} patterns that were tried.",
    "odds": "No supporting beliefs were found, but the odds at several information sets depend on "
    "each other, and not all odds were tried.",
}
_ROUNDED = "The probabilities are rounded, so gains up to 1e-6 of what is at stake are ignored."
_IN_FLOATS = "The test is in floating point, so gains up to 1e-6 of a range of payoffs are ignored."


class FailureView(ReasonView[Failure]):
    def summary(self) -> str:
        failure = self.shown
        gain = number_text(failure.gain or 0.0, decimal=True)
        if not (flaw := failure.flaw):
            how = "deviating" if failure.action is None else f"playing {failure.action}"
            past = listed([_made_text(*own) for own in failure.history.items()])
            where = f"In the subgame after {past}, " * bool(past)
            if past and failure.gain is None:
                return f"{where}these strategies leave the payoff of {failure.player} undefined."
            return f"{where}{failure.player} gains {gain} by {how}."
        tree = flaw.tree
        if flaw.deviation:
            moves = [
                f"{tree.actions(s)[k]} {_at(tree, s)}" for s, k in flaw.deviation.changes.items()
            ]
            return f"{self._who_gains(flaw)} {gain} by playing {abridged(moves, _MAX_NAMED)}."
        sets = [f"{tree.players[tree.owners[own]]} {_at(tree, own)}" for own in flaw.sets]
        places = abridged(sets, _MAX_NAMED)
        if failure.test == "bayes":
            names = [f"({tree.node_name(node)})" for node in flaw.belief]
            right = mixture_text(names, list(flaw.belief.values()))
            return f"By Bayes's rule, {places} must believe {right}."
        return {
            "consistent": (
                f"No sequence of trembles leads both to the belief of {places} and to the other "
                "beliefs."
            ),
            "sequential": f"No consistent beliefs justify the play of {places}.",
            "weak_perfect_bayesian": f"No belief justifies the play of {places}.",
        }[failure.test]

    def _who_gains(self, flaw: Flaw) -> str:
        test, name = self.shown.test, self.shown.player
        if test == "nash":
            return f"From the start, {name} gains"
        if test == "subgame_perfect":
            return f"In the subgame after {flaw.tree.node_name(flaw.start)}, {name} gains"
        if test == "sequentially_rational":
            return f"Given its belief {_at(flaw.tree, flaw.start)}, {name} gains"
        if (flaw.tree.sets == flaw.sets[0]).sum() == 1:
            return f"Once it is to move, {name} gains"
        return f"Whatever it believes, {name} gains at least"


def _made_text(move: str, value: Any) -> str:
    text = value if isinstance(value, str) else number_text(value)
    return f"{move} = {text}".replace(" = ≈", " ≈ ")


def _at(tree: Tree, own: int) -> str:
    return f"at {tree.label(own)}" if tree.given_label(own).strip() else tree.set_place(own)


def _earnings_content(own: Any) -> Mapping[str, Any]:
    if not isinstance(own, ActionValues):
        return view_of(own).content()
    earnings = dict(zip(own.actions, own.payoffs, strict=True))
    return {"player": own.player, "place": own.place, "earnings": earnings}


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
            "failures": [{k: getattr(own, k) for k in _FAILURE_KEYS} for own in verdict.failures],
            "earnings": list(map(_earnings_content, verdict.earnings)),
            "notes": verdict.notes,
        }

    def heading(self) -> str:
        return self.shown.game.heading()

    def summary(self) -> str:
        """One sentence with the strongest thing that is proved."""
        tests = self.shown.tests
        if tests.get("subgame_perfect_outcome"):
            kind = "a Nash" if tests["nash"] else "not a Nash"
            if tests["nash"] and tests["subgame_perfect"] is False:
                kind = "a Nash but not a subgame-perfect"
            return (
                "This is a subgame-perfect outcome. Read as whole strategies, it is "
                f"{kind} equilibrium."
            )
        if not tests["nash"]:
            known = tests["nash"] is not None
            return "This is not a Nash equilibrium." if known else "Nothing was decided."
        if "subgame_perfect" not in tests:
            return "This is a Nash equilibrium."
        if "sequential" not in tests:
            return _WITH_REAL_CHOICES[tests["subgame_perfect"]]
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
        blocks += [self._profile(), *self._earnings()]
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

    def _earnings(self) -> Iterator[Block]:
        rows: list[list[Cell]] = []
        is_tree = isinstance(self.shown.game, Tree)
        # Of many actions, each player shows those that it plays and then those that earn most.
        sizes = [len(own.actions) for own in self.shown.earnings if isinstance(own, ActionValues)]
        room, is_cut = _MAX_EARNINGS_SHOWN, False
        if sum(sizes) > room:
            room = max(room // len(sizes), _LEAST_ACTIONS_SHOWN)
        for own in self.shown.earnings:
            if not isinstance(own, ActionValues):
                yield from own.describe()
            elif len(rows) <= _MAX_EARNINGS_SHOWN:
                best, where = max(own.payoffs), [own.player, *[own.place] * is_tree]
                lines = list(zip(own.actions, own.chances, own.payoffs, strict=True))
                if len(lines) > room:
                    lines = sorted(lines, key=lambda line: (-line[1], -line[2]))[:room]
                    is_cut = True
                text = payoff_writer(paid for _, _, paid in lines)
                rows += [
                    [*where, action, number_text(chance), Marked([text(paid)], [paid == best])]
                    for action, chance, paid in lines
                ]
        columns = ["Player", *["At"] * is_tree, "Action", "Chance", "Earns"]
        note = "* marks a best reply, with all other play as in the profile."
        note += " --json has the other actions." * (is_cut or len(rows) > _MAX_EARNINGS_SHOWN)
        if rows:
            labels = len(columns) - 2
            yield Table("What each action earns", columns, rows[:_MAX_EARNINGS_SHOWN], labels, note)

    def notes(self) -> Iterator[str]:
        verdict, stated = self.shown, self.shown.stated_regret
        if verdict.doubt:
            yield _DOUBTS[verdict.doubt.cause].format(verdict.doubt.number)
        for move, seen in verdict.fixed_replies.items():
            yield (
                f"The value of {move} was read as the reply to every {listed(seen)}. Give a reply "
                f"that varies as a formula in {listed(seen)}."
            )
        if (count := verdict.first_of) > 1:
            yield f"This is the first of {count:,} equilibria; --equilibrium picks another."
        if verdict.settings["tolerance"] is not None:
            return
        if isinstance(stated, float) and stated > 0 and verdict.tests["nash"] is False:
            yield (
                f"The solution is approximate: it gives its own regret as {stated:.3g}. Use "
                "--tolerance to say how large a gain does not count."
            )
        if verdict.rounded or isinstance(verdict.regret, float):
            yield _ROUNDED if verdict.rounded else _IN_FLOATS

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
        payoffs = list(map(payoff_writer(self.shown.payoffs), self.shown.payoffs))
        columns["Payoff"] = payoffs or [""] * len(game.players)
        rows = list(zip(*columns.values(), strict=True))
        note = f"--json has {len(rows) - MAX_PLAYERS:,} more." * (len(rows) > MAX_PLAYERS)
        return Table("The profile", list(columns), rows[:MAX_PLAYERS], note=note)
