"""The tests that a profile and its beliefs are put to, and the verdict. They read only the tree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from ludens.equilibria.beliefs.consistency import (
    Doubt,
    Undecided,
    Unsupported,
    any_belief,
    inconsistent_set,
    supporting_beliefs,
)
from ludens.equilibria.beliefs.play import ONE, ZERO, Beliefs, Deviation, Play
from ludens.equilibria.records import watched
from ludens.games.numbers import Number
from ludens.games.trees import Tree
from ludens.results import Displayable, Result
from ludens.runtime.limits.beliefs import MAX_FAILURES


@dataclass(frozen=True)
class Flaw:
    """Where in a tree a test is failed.

    Attributes:
        sets: Those at which the play or the belief is at fault.
        deviation: A better way to play there, if any one is better.
        start: Where its gain is counted from: a subgame's root or, given beliefs, a set.
        belief: The one that Bayes's rule demands.
    """

    tree: Tree = field(repr=False)
    sets: Sequence[int]
    deviation: Deviation | None = None
    start: int = 0
    belief: Mapping[int, Fraction] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure(Displayable):
    """One reason why a test is failed.

    Attributes:
        action: The better action at `information_set`, which may need later changes to pay off.
        gain: What the deviation earns, counted from where the reason says. With real choices, None
            if the strategies leave the payoff undefined there.
        flaw: In a tree, the details.
        history: With real choices, the moves that lead to the subgame.
    """

    test: str
    player: str
    information_set: str | None = None
    action: str | None = None
    gain: Number | None = None
    flaw: Flaw | None = field(default=None, hash=False)
    history: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @cached_property
    def reason(self) -> str:
        """The failure in words."""
        return self._view.summary()


@dataclass
class Findings:
    """Each test that applies is passed (True), failed (False) or undecided (None)."""

    tests: dict[str, bool | None]
    failures: list[Failure] = field(default_factory=list)
    beliefs: Beliefs | None = None
    doubt: Doubt | None = None

    def record(self, test: str, failures: Iterator[Failure]) -> bool:
        found = list(islice(failures, MAX_FAILURES))
        self.failures += found
        self.tests[test] = not found
        return not found


def blank_findings(beliefs: Beliefs | None) -> Findings:
    on_beliefs = () if beliefs is None else ("sequentially_rational", "bayes", "consistent")
    tests = ("nash", "subgame_perfect", *on_beliefs, "weak_perfect_bayesian", "sequential")
    return Findings(dict.fromkeys(tests), beliefs=beliefs)


class Judge:
    """Fills in findings one test at a time, so that they stay valid if the budget ends.

    Args:
        slack: Per player, a gain that does not count.
        rounding: The share by which the odds between beliefs may be off.
    """

    def __init__(
        self, play: Play, findings: Findings, slack: Sequence[Fraction], rounding: Fraction = ZERO
    ) -> None:
        self._rounding = rounding
        self._play, self._findings, self._slack = play, findings, slack
        self._layout, self._tree = play.layout, play.layout.tree

    def run(self) -> None:
        findings = self._findings
        nash = findings.record("nash", self._whole_game())
        perfect = findings.record("subgame_perfect", self._subgames())
        findings.tests["subgame_perfect"] = nash and perfect
        if findings.beliefs is None:
            self._without_beliefs()
        else:
            self._with_beliefs(findings.beliefs)

    def _with_beliefs(self, beliefs: Beliefs) -> None:
        findings, tests = self._findings, self._findings.tests
        try:
            if findings.record("bayes", self._against_bayes(beliefs)):
                findings.record("consistent", self._against_trembles(beliefs))
            else:
                tests["consistent"] = False
        except Undecided as undecided:
            findings.doubt = undecided.doubt
        irrational = self._irrational(beliefs, one_move=bool(tests["consistent"]))
        rational = findings.record("sequentially_rational", irrational)
        tests["weak_perfect_bayesian"] = rational and tests["bayes"]
        tests["sequential"] = rational and tests["consistent"]

    def _without_beliefs(self) -> None:
        findings, tests = self._findings, self._findings.tests
        if not tests["subgame_perfect"]:
            tests["sequential"] = False
        if not tests["nash"]:
            tests["weak_perfect_bayesian"] = False
            return
        sets: Sequence[int] = ()
        if tests["subgame_perfect"]:
            try:
                findings.beliefs = supporting_beliefs(self._play, slack=self._slack)
            except Unsupported as proof:
                tests["sequential"], sets = False, proof.sets
            except Undecided as undecided:
                findings.doubt = undecided.doubt
            else:
                return self._with_beliefs(findings.beliefs)
        self._with_any_beliefs()
        if sets and tests["weak_perfect_bayesian"] is not False:
            findings.failures.append(self._failure("sequential", sets))

    def _with_any_beliefs(self) -> None:
        """Off the path, a weak perfect Bayesian equilibrium may believe anything at each set."""
        play, test = self._play, "weak_perfect_bayesian"
        beliefs = {
            own: play.bayes.get(own) or any_belief(play, own, self._slack[player]) or {}
            for own, player in enumerate(watched(self._layout.owners))
        }
        failures = (self._hopeless(test, own) for own, belief in beliefs.items() if not belief)
        if self._findings.record(test, failures):
            self._findings.beliefs = beliefs
        else:
            self._findings.tests["sequential"] = False

    def _hopeless(self, test: str, own: int) -> Failure:
        columns = (self._play.gains(own, {node: ONE}) for node in self._layout.members[own])
        least_gains = list(map(min, zip(*columns, strict=True)))
        if (gain := max(least_gains)) <= 0:
            return self._failure(test, [own])
        return self._deviation(test, Deviation(gain, {own: least_gains.index(gain)}))

    def _whole_game(self) -> Iterator[Failure]:
        for player, slack in enumerate(self._slack):
            if (deviation := self._play.better_plan(player, {0: ONE})).gain > slack:
                yield self._deviation("nash", deviation)

    def _subgames(self) -> Iterator[Failure]:
        # Each proper subgame is tested with those inside it taken as played, which misses nothing:
        # the innermost one that is out of equilibrium fails.
        roots = set(self._layout.subgames)
        for root in self._layout.subgames[1:]:
            for player, slack in enumerate(self._slack):
                if (deviation := self._play.better_plan(player, {root: ONE}, roots)).gain > slack:
                    yield self._deviation("subgame_perfect", deviation, root)

    def _irrational(self, beliefs: Beliefs, *, one_move: bool) -> Iterator[Failure]:
        """With consistent beliefs, no plan gains unless a single move does."""
        for own, player in enumerate(watched(self._layout.owners)):
            deviation = self._play.better_action(own, beliefs[own])
            if deviation.gain <= self._slack[player] and not one_move:
                deviation = self._play.better_plan(player, beliefs[own])
            if deviation.gain > self._slack[player]:
                yield self._deviation("sequentially_rational", deviation, own)

    def _against_bayes(self, beliefs: Beliefs) -> Iterator[Failure]:
        for own, belief in self._play.bayes.items():
            if beliefs[own] != belief:
                yield self._failure("bayes", [own], belief=belief)

    def _against_trembles(self, beliefs: Beliefs) -> Iterator[Failure]:
        if (own := inconsistent_set(self._play, beliefs, self._rounding)) is not None:
            yield self._failure("consistent", [own])

    def _failure(self, test: str, sets: Sequence[int], **details: Any) -> Failure:
        tree, flaw = self._tree, Flaw(self._tree, sets, **details)
        return Failure(test, tree.players[tree.owners[sets[0]]], tree.label(sets[0]), flaw=flaw)

    def _deviation(self, test: str, deviation: Deviation, start: int = 0) -> Failure:
        own, action = next(iter(deviation.changes.items()))
        failure = self._failure(test, [own], deviation=deviation, start=start)
        return replace(failure, action=self._tree.actions(own)[action], gain=deviation.gain)


@dataclass(frozen=True)
class ActionValues:
    """What each action earns at one decision if all else is as in the profile.

    Attributes:
        place: In a tree, the information set, or one of its nodes if no belief is held there.
    """

    player: str
    place: str
    actions: Sequence[str]
    chances: Sequence[Number]
    payoffs: Sequence[Number]


def values_at_sets(play: Play, held: Beliefs | None) -> Iterator[ActionValues]:
    layout, tree = play.layout, play.layout.tree
    for own, nodes in enumerate(watched(layout.members)):
        if belief := (held or play.bayes).get(own) or ({} if nodes[1:] else {nodes[0]: ONE}):
            beliefs = {tree.set_name(own): belief}
        else:
            beliefs = {tree.node_name(node): {node: ONE} for node in nodes}
        player, chances = layout.owners[own], [play.policy[k] for k in layout.moves_at[own]]
        for place, belief in beliefs.items():
            now = sum(chance * play.values[player][node] for node, chance in belief.items())
            payoffs = [now + gain for gain in play.gains(own, belief)]
            yield ActionValues(tree.players[player], place, tree.actions(own), chances, payoffs)


@dataclass(frozen=True, kw_only=True)
class Verdict(Result):
    """Which tests a strategy profile passes.

    The keys of `tests` are these. A game that is not a tree has only the first, unless a player
    with real choices sees an earlier choice.

    - ``nash``: nobody gains by changing a whole strategy.
    - ``subgame_perfect``: the same holds in every subgame.
    - ``subgame_perfect_outcome``: with real choices that are all given as values, some pure
      subgame-perfect equilibrium plays them.
    - ``sequentially_rational``: nobody gains from any information set on, given the belief there.
    - ``bayes``: beliefs on the path of play follow Bayes's rule.
    - ``weak_perfect_bayesian``: the two tests above are passed.
    - ``consistent``: one sequence of trembles yields all the beliefs.
    - ``sequential``: beliefs are consistent, and play is sequentially rational.

    If no beliefs are given and no consistent ones are found, ``sequentially_rational``, ``bayes``
    and ``consistent`` are left out.

    Attributes:
        profile: For a tree, its policy; for a table, a mixture per player; otherwise as given.
        tests: Each test that applies, with True, False, or None if it is undecided.
        failures: For each failed test, who gains how much, by which action and where.
        beliefs: For each node, its probability within its set: as given, or else as found.
        regret: The most that any one player gains by changing its whole strategy.
        earnings: For each decision, `ActionValues` or, with real choices, a step of a working.
        doubt: Why a test is undecided.
        fixed_replies: The moves that were given as one value, with the earlier choices they see.
        first_of: If the profile is a solution's first by default, the number of its equilibria.
        stated_regret: What the solution gave as the profile's regret.
        rounded: Whether some probability is a float of more than nine decimal places, so that gains
            up to 1e-6 of a player's stakes were ignored. The stakes are the range of its payoffs,
            without those far from the play.
    """

    game: Any
    profile: Any = field(repr=False)
    payoffs: tuple[Number, ...]
    regret: Number | None
    tests: Mapping[str, bool | None]
    failures: tuple[Failure, ...]
    beliefs: NDArray[Any] | None = field(default=None, repr=False)
    earnings: Sequence[Any] = field(default=(), repr=False)
    beliefs_given: bool = False
    doubt: Doubt | None = None
    fixed_replies: Mapping[str, Sequence[str]] = field(default_factory=dict)
    first_of: int = 1
    stated_regret: Any = None
    rounded: bool = False

    @property
    def notes(self) -> tuple[str, ...]:
        """What qualifies the verdict, in words."""
        return tuple(self._view.notes())

    def summary(self) -> str:
        """One sentence with the strongest thing that is proved."""
        return self._view.summary()
