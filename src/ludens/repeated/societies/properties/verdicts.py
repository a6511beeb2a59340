"""`properties`: searching all small societies for a breach of each property.

An event is a sentence of the rule language. It is read just after the round in question, `last`,
with `me` following the rule.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Unpack

from ludens.catalog.rules import RULES
from ludens.repeated.conditions import Conditions
from ludens.repeated.societies.followers import follower_of, known_rules, strategies_of
from ludens.repeated.societies.properties.counterexamples import (
    Bound,
    Counterexample,
    Follower,
    bound_for,
)
from ludens.results import Result
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits import societies as limits
from ludens.runtime.options import whole_number
from ludens.strategies import Strategy
from ludens.strategies.rules import Rule
from ludens.verbs import args, verb

OWN_KIND = "its own kind"


@dataclass(frozen=True)
class Property:
    """A property holds if `event` never happens.

    Attributes:
        partners: Whom `you` follows: `OWN_KIND`, each rule with the named property, or no rule.
    """

    name: str
    event: str
    partners: str | None = None

    @cached_property
    def sentence(self) -> Rule:
        return Rule(self.event)


_DEFECTS = "D(me, you, last)"
PROPERTIES = {
    own.name: own
    for own in (
        Property("individually nice", f"{_DEFECTS} and not exists t: D(you, me, before(t))"),
        Property("communally nice", f"{_DEFECTS} and not exists t: exists j: D(you, j, before(t))"),
        Property("meta-individually nice", _DEFECTS, "individually nice"),
        Property("meta-communally nice", _DEFECTS, "communally nice"),
        Property("individually retaliatory", f"not {_DEFECTS} and D(you, me, before(last))"),
        Property("communally retaliatory", f"not {_DEFECTS} and exists j: D(you, j, before(last))"),
        Property(
            "individually forgiving",
            f"{_DEFECTS} and not D(you, me, before(last)) and exists t: D(you, me, before(t))",
        ),
        Property(
            "communally forgiving",
            f"{_DEFECTS} and (not exists j: D(you, j, before(last))) "
            "and exists t: exists j: D(you, j, before(t))",
        ),
        Property("loyal", _DEFECTS, OWN_KIND),
    )
}


@dataclass(frozen=True)
class Verdict:
    """One property of one rule.

    Attributes:
        holds: True within the bound, False for certain, or None if the work was stopped.
        partner: For a meta property, the rule that `you` follows in the counterexample.
        spares, attacks: For a meta property, the nice rules that it never defects on, and the rest.
    """

    holds: bool | None = None
    counterexample: Counterexample | None = None
    partner: str | None = None
    spares: tuple[str, ...] = ()
    attacks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Character:
    """One rule's verdicts. `text` is its formula, or None for a machine."""

    text: str | None
    announcement: str | None = None
    bound: Bound | None = None
    verdicts: dict[str, Verdict] = field(
        default_factory=lambda: dict.fromkeys(PROPERTIES, Verdict())
    )

    @classmethod
    def of(cls, strategy: Strategy) -> "Character":
        if not isinstance(strategy, Rule):
            return cls(None)
        return cls(strategy.text, strategy.announcement.text if strategy.announcement else None)

    @property
    def holds(self) -> dict[str, bool | None]:
        return {name: verdict.holds for name, verdict in self.verdicts.items()}


@dataclass(frozen=True, kw_only=True)
class Properties(Result):
    """The properties of some rules, by name.

    A machine that plays by chance has a property only if every move that it might make agrees with
    it. One that reads payoffs is given those of the prisoner's dilemma. A player who follows a rule
    announces by that rule's announcement, or else nothing. The others may announce anything.

    Attributes:
        rules: For each name, its `verdicts` and its `bound`. In the JSON each has its ``rule``,
            ``announcement`` and ``bound``, and for each of its ``properties`` whether it ``holds``
            (null if the work was stopped), the ``counterexample``, and for a meta property the
            rules that it ``spares`` and ``attacks``.
        against: The rules that meta properties are judged against.
    """

    rules: Mapping[str, Character]
    against: Sequence[str]

    def __getitem__(self, name: str) -> Character:
        return self.rules[name]


_SENSES = [p.partners for p in PROPERTIES.values() if p.partners not in (None, OWN_KIND)]


@verb("studies")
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

    Every history of every small society is searched. A no is certain, and a yes holds up to the
    stated numbers of players and rounds.

    Args:
        rule: Names such as `police`, formulas in quotes, files, or `all` for the built-in rules and
            your own. In Python, also a `Rule` or a machine.
        against: A rule that partners may follow in the meta properties; by default all the built-in
            ones.
        players: The largest society to search; by default it is chosen from the rule.
        rounds: The longest history to search; by default it is chosen from the rule.

    Returns:
        `Properties`, in which each rule's name gives its `holds`, `verdicts` and `bound`.

    Example:
        $ ludens properties police

        >>> police = properties("police")["police"]
        >>> police.holds["loyal"], police.holds["individually nice"], police.bound
        (True, False, Bound(players=6, rounds=10))
        >>> verdict = police.verdicts["meta-individually nice"]
        >>> verdict.holds, verdict.attacks, verdict.counterexample.rounds
        (False, ('grim',), 4)
        >>> properties("police", against="tit-for-tat")["police"].holds["meta-individually nice"]
        True

    References:
        Ord and Blair (2002).
    """
    if players is not None:
        players = whole_number("The number of players", players, 2, limits.MAX_CHECKED_PLAYERS)
    if rounds is not None:
        rounds = whole_number("The number of rounds", rounds, 1, limits.MAX_CHECKED_ROUNDS)
    known = known_rules(define, strategies)
    subjects = strategies_of(rule, known)
    others = [own.build({}) for own in RULES] if against is None else strategies_of(against, known)
    for what, given in (("to check", subjects), ("for the meta properties", others)):
        if not given:
            raise InputError(f"Give at least one rule {what}.")
        limits.MAX_CHECKED_RULES.require(len(given))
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
        from ludens.repeated.societies.properties.model_checking import Histories

        self._followers, self._rounds = followers, bound.rounds
        self._histories = Histories(followers, bound.players)

    def breach(self, own: Property) -> Counterexample | None:
        history = self._histories.shortest(own.sentence, self._rounds)
        if history and not history.shows(own.sentence, self._followers):
            raise AssertionError(f"A counterexample to '{own.name}' does not replay: {history}")
        return history
