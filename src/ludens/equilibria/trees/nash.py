"""Nash and subgame-perfect equilibria of a tree: what is tried at which size, and the checks.

A small tree gets every extreme equilibrium. With three players or more the list is complete only if
each is proved to be isolated, which is rare once an information set is off the path.

Where the equilibria are too many, there is one for each outcome of a pure equilibrium. The
subgame-perfect ones come first, and among them the symmetric ones and those that pay everyone the
same. Any list of more than six also begins with one for each outcome. At most three mixed
equilibria are added: one in which the players act alike, if every round of simultaneous moves is
symmetric; the logit limit, if three or more players have hidden moves; and one that stands in if a
subgame has no pure equilibrium.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np

from ludens.equilibria.listing import by_outcome
from ludens.equilibria.records import ONE_ONLY, are_allowed
from ludens.equilibria.tree_records import (
    PERFECT,
    Coverage,
    TreeEquilibrium,
    checked,
    is_equilibrium,
)
from ludens.equilibria.trees.backward_induction import backward_induction
from ludens.equilibria.trees.cells import Play, TooMany
from ludens.equilibria.trees.enumeration import (
    Found,
    SymmetricPlay,
    extreme_equilibria,
    plays_alike,
)
from ludens.equilibria.trees.one_equilibrium import (
    ONE_EQUILIBRIUM,
    NotFound,
    any_equilibrium,
    default_method,
)
from ludens.equilibria.trees.pure_outcomes import Outcomes, fairest
from ludens.equilibria.trees.subgame_perfection import (
    Listing,
    avoided_moves,
    exit_odds,
    merges,
    settle,
    tidied,
)
from ludens.equilibria.trees.subgames import Stage, Stages, subgame_roots
from ludens.equilibria.trees.threats import empty_threats
from ludens.games.numbers import Number
from ludens.games.trees import Tree
from ludens.games.trees.policies import (
    Policy,
    as_policy,
    assess_policy,
    expected_payoffs,
    pure_policy,
)
from ludens.games.trees.sequences import require_recall
from ludens.results import Solution
from ludens.results.values import number_text
from ludens.runtime.budget import Stopped, current_budget, half_the_time
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.trees import (
    MAX_EQUILIBRIA,
    MAX_LISTED_NODES,
    MAX_NASH_OUTCOME_NODES,
    MAX_OUTCOME_NODES,
    MAX_PERFECT_OUTCOME_NODES,
    MAX_SPLIT_NODES,
)
from ludens.runtime.names import choose

METHODS = ("auto", "enumeration", "pure", "backward-induction", *ONE_EQUILIBRIUM)

# A solver that was stopped hands back what it has. This many are still checked and listed.
_LAST_CHECKED_NODES = 5_000
# A list that is longer than this begins with one equilibrium for each outcome.
_SHORT_LIST = 6
# Of outcomes that cannot all be listed, this many are given.
_SAMPLE = 20
# Nodes times outcomes in a list whose checks are in fractions, and whose threats are named.
_EXPLAINED_NODES = 30_000


class _Job:
    """One run, which fills `listed` with checked equilibria."""

    def __init__(self, tree: Tree, concept: str, tolerance: float | None) -> None:
        require_recall(tree)
        self.tree, self.concept, self.tolerance = tree, concept, tolerance
        self.listed: list[TreeEquilibrium] = []
        self.method, self.claim = "auto", Found()
        self.missed: list[float] = []
        self.small = len(tree) <= MAX_LISTED_NODES
        self.is_ranked = self.is_untied = False

    @cached_property
    def stages(self) -> Stages:
        return Stages(self.tree)

    @cached_property
    def has_subgames(self) -> bool:
        return bool((subgame_roots(self.tree) & (self.tree.sets >= 0))[1:].any())

    @property
    def _has_pure(self) -> bool:
        return any(each.pure for each in self.listed)

    @property
    def _has_perfect(self) -> bool:
        return any(PERFECT in each.tags for each in self.listed)

    def nash(self, method: str) -> None:
        self.method, self.claim = method, Found(gap=ONE_ONLY)
        if method == "backward-induction":
            self._induction()
        elif method in ONE_EQUILIBRIUM:
            self._add(ONE_EQUILIBRIUM[method](self.tree, self.tolerance))
        elif method != "auto":
            self._add_all(extreme_equilibria(self.tree, self.tolerance, method))
        else:
            found = self._briefly(lambda: extreme_equilibria(self.tree, self.tolerance))
            if found.is_cut:
                firsts = {expected_payoffs(self.tree, each): each for each in found.policies[::-1]}
                found = Found(list(firsts.values()))
            if found.policies:
                self.method = "enumeration"
                self._add_all(found)
            if not self.claim.complete:
                self._cover(self.small, found.gap)

    def subgame_perfect(self) -> None:
        if self.tree.has_perfect_information:
            self._induction()
        if self.is_untied:
            self.claim = Found(complete=True, segments=())
            return
        found = self._briefly(lambda: Listing(self.stages, self.tolerance).run())
        if found.policies:
            self.listed = []
            self.method = "backward-induction" if self.tree.has_perfect_information else "subgames"
            self._add_all(found, perfect=True)
        if not self.claim.complete:
            self._cover(len(self.tree) <= MAX_OUTCOME_NODES, found.gap)

    def _cover(self, is_affordable: bool, gap: str) -> None:
        """Add an equilibrium for each outcome that an incomplete list lacks, and at least one."""
        tree, budget, proved = self.tree, current_budget(), False
        self.is_ranked = not (self.listed and gap)
        pays_alike = len(tree.players) == 1 or (len(tree.players) == 2 and tree.is_constant_sum)
        # Induction costs little, and under a time limit one equilibrium comes before the list.
        has_tried = tree.has_perfect_information or isfinite(budget.remaining)
        if has_tried and not self._has_perfect:
            self._one()
        if is_affordable and not (pays_alike and len(tree) > MAX_SPLIT_NODES):
            try:
                with suppress(TooMany, NotFound), half_the_time():
                    whole = self._outcomes(perfect=True)
                    proved = whole if self.concept == PERFECT else self._outcomes(perfect=False)
            except Stopped as stop:
                self.claim.stopped = str(stop)
            with suppress(Stopped, NotFound), half_the_time():
                self._symmetric()
            # The logit limit is often the telling one, as where jurors vote on their signals.
            is_for_logit = not tree.has_perfect_information and default_method(tree) == "logit"
            if self.is_ranked and is_for_logit and self._has_pure:
                with suppress(Stopped, NotFound, InputError), half_the_time():
                    self._one()
            budget.check()
        if not (self._has_perfect or has_tried):
            self._one()
        if self.is_ranked:
            gap = self._shortfall(proved, pays_alike)
        self.claim = replace(self.claim, gap=gap, every_pure_outcome=proved)

    def _shortfall(self, proved: bool, pays_alike: bool) -> str:
        """What a list with one equilibrium for each outcome leaves out."""
        if pays_alike:
            gap = "Every equilibrium pays the same, so one equilibrium stands for them all."
        elif proved and self._has_pure:
            gap = (
                "Outcomes are told apart by their payoffs. Other equilibria may have these "
                "outcomes too, and mixed ones may have others."
            )
        elif proved:
            gap = "Mixed equilibria were not searched in full."
        else:
            given = "outcomes may be missing" if self.listed[1:] else "one equilibrium is given"
            gap = f"The equilibria are too many, or the tree too large, to list, so {given}."
        if self.concept == PERFECT:
            return gap
        if not self.small and self.tree.has_perfect_information and not self.is_untied:
            return f"{gap} The concept 'subgame-perfect' looks for other outcomes."
        return f"{gap} The method 'enumeration' looks for them all."

    def _outcomes(self, *, perfect: bool) -> bool:
        """Add the pure outcomes that are new, and say whether it is proved that none is missing."""
        tree = self.tree
        current_budget().report("Listing outcomes")
        outcomes = Outcomes(self.stages, self._stage_play if perfect else None)
        known = {e.payoffs for e in self.listed if e.pure and (PERFECT in e.tags or not perfect)}
        room = MAX_PERFECT_OUTCOME_NODES if self.concept == PERFECT else MAX_NASH_OUTCOME_NODES
        most = min(MAX_EQUILIBRIA, room // len(tree))
        if len(outcomes) > most or not outcomes.proved:
            most = min(most, _SAMPLE)
        for count, (values, policy) in enumerate(outcomes.equilibria(most), 1):
            payoffs = tuple(Fraction(own, tree.denominator) for own in values)
            if payoffs in known:
                continue
            if count * len(tree) > _EXPLAINED_NODES and set(map(type, policy)) == {Fraction}:
                self._add_exact(policy, payoffs, perfect=perfect)
            else:
                self._add(as_policy(tree, policy), perfect=perfect, is_final=True, if_new=True)
        if self.method == "auto":
            self.method = "subgames"
        return outcomes.proved

    def _stage_play(self, stage: Stage, game: Tree) -> tuple[Policy, Play]:
        unit = self.tree.denominator
        policy, method = any_equilibrium(game, self.tolerance and self.tolerance * unit)
        if self.method == "auto":
            self.method = method
        return (policy := tidied(game, policy)), exit_odds(game, policy)

    def _symmetric(self) -> None:
        """Add the equilibrium in which the movers of each stage play alike, if there is one."""
        if self.small and self.has_subgames and not self.tree.has_perfect_information:
            settled = settle(self.stages, self.tolerance, solver=SymmetricPlay())
            self._add(settled.policy, perfect=True, if_new=True)

    def _briefly(self, search: Callable[[], Found]) -> Found:
        """Half of a time limit is kept for checking, and for a method that is sure to finish."""
        budget = current_budget()
        budget.report("Listing equilibria")
        with suppress(TooMany, Stopped, NotFound), half_the_time():
            return search() if self.small else Found()
        budget.check()
        return Found()

    def _one(self) -> None:
        """One equilibrium by the quickest way, which is by subgames unless the tree is large."""
        tree = self.tree
        if tree.has_perfect_information:
            self._induction()
            return
        in_one_piece = default_method(tree) not in ("lemke", "logit")
        in_one_piece &= len(tree) > MAX_SPLIT_NODES and self.concept != PERFECT
        if self.has_subgames and not in_one_piece:
            settled = settle(self.stages, self.tolerance)
            policy, method, perfect = settled.policy, settled.method, True
        else:
            (policy, method), perfect = any_equilibrium(tree, self.tolerance), False
        self.method = self.method if self.listed else method
        self._add(policy, perfect=perfect, if_new=True)

    def _induction(self) -> None:
        tree = self.tree
        self.method = self.method if self.listed else "backward-induction"

        def add() -> None:
            found = backward_induction(tree)
            self.is_untied = not found.tied
            if self.small:
                self.listed.append(checked(tree, pure_policy(tree, found.moves), tags=[PERFECT]))
            else:
                floats = np.zeros(tree.policy_size)
                floats[found.moves] = 1
                self._add_exact(pure_policy(tree, found.moves), found.payoffs, floats=floats)

        return add() if self.small else interruptibly(add)

    def _add_exact(
        self,
        policy: Policy,
        payoffs: tuple[Number, ...],
        *,
        perfect: bool = True,
        floats: Policy | None = None,
    ) -> None:
        """A check in fractions would take many times as long as the answer, so floats make it."""
        if not is_equilibrium(self.tree, policy.astype(float) if floats is None else floats, None):
            raise NotFound("An equilibrium that was built from the subgames failed its check.")
        tags = (PERFECT,) * perfect
        self.listed.append(TreeEquilibrium(self.tree, policy, payoffs, Fraction(0), tags=tags))

    def _add_all(self, found: Found, *, perfect: bool = False) -> None:
        for count, policy in enumerate(found.policies):
            if count * len(self.tree) > _LAST_CHECKED_NODES:
                current_budget().check()
            self._add(policy, perfect=perfect)
        self.claim = found

    def _add(
        self, policy: Policy, *, perfect: bool = False, is_final: bool = False, if_new: bool = False
    ) -> None:
        """Check a policy and list it.

        Args:
            is_final: It is known that no other play off its path makes it subgame perfect.
            if_new: Leave it out if an equilibrium that is as simple and as refined pays the same.
        """
        tree, lapses = self.tree, list[tuple[Stage, Tree]]()
        # With nothing hidden, the empty threats can be named without going through the stages.
        is_known = perfect or (is_final and tree.has_perfect_information)
        if not is_known and self.small and self.has_subgames and not current_budget().stopped:
            try:
                policy, lapses = self._completed(policy, is_final)
            except Stopped:
                # It is an equilibrium as it stands, and may be the only one found.
                if is_equilibrium(tree, policy, self.tolerance):
                    self.listed.append(checked(tree, policy))
                raise
            perfect = not lapses
        elif not perfect:
            perfect = not self.has_subgames
            policy = tidied(tree, policy) if policy.dtype == object else policy
        worth = assess_policy(tree, policy)
        exact = not isinstance(worth.regret, float)
        if worth.regret if exact else not are_allowed(worth.gains, tree, policy, self.tolerance):
            self.missed.append(float(worth.regret))
            return
        found = TreeEquilibrium(
            tree, policy, worth.payoffs, worth.regret, tags=(PERFECT,) * perfect
        )
        if if_new and any(_stands_for(each, found) for each in self.listed):
            return
        if self.small and (exact or lapses) and not (perfect and tree.has_perfect_information):
            found = replace(found, threats=empty_threats(tree, policy, lapses, self.tolerance))
        self.listed.append(found)

    def _completed(self, policy: Policy, is_final: bool) -> tuple[Policy, list[tuple[Stage, Tree]]]:
        """The same plans, subgame perfect if they can be, and the stages where they are not."""
        settled = settle(self.stages, self.tolerance, policy)
        is_open = settled.lapses and policy.dtype == object and not is_final
        if is_open and avoided_moves(self.tree, policy).any():
            # Another way of breaking a tie, or another equilibrium of a subgame, may support it.
            with suppress(TooMany):
                for each in Listing(self.stages, self.tolerance, policy).run().policies:
                    return each, []
        return settled.policy, settled.lapses

    def run(self, work: Callable[[], None]) -> Solution[Coverage]:
        try:
            work()
        except Stopped as stop:
            self.claim = Found(stopped=str(stop))
        except NotFound as failure:
            self.claim = Found(gap=str(failure))
        claim = self.claim
        if self.missed:
            regret = number_text(min(self.missed))
            gap = f"A profile with regret {regret} missed the tolerance and is left out."
            claim = replace(claim, complete=False, segments=None, gap=gap, every_pure_outcome=False)
        order = self._order()
        places = {old: new for new, old in enumerate(order)}
        return Solution(
            game=self.tree,
            concept=self.concept,
            equilibria=tuple(self.listed[k] for k in order),
            complete=claim.complete,
            method=self.method,
            gap=claim.gap,
            stopped=claim.stopped,
            details=Coverage(
                segments=claim.segments
                and tuple(
                    sorted(tuple(sorted(places[k] for k in each)) for each in claim.segments)
                ),
                merges=claim.complete and self._merges(),
                every_pure_outcome=claim.complete or claim.every_pure_outcome,
                has_one_perfect=self.is_untied,
            ),
        )

    def _order(self) -> list[int]:
        """Pure ones first; but a long or partial list begins with one for each outcome."""
        listed = self.listed
        order = sorted(range(len(listed)), key=lambda k: bool(listed[1:]) and not listed[k].pure)
        if len(order) <= (1 if self.is_ranked else _SHORT_LIST):
            return order
        return by_outcome(order, lambda k: listed[k].payoffs, rank=lambda k: _rank(listed[k]))[0]

    def _merges(self) -> bool:
        """Whether a listed equilibrium stands for others that differ where nothing matters."""
        tree, policies = self.tree, [each.policy for each in self.listed]
        if self.concept != PERFECT:
            return any(avoided_moves(tree, policy).any() for policy in policies)
        return not tree.has_perfect_information and merges(self.stages, policies)


def _rank(found: TreeEquilibrium) -> tuple[Any, ...]:
    """A key that puts subgame perfection first, and then symmetric play and equal payoffs."""
    is_unequal, *rest = fairest(found.payoffs)
    is_symmetric = not is_unequal and plays_alike(found.game, found.policy)
    return PERFECT not in found.tags, not is_symmetric, is_unequal, rest


def _stands_for(listed: TreeEquilibrium, new: TreeEquilibrium) -> bool:
    if listed.pure < new.pure or not set(new.tags) <= set(listed.tags):
        return False
    if listed.exact and new.exact:
        return listed.payoffs == new.payoffs
    gaps = [abs(float(a - b)) for a, b in zip(listed.payoffs, new.payoffs, strict=True)]
    return are_allowed(gaps, new.game, new.policy, None)


def nash(tree: Tree, *, method: str = "auto", tolerance: float | None = None) -> Solution[Coverage]:
    """Every extreme Nash equilibrium of a small tree, or one for each outcome of a larger."""
    method, job = choose("method", method, METHODS), _Job(tree, "nash", tolerance)
    return job.run(lambda: job.nash(method))


def subgame_perfect(tree: Tree, *, tolerance: float | None = None) -> Solution[Coverage]:
    """Every extreme subgame-perfect equilibrium, or one for each outcome if they are too many."""
    job = _Job(tree, PERFECT, tolerance)
    return job.run(job.subgame_perfect)
