"""The list that solvers fill, which admits only what passes the tests of `verify`."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np

from ludens.equilibria.beliefs.candidates import exact_play
from ludens.equilibria.beliefs.consistency import Undecided
from ludens.equilibria.beliefs.judging import Judge, blank_findings
from ludens.equilibria.beliefs.outcomes import outcome_of
from ludens.equilibria.beliefs.play import ZERO, Beliefs, Layout, Play
from ludens.equilibria.beliefs.profiles import Effort, ProfileSearch, pure_mixtures
from ludens.equilibria.beliefs.supporting import Unsupported
from ludens.equilibria.records import allowed_gains
from ludens.equilibria.trees.outcomes import fairest
from ludens.equilibria.trees.solution import Caveat, Coverage, TreeEquilibrium, checked
from ludens.games.trees import Tree
from ludens.games.trees.policies import Policy
from ludens.results import Solution
from ludens.runtime.budget import current_budget
from ludens.runtime.limits import beliefs as limits

_MAX_STARTS = 8
# A longer list starts with one equilibrium for each outcome.
_MAX_IN_PLAIN_ORDER = 12
WEAK = "perfect-bayesian"

# Beliefs for a play, given the gains that do not count. If there are none it may raise instead.
Support = Callable[..., Beliefs | None]


class Assessments:
    """Checked equilibria with their beliefs, and notes on what has been covered."""

    def __init__(self, tree: Tree, concept: str, tolerance: float | None) -> None:
        self.tree, self.concept, self.layout = tree, concept, Layout(tree)
        self.tolerance = tolerance
        self.found: dict[tuple[Fraction, ...], tuple[Play, TreeEquilibrium]] = {}
        self.methods: dict[str, None] = {}
        self.gaps: list[str] = []
        self.remarks: list[str] = []
        self.complete = self.no_pure = False
        # Promising pure profiles, as moves, from which to pivot again.
        self.starts: list[list[int]] = []

    def solution(self, stopped: str | None) -> Solution[Coverage]:
        return Solution(
            game=self.tree,
            concept=self.concept,
            equilibria=_outcomes_first([equilibrium for _, equilibrium in self.found.values()]),
            complete=self.complete,
            method=", ".join(self.methods),
            gap="" if self.complete else " ".join(self.gaps),
            stopped=stopped,
            details=Coverage(
                segments=() if self.complete else None,
                remarks=tuple(self.remarks),
                every_pure_outcome=self.no_pure,
            ),
        )

    @property
    def plays(self) -> list[Play]:
        return [play for play, _ in self.found.values()]

    def add(
        self, play: Play, beliefs: Beliefs, method: str, *, exact: bool = True, proved: bool = True
    ) -> bool:
        """List an equilibrium if the tests of `verify` confirm it, and say if it is listed."""
        self.methods[method] = None
        if tuple(play.policy) in self.found:
            return True
        findings = blank_findings(beliefs)
        Judge(play, findings, self.slack(play, exact)).run()
        if not findings.tests["weak_perfect_bayesian"] or (
            self.concept != WEAK and False in findings.tests.values()
        ):
            if exact and proved:
                raise ArithmeticError(f"A solver's answer is wrong. {findings.failures[0].reason}")
            return False
        if findings.notes and self.concept != WEAK:
            self.gaps.append(f"An answer could not be checked. {findings.notes[0]}")
            return False
        caveats: list[Caveat] = []
        if not proved and self.concept not in ("sequential", WEAK):
            caveats.append("numerical")
        if not findings.tests["sequential"]:
            # Other beliefs may yet be consistent.
            findings = blank_findings(None)
            Judge(play, findings, self.slack(play, exact)).run()
            beliefs = findings.beliefs or beliefs
            if findings.tests["sequential"] is False:
                caveats.append("not-sequential")
        passed = (test for test in ("subgame_perfect", "sequential") if findings.tests[test])
        tags = dict.fromkeys([*(test.replace("_", "-") for test in passed), self.concept])
        kind = object if exact else float
        policy, held = np.array(play.policy, kind), np.array(self.layout.per_node(beliefs), kind)
        equilibrium = checked(self.tree, policy, beliefs=held, tags=tags, caveats=caveats)
        self.found[tuple(play.policy)] = play, equilibrium
        return True

    def slack(self, play: Play, exact: bool) -> list[Fraction]:
        if exact:
            return [ZERO] * len(self.tree.players)
        policy = np.array(play.policy, float)
        return list(map(Fraction, allowed_gains(self.tree, self.tolerance, play=policy)))

    def offer(
        self, policies: Iterable[Policy], support: Support, *, new_outcomes: bool = False
    ) -> None:
        """Add those of some Nash equilibria for which `support` finds beliefs."""
        covered, effort = set(map(outcome_of, self.plays)), Effort()
        with suppress(Undecided):
            for policy in policies:
                effort.spend(len(self.tree))
                play, exact = exact_play(self.layout, policy), policy.dtype == object
                if new_outcomes and outcome_of(play) in covered:
                    continue
                with suppress(Unsupported, Undecided):
                    beliefs = support(play, slack=self.slack(play, exact))
                    if beliefs and self.add(play, beliefs, "nash-candidates", exact=exact):
                        covered.add(outcome_of(play))

    def search(self) -> ProfileSearch:
        sets = range(len(self.layout.owners))
        return ProfileSearch(self.layout, [ZERO] * self.layout.size, sets, Effort())

    def list_pure(
        self, support: Callable[[Play], Beliefs], *, subgame_perfect: bool = True
    ) -> bool:
        """Add the pure equilibria, and say whether it is proved that none was missed."""
        current_budget().report("Trying pure profiles")
        proved, options = True, partial(pure_mixtures, self.layout)
        paid = {equilibrium.payoffs for _, equilibrium in self.found.values()}
        with suppress(Undecided):
            for play in self.search().plays(options, subgame_perfect=subgame_perfect):
                if len(self.starts) < _MAX_STARTS:
                    self.starts.append([move for move, p in enumerate(play.policy) if p])
                if tuple(play.policy) in self.found:
                    continue
                # A full list still has room for one equilibrium with each further outcome.
                payoffs = tuple(own[0] for own in play.values)
                if len(self.found) >= limits.MAX_LISTED and payoffs in paid:
                    proved = False
                    continue
                try:
                    proved &= self.add(play, support(play), "pure")
                    paid.add(payoffs)
                except Unsupported:
                    continue
                except Undecided:
                    proved = False
            return proved
        return False

    def note_pure(self, all_pure: bool) -> None:
        self.no_pure = all_pure and not any(each.pure for _, each in self.found.values())
        if not self.no_pure:
            missing = "Pure ones may be missing from the list."
            self.gaps.append("Every pure one is listed." if all_pure else missing)


def _outcomes_first(listed: list[TreeEquilibrium]) -> tuple[TreeEquilibrium, ...]:
    if len(listed) <= _MAX_IN_PLAIN_ORDER:
        return tuple(listed)
    firsts: dict[object, TreeEquilibrium] = {}
    for each in sorted(listed, key=lambda each: fairest(each.payoffs)):
        firsts.setdefault(each.payoffs, each)
    return tuple(dict.fromkeys([*firsts.values(), *listed]))
