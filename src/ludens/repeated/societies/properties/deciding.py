"""`properties`: searching all small societies for a breach of each property."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

from ludens.catalog.rules import RULES
from ludens.repeated.conditions import Conditions
from ludens.repeated.societies.naming import follower_of, known_rules, strategies_of
from ludens.repeated.societies.properties.bounds import Bound, Follower, bound_for
from ludens.repeated.societies.properties.definitions import OWN_KIND, PROPERTIES, Property
from ludens.repeated.societies.properties.replay import History
from ludens.repeated.societies.properties.verdicts import Character, Properties, Verdict
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits import societies as limits
from ludens.runtime.options import whole_number
from ludens.strategies import Strategy
from ludens.verbs import args, verb

_SENSES = [own.partners for own in PROPERTIES.values() if own.partners not in (None, OWN_KIND)]


@verb("population")
def properties(
    rule: args.Names,
    *,
    against: args.Names = None,
    players: int | None = None,
    define: args.Rules = None,
    strategies: args.StrategyFile = None,
    rounds: int | None = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Properties:
    """Decide whether rules are nice, retaliatory, forgiving and loyal, with counterexamples.

    Args:
        rule: Names such as `police`, formulas in quotes, files, or `all`. In Python, also a `Rule`
            or a machine.
        against: A rule to test the meta properties against; by default all the shipped ones.
        players: The largest society to search; by default it is chosen from the rule.
        rounds: The longest history to search; by default it is chosen from the rule.

    Example:
        $ ludens properties police

        >>> police = properties("police")["police"]
        >>> police.holds["loyal"], police.holds["individually nice"], police.bound
        (True, False, Bound(players=6, rounds=10))
    """
    if players is not None:
        players = whole_number("The number of players", players, 2, limits.MAX_CHECKED_PLAYERS)
    if rounds is not None:
        rounds = whole_number("The number of rounds", rounds, 1, limits.MAX_CHECKED_ROUNDS)
    known = known_rules(define, strategies)
    subjects = strategies_of(rule, known)
    others = [own.build({}) for own in RULES] if against is None else strategies_of(against, known)
    for what, given in (("to check", subjects), ("for the meta properties", others)):
        if not 0 < len(given) <= limits.MAX_CHECKED_RULES:
            raise InputError(f"Give from 1 to {limits.MAX_CHECKED_RULES} rules {what}.")
    found = {own.name: Character.of(own) for own in subjects}
    stopped = None
    with limited(time_limit):
        try:
            interruptibly(partial(_decide, found, subjects, others, players, rounds))
        except Stopped as stop:
            stopped = str(stop)
    return Properties(
        rules=dict(found),
        against=[own.name for own in others],
        settings={"players": players, "rounds": rounds, "time_limit": time_limit},
        stopped=stopped,
    )


def _decide(
    found: dict[str, Character],
    subjects: Sequence[Strategy],
    others: Sequence[Strategy],
    players: int | None,
    rounds: int | None,
) -> None:
    """Enter each verdict in `found` as it is reached."""
    seat = replace(Conditions.of().seat(0), rounds=None, trembles=False)
    rules, candidates = ([follower_of(own, seat) for own in given] for given in (subjects, others))
    for follower in (*rules, *candidates):
        bound_for(follower, [], players, rounds)  # Refuses what is too costly, before any work.
    nice: dict[str | None, list[Follower]] = {sense: [] for sense in _SENSES}
    for other in candidates:
        inquiry = _Inquiry([other], bound_for(other, [], players, rounds))
        for sense, members in nice.items():
            members += [other] * (inquiry.breach(PROPERTIES[str(sense)]) is None)
    partners = [member for members in nice.values() for member in members]
    bounds = [bound_for(rule, partners, players, rounds) for rule in rules]
    for number, (name, rule, bound) in enumerate(zip(list(found), rules, bounds, strict=True), 1):
        current_budget().report(f"Checking rule {number} of {len(rules)}")
        alone = _Inquiry([rule], bound)
        for own in PROPERTIES.values():
            if own.partners in nice:
                verdict = _meta(own, rule, nice[own.partners], bound)
            else:
                breach = (_Inquiry([rule, rule], bound) if own.partners else alone).breach(own)
                verdict = Verdict(breach is None, breach)
            verdicts = {**found[name].verdicts, own.name: verdict}
            found[name] = replace(found[name], bound=bound, verdicts=verdicts)


def _meta(own: Property, rule: Follower, partners: Sequence[Follower], bound: Bound) -> Verdict:
    breaches = {other.name: _Inquiry([rule, other], bound).breach(own) for other in partners}
    attacks = {name: breach for name, breach in breaches.items() if breach}
    first = min(attacks, key=lambda n: (attacks[n].rounds, attacks[n].players), default=None)
    spares = tuple(name for name in breaches if name not in attacks)
    return Verdict(not attacks, attacks.get(first or ""), first, spares, tuple(attacks))


class _Inquiry:
    """Questions about the societies whose first players follow `followers`."""

    def __init__(self, followers: Sequence[Follower], bound: Bound) -> None:
        from ludens.repeated.societies.properties.histories import Histories

        self._followers, self._rounds = followers, bound.rounds
        self._histories = Histories(followers, bound.players)

    def breach(self, own: Property) -> History | None:
        history = self._histories.shortest(own.sentence, self._rounds)
        if history and not history.shows(own.sentence, self._followers):
            raise AssertionError(f"A counterexample to '{own.name}' does not replay: {history}")
        return history
