"""Perfect Bayesian, sequential, trembling-hand perfect and quasi-perfect equilibria of a tree.

A long list starts with one equilibrium for each distinct list of payoffs. A tree gets every step
below that applies to it, at the sizes in `runtime.limits.beliefs`.

Sequential equilibria:

- With perfect information, the subgame-perfect ones.
- With one or two players, one by Lemke's algorithm.
- In a small tree, every pure one. If those are too many, also the ones that stand for the
  subgame-perfect outcomes.
- With three or more players, the first few mixed subgame-perfect equilibria and the logit limit,
  if beliefs support them.
- With two players and few reduced strategies, one for each outcome of an extreme Nash equilibrium
  that can be supported. That is decided if no path meets two information sets off the path of
  play, if dominance settles the later sets, or if the subgame-perfect equilibria are finitely
  many. Any other outcome for which no support is found is named in `gap`.

Trembling-hand perfect and quasi-perfect equilibria:

- With perfect information, one by induction with trembles.
- With one or two players, one by Lemke's algorithm, and with few moves more from other starts.
- In a small tree, every pure one in which each choice is strictly best, or is best when all
  trembles are equally likely.
- With few moves (and for two players, few reduced strategies), the first few mixed subgame-perfect
  equilibria, if they survive equally likely trembles or are regular (see `candidates`).

If none has been found, the players reply to one another in turn under equally likely trembles. If
that never comes to rest, a game with trembles below 1e-36 is solved by `tracing`, and its limit
must pass the tests of `verify`.

The weak perfect Bayesian equilibria are the sequential ones, then every other pure one, and then
mixed ones for further Nash outcomes.

Example:
    The second equilibrium is perfect Bayesian but not sequential. The entrant stays out because
    the incumbent, should it ever move, would believe in a foolish choice.

    >>> from ludens import Tree, choice, solve
    >>> def reply(fight, share):
    ...     return choice("Incumbent", {"Fight": fight, "Share": share}, knows="Entry")
    >>> inside = {"Fight": reply((-3, -1), (1, -2)), "Share": reply((-2, -1), (3, 1))}
    >>> entry = Tree(choice("Entrant", {"Out": (0, 2), "In": choice("Entrant", inside)}))
    >>> for found in solve(entry, concept="perfect-bayesian").equilibria:
    ...     print(*found.payoffs, "sequential" in found.tags)
    3 1 True
    0 2 False
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from ludens.equilibria.beliefs.backtracking import (
    Effort,
    ProfileSearch,
    outcome_of,
    pure_mixtures,
    sequential_with_outcome,
)
from ludens.equilibria.beliefs.candidates import (
    candidates,
    exact_play,
    perfect_beliefs,
    rounded_limit,
)
from ludens.equilibria.beliefs.consistency import (
    Undecided,
    Unsupported,
    supporting_beliefs,
    weak_beliefs,
)
from ludens.equilibria.beliefs.play import ONE, ZERO, Beliefs, Layout, Play, check_tree
from ludens.equilibria.beliefs.tracing import traced_limits
from ludens.equilibria.beliefs.trembles import (
    EvenTrembles,
    by_induction,
    by_pivoting,
    likely_moves,
    limit_of,
)
from ludens.equilibria.beliefs.verdict import Judge, blank_findings
from ludens.equilibria.listing import by_outcome
from ludens.equilibria.records import allowed_gains, watched
from ludens.equilibria.tree_records import (
    Caveat,
    Coverage,
    TreeEquilibrium,
    checked,
    outcomes_text,
)
from ludens.equilibria.trees.backward_induction import backward_induction
from ludens.equilibria.trees.nash import nash, subgame_perfect
from ludens.equilibria.trees.pure_outcomes import fairest
from ludens.equilibria.trees.subgame_perfection import merges
from ludens.equilibria.trees.subgames import Stages
from ludens.equilibria.two_players.enumeration import Enumeration
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import reduced_normal_form, reduced_shape
from ludens.games.trees.policies import Policy, pure_policy
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits import beliefs as limits

_MAX_STARTS = 8
# A longer list starts with one equilibrium for each outcome.
_MAX_IN_PLAIN_ORDER = 12
WEAK = "perfect-bayesian"

# Beliefs for a play, given the gains that do not count. If there are none it may raise instead.
Support = Callable[..., Beliefs | None]


class Assessments:
    """Checked equilibria with their beliefs, and what has been covered."""

    def __init__(self, tree: Tree, concept: str, tolerance: float | None) -> None:
        self.tree, self.concept, self.layout = tree, concept, Layout(tree)
        self.tolerance = tolerance
        self.found: dict[tuple[Fraction, ...], tuple[Play, TreeEquilibrium]] = {}
        self.methods: dict[str, None] = {}
        self.gaps: list[str] = []
        self.refuted: list[Play] = []
        self.complete = self.no_pure = False
        # Promising pure profiles, as moves, from which to pivot again.
        self.starts: list[list[int]] = []

    def solution(self, stopped: str | None) -> Solution[Coverage]:
        listed = [equilibrium for _, equilibrium in self.found.values()]
        if len(listed) > _MAX_IN_PLAIN_ORDER:
            listed, _ = by_outcome(listed, lambda e: e.payoffs, rank=lambda e: fairest(e.payoffs))
        return Solution(
            game=self.tree,
            concept=self.concept,
            equilibria=tuple(listed),
            complete=self.complete,
            method=", ".join(self.methods),
            gap="" if self.complete else " ".join(self.gaps),
            stopped=stopped,
            details=Coverage(
                segments=() if self.complete else None,
                refuted=tuple(play.payoffs for play in self.refuted),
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
        if findings.doubt and self.concept != WEAK:
            self.gaps.append(
                "An equilibrium could not be checked, because its beliefs depend on "
                f"{findings.doubt.number:,} unplayed moves, which is too many."
            )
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
                if len(self.found) >= limits.MAX_LISTED and play.payoffs in paid:
                    proved = False
                    continue
                try:
                    proved &= self.add(play, support(play), "pure")
                    paid.add(play.payoffs)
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


def perfect_bayesian(tree: Tree, *, tolerance: float | None = None) -> Solution[Coverage]:
    """Weak perfect Bayesian equilibria (Mas-Colell, Whinston and Green 1995), with beliefs.

    Those that are sequential too are tagged so.
    """
    return _with_beliefs(tree, WEAK, tolerance, _Job.weak)


def sequential(tree: Tree, *, tolerance: float | None = None) -> Solution[Coverage]:
    """Sequential equilibria (Kreps and Wilson 1982), with consistent beliefs at every set.

    A small tree gets every pure one, and mixed ones that support its Nash equilibria. A larger
    tree gets one. The result's `gap` says which.
    """
    return _with_beliefs(tree, "sequential", tolerance, _Job.sequential)


def _with_beliefs(
    tree: Tree, concept: str, tolerance: float | None, work: Callable[["_Job"], None]
) -> Solution[Coverage]:
    if not tree.has_perfect_information:
        return _Job(tree, concept, tolerance).run(work)
    # With nothing to believe, both concepts are subgame perfection.
    check_tree(tree)
    solution, beliefs = subgame_perfect(tree, tolerance=tolerance), np.full(len(tree), ONE)
    tags = tuple(dict.fromkeys(["subgame-perfect", "sequential", concept]))
    listed = tuple(replace(each, beliefs=beliefs, tags=tags) for each in solution.equilibria)
    return replace(solution, concept=concept, equilibria=listed)


def trembling_hand(tree: Tree, *, tolerance: float | None = None) -> Solution[Coverage]:
    """Extensive-form perfect equilibria (Selten 1975), with their limit beliefs."""
    return _Job(tree, "trembling-hand", tolerance).run(partial(_Job.perfect, own_trembles=True))


def quasi_perfect(tree: Tree, *, tolerance: float | None = None) -> Solution[Coverage]:
    """Quasi-perfect equilibria (van Damme 1984), with their limit beliefs."""
    return _Job(tree, "quasi-perfect", tolerance).run(partial(_Job.perfect, own_trembles=False))


class _Job(Assessments):
    """One run, which tries the methods that suit the tree."""

    def __init__(self, tree: Tree, concept: str, tolerance: float | None) -> None:
        check_tree(tree)
        self.is_small = len(tree) <= limits.MAX_SEARCHED_NODES
        self.can_pivot = len(tree.players) <= 2 and tree.policy_size <= limits.MAX_PIVOTED_MOVES
        if not (self.is_small or self.can_pivot or tree.has_perfect_information):
            raise InputError(
                f"The tree has {len(tree):,} nodes and {tree.policy_size:,} moves. With imperfect "
                f"information, {concept} equilibria are sought in up to "
                f"{limits.MAX_SEARCHED_NODES:,} nodes, or for two players with up to "
                f"{limits.MAX_PIVOTED_MOVES:,} moves. `verify` checks a profile that you give."
            )
        super().__init__(tree, concept, tolerance)
        # Nash equilibria with whose outcome no sequential one was found.
        self.unsupported: list[Play] = []

    def run(self, work: Callable[["_Job"], None]) -> Solution[Coverage]:
        stopped = None
        try:
            work(self)
        except Stopped as stop:
            stopped, self.complete = str(stop), False
        return self.solution(stopped)

    def weak(self) -> None:
        self.sequential()
        if self._is_forced() and not any(self.layout.impossible):
            return
        # What was proved of the sequential equilibria says nothing of the others.
        self.complete = self.no_pure = False
        if not self.is_small:
            return
        self.gaps = []
        all_pure = self.list_pure(weak_beliefs, subgame_perfect=False)
        self.note_pure(all_pure and not any(self.layout.impossible))
        self.gaps.append("Mixed ones may be missing.")
        found = nash(self.tree, tolerance=self.tolerance)
        if found.complete and found.segments == () and found.exact:
            plays = [Play(self.layout, each.policy.tolist()) for each in found.equilibria]
            # Where every set is reached, each Nash equilibrium is sequential.
            if all(len(play.bayes) == len(self.layout.owners) for play in plays):
                self.complete = all(self.add(play, play.bayes, "enumeration") for play in plays)
        self.offer((each.policy for each in found.equilibria), weak_beliefs, new_outcomes=True)
        effort = Effort()
        for play in self.unsupported:
            if outcome_of(play) not in map(outcome_of, self.plays):
                with suppress(Undecided):
                    if answer := sequential_with_outcome(play, self.plays, effort, weak_beliefs):
                        self.add(*answer, "nash-outcomes")

    def sequential(self) -> None:
        if self.can_pivot:
            self._pivot(own_trembles=False)
        if not self.is_small:
            self.gaps.append("The tree is too large to search for more than one.")
            return
        all_pure = self.list_pure(supporting_beliefs)
        if not all_pure:
            self.offer(self._perfect_policies, supporting_beliefs, new_outcomes=True)
        self.note_pure(all_pure)
        # The first answer came early in case time ran out. It goes after the pure ones, if it is
        # mixed, and stays only if its outcome is new.
        if self.found and not self.found[key := next(iter(self.found))][1].pure:
            first = self.found.pop(key)
            if outcome_of(first[0]) not in map(outcome_of, self.plays):
                self.found[key] = first
        self.complete = self._is_forced()
        if self.complete:
            return
        if len(self.tree.players) == 2:
            self._cover_outcomes()
        elif self._sift_subgame_perfect():
            self.complete = True
        else:
            self.gaps.append("Mixed ones may be missing.")
            self._try_candidates(supporting_beliefs)
        if not self.found:
            self._find_one(own_trembles=False)

    def perfect(self, *, own_trembles: bool) -> None:
        if self.tree.has_perfect_information:
            if not (found := backward_induction(self.tree)).tied:
                play = Play(self.layout, pure_policy(self.tree, found.moves).tolist())
                self.complete = self.add(play, play.even_beliefs(), "backward-induction")
                return
            limits.MAX_TREMBLING_DEPTH.require(int(self.tree.depths.max()))
            trembling = by_induction(self.layout, own_trembles=own_trembles)
            policy, beliefs = limit_of(self.layout, trembling)
            self.add(Play(self.layout, policy), beliefs, "backward-induction")
        elif self.can_pivot:
            self._pivot(own_trembles=own_trembles)
        self.complete = self._is_forced()
        if self.complete and not self.found:
            self.list_pure(supporting_beliefs)
        elif not self.complete:
            self._more_perfect(own_trembles)

    def _more_perfect(self, own_trembles: bool) -> None:
        even = EvenTrembles(self.layout, own_trembles=own_trembles)

        def support(play: Play, slack: Sequence[Fraction] = ()) -> Beliefs:
            if not any(slack) and even.survives(play):
                return play.even_beliefs()
            if set(play.policy) <= {ZERO, ONE}:
                # Strict preferences survive small trembles of either kind.
                return supporting_beliefs(play, strict=True)
            if beliefs := perfect_beliefs(play, slack):
                return beliefs
            raise Undecided

        if self.is_small and self.list_pure(support):
            self.gaps.append(
                "Every pure equilibrium is listed in which each choice is strictly best, or is "
                "best when all trembles are equally likely."
            )
        elif self.is_small and self.can_pivot:
            self.offer(self._perfect_policies, support, new_outcomes=True)
        if self.can_pivot and self.layout.size <= limits.MAX_RESTARTED_MOVES:
            for start in self.starts:
                self._pivot(start, own_trembles=own_trembles)
        is_quick = self.is_small and self.layout.size <= limits.MAX_RESTARTED_MOVES
        if is_quick and (len(self.tree.players) > 2 or self._has_few_plans):
            self._try_candidates(support)
        if not self.found:
            self._find_one(own_trembles=own_trembles)
        self.gaps.append("Other patterns of trembles may lead to other equilibria.")

    def _find_one(self, *, own_trembles: bool) -> None:
        """One always exists. Best replies may come to rest in it, and otherwise it is traced."""
        even = EvenTrembles(self.layout, own_trembles=own_trembles)
        if (play := even.by_best_replies()) and self.add(play, play.even_beliefs(), "best-replies"):
            return
        if self.layout.size > limits.MAX_TRACED_MOVES:
            self.gaps.append(
                "An equilibrium exists, but the search for it takes trees of at most "
                f"{limits.MAX_TRACED_MOVES} moves, and this one has {self.layout.size:,}."
            )
            return
        for limit in traced_limits(self.layout, own_trembles=own_trembles):
            play, beliefs, is_simple = rounded_limit(self.layout, limit)
            for exact in (True, False) if is_simple else (False,):
                proof = perfect_beliefs(play, self.slack(play, exact))
                if exact and even.survives(play):
                    proof = play.even_beliefs()
                if self.add(play, proof or beliefs, "tracing", exact=exact, proved=bool(proof)):
                    return
        self.gaps.append("An equilibrium exists, but the numerical search for it failed.")

    def _try_candidates(self, support: Support) -> None:
        if len(self.found) >= limits.MAX_CANDIDATES or (
            self.found and self.layout.size > limits.MAX_RESTARTED_MOVES
        ):
            return
        self.offer(candidates(self.tree, self._perfect_policies), support)

    def _pivot(self, start: list[int] | None = None, *, own_trembles: bool) -> None:
        current_budget().report("Following trembles")
        defaults = start or likely_moves(self.layout)
        trembling = by_pivoting(self.layout, defaults, own_trembles=own_trembles)
        policy, beliefs = limit_of(self.layout, trembling)
        self.add(Play(self.layout, policy), beliefs, "lemke")

    def _is_forced(self) -> bool:
        with suppress(Undecided):
            return self.search().is_forced()
        return False

    @cached_property
    def _subgame_perfect(self) -> Solution[Coverage]:
        found = subgame_perfect(self.tree, tolerance=self.tolerance)
        if found.stopped:
            raise Stopped(found.stopped)
        return found

    @property
    def _has_few_plans(self) -> bool:
        return sum(reduced_shape(self.tree)) <= limits.MAX_REDUCED_STRATEGIES

    @property
    def _perfect_policies(self) -> list[Policy]:
        return [each.policy for each in self._subgame_perfect.equilibria]

    def _sift_subgame_perfect(self) -> bool:
        """If subgame-perfect equilibria are finitely many, test each; say if that settles it."""
        perfect = self._subgame_perfect
        with suppress(Undecided):
            if perfect.complete and perfect.segments == ():
                settled = True
                for policy in self._perfect_policies:
                    play, exact = exact_play(self.layout, policy), policy.dtype == object
                    try:
                        beliefs = supporting_beliefs(play, slack=self.slack(play, exact))
                    except Unsupported:
                        settled &= exact
                    else:
                        settled &= self.add(play, beliefs, "subgames", exact=exact)
                return settled and not merges(Stages(self.tree), self._perfect_policies)
        return False

    def _cover_outcomes(self) -> None:
        if not self._has_few_plans:
            self.gaps.append("The tree is too large to try the outcome of each Nash equilibrium.")
            return
        current_budget().report("Supporting Nash outcomes")
        form = reduced_normal_form(self.tree)
        profiles = list(Enumeration(form.game).profiles())
        extreme = [
            Play(self.layout, form.policy(profile).tolist()) for profile in watched(profiles)
        ]
        covered, effort = set(map(outcome_of, self.plays)), Effort()
        refuted: list[Play] = []
        undecided: list[Play] = []
        for outcome, play in {outcome_of(play): play for play in extreme}.items():
            if outcome not in covered:
                try:
                    if answer := sequential_with_outcome(play, self.plays + extreme, effort):
                        self.add(*answer, "nash-outcomes")
                    else:
                        refuted.append(play)
                except Undecided:
                    undecided.append(play)
        self.unsupported = refuted + undecided
        # If no strategy is in two extreme equilibria there are no others, and if every set is
        # reached then Nash and sequential equilibria are the same.
        isolated = all(len(set(own)) == len(profiles) for own in zip(*profiles, strict=True))
        reached = all(len(play.bayes) == len(self.layout.owners) for play in extreme)
        self.complete = (isolated and reached and not undecided) or self._sift_subgame_perfect()
        doubtful = outcomes_text([play.payoffs for play in undecided])
        self.gaps.append(
            "The list has every outcome that an extreme Nash equilibrium shares with a sequential "
            "one"
            + (f", except perhaps {doubtful}." if undecided else ".")
            + " Mixed ones may be missing."
        )
        self.refuted = refuted
