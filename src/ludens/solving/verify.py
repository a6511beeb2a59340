"""`verify`: whether a given profile is an equilibrium, and of which kinds."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import Any, Unpack

import numpy as np

from ludens.equilibria.beliefs.notation import Given, given_profile, read_beliefs
from ludens.equilibria.beliefs.play import ONE, ZERO, Beliefs, Layout, Play, check_tree
from ludens.equilibria.beliefs.verdict import (
    ActionValues,
    Failure,
    Judge,
    Verdict,
    blank_findings,
    values_at_sets,
)
from ludens.equilibria.records import DEFAULT_RELATIVE_TOLERANCE, allowed_gains
from ludens.games import NormalForm
from ludens.games.continuous import ContinuousGame
from ludens.games.numbers import exact
from ludens.games.profiles import Assessment, action_values, assess
from ludens.games.trees import Tree
from ludens.games.trees.notation import per_player, placed, positions
from ludens.games.trees.policies import policy_from
from ludens.kinds import as_form, kind_of
from ludens.library import load
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.options import real_number
from ludens.verbs import args, verb

_ROUNDING = exact(DEFAULT_RELATIVE_TOLERANCE)
# A decimal with more places than this was computed in floating point, not typed.
_MAX_PLACES_TYPED = 9


@verb("games")
def verify(
    game: args.Game,
    strategies: args.Texts,
    *,
    beliefs: args.Beliefs = None,
    equilibrium: int | None = None,
    tolerance: float | None = None,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Verdict:
    """Test whether given strategies are a Nash, subgame-perfect or sequential equilibrium.

    A table gets only the first test, and real choices made in order get the first two. Each failure
    says who would deviate, and for what gain.

    Args:
        strategies: One for each player, such as `Fight`, '1/3 Fight, 2/3 Share', '(1/3, 2/3)',
            'Beer / Quiche' or 'Strong: Beer; Weak: Quiche'. Or one .json or .toml file, which may
            be what `solve --json` printed. In Python, also a solution or one of its equilibria.
        beliefs: Beliefs in a tree, such as 'Quiche: 1/4 Strong, 3/4 Weak', once for all players or
            once for each. By default it searches for beliefs that support the strategies.
        equilibrium: Which of a solution's equilibria to test; by default the first, 1.
        tolerance: Ignore gains up to this size. By default every gain counts, unless it comes from
            rounding.

    Returns:
        A `Verdict`, with the result of each test in `tests` and the reasons in `failures`.

    Example:
        $ ludens verify chicken Swerve Straight

        >>> verify("stag-hunt", ["Stag", "Hare"]).summary()
        'This is not a Nash equilibrium.'

    References:
        Selten (1965); Kreps and Wilson (1982).
    """
    if tolerance is not None:
        real_number("The tolerance", tolerance, 0)
    loaded = load(game, kind=kind)
    own = kind_of(type(loaded))
    if not (assessor := own.assess if own else None):
        loaded = as_form(loaded, NormalForm, Tree)
    given = given_profile(strategies, equilibrium)
    if beliefs is not None:
        given = replace(given, beliefs=beliefs)
    rounded = tolerance is None and _is_rounded(given.strategies)
    allowed = None if rounded else tolerance or 0
    with limited(time_limit):
        if given.beliefs is not None and not isinstance(loaded, Tree):
            name = own.name if own and assessor else "a table"
            raise InputError(f"Beliefs belong to a tree, and this game is {name}.")
        if assessor:
            verdict = _of_own_kind(loaded, assessor, given, tolerance, rounded)
        elif isinstance(loaded, Tree):
            verdict = _of_tree(loaded, given, allowed)
        else:
            verdict = _of_table(loaded, given, allowed)
    return replace(
        verdict,
        first_of=given.first_of,
        stated_regret=given.regret,
        rounded=rounded,
        settings={"tolerance": tolerance, "equilibrium": equilibrium, "time_limit": time_limit},
    )


def _is_rounded(given: Any) -> bool:
    level = [given]
    for _ in range(5):
        if any(isinstance(p, float) and round(p, _MAX_PLACES_TYPED) != p for p in level):
            return True
        inner = (own.values() if isinstance(own, dict) else own for own in level)
        level = [*chain.from_iterable(own for own in inner if _holds_entries(own))]
    return False


def _holds_entries(value: Any) -> bool:
    return np.iterable(value) and not isinstance(value, str)


def _slack(game: NormalForm | Tree, play: Any, tolerance: float | None) -> list[Fraction]:
    return list(map(exact, allowed_gains(game, tolerance, play=play)))


def _of_own_kind(
    game: Any,
    assessor: Callable[[Any, Any], Assessment],
    given: Given,
    tolerance: float | None,
    rounded: bool,
) -> Verdict:
    """The test of Nash equilibrium, for a kind that has its own way to find best replies."""
    verdict = Verdict(
        game=game,
        profile=given.strategies,
        payoffs=(),
        regret=None,
        tests={"nash": None},
        failures=(),
    )
    try:
        worth = assessor(game, given.strategies)
        if isinstance(game, ContinuousGame):
            from ludens.equilibria.steps.calculus import every_choice

            verdict = replace(verdict, earnings=every_choice(game, given.strategies))
    except Stopped as stop:
        return replace(verdict, stopped=str(stop))
    slack = [exact(tolerance or 0)] * len(game.players)
    if rounded or (tolerance is None and isinstance(worth.regret, float)):
        slack = [_ROUNDING * own for own in worth.stakes(game)]
    failures = tuple(
        Failure("nash", name, gain=gain)
        for name, gain, most in zip(game.players, worth.gains, slack, strict=True)
        if gain > most
    )
    tests = {"nash": not failures}
    verdict = replace(
        verdict, payoffs=worth.payoffs, regret=worth.regret, tests=tests, failures=failures
    )
    return _in_subgames(verdict, max(slack)) if isinstance(game, ContinuousGame) else verdict


def _in_subgames(verdict: Verdict, slack: Fraction) -> Verdict:
    from ludens.equilibria.continuous.perfection import perfection

    try:
        found = perfection(verdict.game, verdict.profile, slack, is_nash=not verdict.failures)
    except Stopped as stop:
        return replace(verdict, tests={**verdict.tests, "subgame_perfect": None}, stopped=str(stop))
    return replace(
        verdict,
        tests={**verdict.tests, **found.tests},
        failures=verdict.failures + found.failures,
        fixed_replies=found.fixed_replies,
    )


def _of_table(game: NormalForm, given: Given, tolerance: float | None) -> Verdict:
    entries = per_player(game.players, given.strategies)
    profile = tuple(
        placed(quoted(name), "action", positions(actions), len(actions), play)
        for name, actions, play in zip(game.players, game.actions, entries, strict=True)
    )
    worth, slack, failures = assess(game, profile), _slack(game, profile, tolerance), []
    gains = [Fraction(gain) for gain in worth.gains]
    earnings = []
    for player, (name, gain) in enumerate(zip(game.players, gains, strict=True)):
        values = action_values(game, profile, player)
        earnings.append(ActionValues(name, "", game.actions[player], profile[player], values))
        if gain > slack[player]:
            action = game.actions[player][values.index(max(values))]
            failures.append(Failure("nash", name, action=action, gain=gain))
    return Verdict(
        game=game,
        profile=profile,
        payoffs=tuple(Fraction(payoff) for payoff in worth.payoffs),
        regret=max(gains),
        tests={"nash": not failures},
        failures=tuple(failures),
        earnings=earnings,
    )


def _of_tree(tree: Tree, given: Given, tolerance: float | None) -> Verdict:
    check_tree(tree)
    layout, policy = Layout(tree), policy_from(tree, given.strategies)
    findings, stopped, regret = blank_findings(None), None, None
    payoffs: tuple[Fraction, ...] = ()
    earnings: list[ActionValues] = []
    slack, rounding = _slack(tree, policy, tolerance), ZERO
    try:
        play = Play(layout, policy.tolist())
        if given.beliefs is not None:
            beliefs = read_beliefs(play, given.beliefs)
            if any(slack) or _is_rounded(given.beliefs):
                beliefs, rounding = _unrounded(play, beliefs), _ROUNDING
            findings = blank_findings(beliefs)
        payoffs = play.payoffs
        regret = max(play.better_plan(player, {0: ONE}).gain for player in range(len(slack)))
        Judge(play, findings, slack, rounding).run()
        earnings += values_at_sets(play, findings.beliefs)
    except Stopped as stop:
        stopped = str(stop)
    held = None if findings.beliefs is None else np.array(layout.per_node(findings.beliefs))
    return Verdict(
        game=tree,
        profile=policy,
        payoffs=payoffs,
        regret=regret,
        tests=findings.tests,
        failures=tuple(findings.failures),
        beliefs=held,
        earnings=earnings,
        beliefs_given=given.beliefs is not None,
        doubt=findings.doubt,
        stopped=stopped,
    )


def _unrounded(play: Play, beliefs: Beliefs) -> Beliefs:
    """The beliefs, with those that miss Bayes's rule only by rounding set right."""
    return beliefs | {
        own: right
        for own, right in play.bayes.items()
        if all(
            abs(beliefs[own].get(node, ZERO) - right.get(node, ZERO)) <= _ROUNDING
            for node in play.layout.members[own]
        )
    }
