"""From the names that a user gives to kinds, and to the moves that they point at."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from ludens.catalog.norms import is_norm, read_norm
from ludens.evolution.entrants import position_of
from ludens.library.strategies import load_strategy
from ludens.repeated.societies.engine import Kind
from ludens.repeated.societies.followers import known_rules, mapping
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.evolution import MAX_INDIVIDUALS
from ludens.runtime.limits.societies import MAX_KINDS
from ludens.runtime.names import plain_name
from ludens.runtime.options import real_number, whole_number
from ludens.strategies import Strategy
from ludens.strategies.norms import Norm
from ludens.strategies.rules import Rule
from ludens.strategies.rules.rule import HONEST
from ludens.strategies.strategy import blaming

Conduct = TypeVar("Conduct")


def kinds_of(counts: Any, define: Any, strategies: Any, announce: Any) -> list[Kind]:
    """The kinds in the user's order, those with no members included."""
    counts, known = _counts(counts), known_rules(define, strategies)

    def loaded(source: Any) -> tuple[str, Strategy]:
        strategy = load_strategy(source, defined=known)
        return source if isinstance(source, str) else strategy.name, strategy

    members = _members((*loaded(source), count) for source, count in counts.items())
    said = {name: getattr(own, "announcement", None) for name, (own, _) in members.items()}
    for name, rule in mapping("announce", announce, "{'police': 'honest'}").items():
        said[_named(str(name), list(members))] = rule
    return [
        Kind(name, strategy, number, _announcement(name, strategy, said[name]))
        for name, (strategy, number) in members.items()
    ]


def has_norms(counts: Any, define: Any) -> bool:
    """Whether some kind is a norm, and not a rule or a strategy."""
    return any(map(is_norm, _definitions(counts, define).values()))


def norms_of(counts: Any, define: Any) -> dict[str, tuple[Norm, float]]:
    """Each kind's norm and count, in the user's order."""
    norms = {source: read_norm(text) for source, text in _definitions(counts, define).items()}
    return _members(
        (source if isinstance(source, str) else norm.text, norm, counts[source])
        for source, norm in norms.items()
    )


def _definitions(counts: Any, define: Any) -> dict[Any, Any]:
    """What each kind stands for, which is itself unless the user has defined it."""
    given = mapping("define", define, "{'copy': 'D(you, me, last)'}")
    defined = {plain_name(str(name)): text for name, text in given.items()}
    return {
        source: defined.get(plain_name(source), source) if isinstance(source, str) else source
        for source in _counts(counts)
    }


def _counts(counts: Any) -> Mapping[Any, Any]:
    counts = mapping("counts", counts, "{'police': 50, 'bully': 5}")
    MAX_KINDS.require(len(counts))
    return counts


def _members(kinds: Iterable[tuple[str, Conduct, Any]]) -> dict[str, tuple[Conduct, float]]:
    members: dict[str, tuple[Conduct, float]] = {}
    for name, conduct, count in kinds:
        number = real_number(f"The count of {quoted(name)}", count, 0, MAX_INDIVIDUALS)
        if 0 < number < 1:
            raise InputError(
                f"Counts are members, not shares: give {quoted(name)} 0 or at least 1, not {count}."
            )
        if name in members:
            raise InputError(f"Two kinds are named {quoted(name)}.")
        members[name] = conduct, number
    if not any(number for _, number in members.values()):
        raise InputError("The society is empty. Give some kind a count, such as police=50.")
    return members


def _announcement(name: str, strategy: Strategy, rule: Any) -> Rule | None:
    with blaming(name, "in its announcement"):
        if isinstance(rule, str) and plain_name(rule) == HONEST:
            if not isinstance(strategy, Rule):
                raise InputError(f"only a rule can be {HONEST}; write out what this one announces")
            return strategy
        return rule if rule is None or isinstance(rule, Rule) else Rule(rule)


def _named(typed: str, names: Sequence[str]) -> str:
    if (position := position_of(typed.strip(), names)) is None:
        raise unknown_name("kind", typed.strip(), names)
    return names[position]


Side = tuple[str, int | None]


def move_of(option: str, given: Any, kinds: Sequence[Kind], rounds: int) -> tuple[Side, Side, int]:
    """Read ``ACTOR,TARGET,ROUND`` or such a triple. A side is a kind and maybe a member, from 1."""
    names = [kind.name for kind in kinds]
    if isinstance(given, str):
        given = _split(given, names)
    if not isinstance(given, Sequence) or len(given) != 3:
        raise InputError(f"Write {option} as ACTOR,TARGET,ROUND, such as police,bully,2.")
    sides = []
    for side in given[:2]:
        typed, member = _member(str(getattr(side, "name", side)), names)
        kind = kinds[names.index(_named(typed, names))]
        if not kind.count:
            raise InputError(f"In {option}, {quoted(kind.name)} has no members.")
        if member is not None:
            whole_number(
                f"In {option}, a member of {quoted(kind.name)}", member, 1, int(kind.count)
            )
        sides.append((kind.name, member))
    if sides[0][0] == sides[1][0] and (kind.count < 2 or (sides[0] == sides[1] and member)):
        raise InputError(
            f"In {option}, a move within {quoted(kind.name)} needs two of its members."
        )
    return sides[0], sides[1], whole_number(f"In {option}, the round", given[2], 1, rounds)


def _member(typed: str, names: Sequence[str]) -> Side:
    name, _, number = typed.strip().rpartition("#")
    if (
        position_of(typed.strip(), names) is None
        and name
        and number.isdecimal()
        and len(number) < 20
    ):
        return name, int(number)
    return typed, None


def _split(text: str, names: Sequence[str]) -> list[Any]:
    """Names may hold commas, so the two are divided where the first is a name."""
    *words, last = text.split(",")
    if len(words) < 2:
        return []
    heads = {cut: _member(",".join(words[:cut]), names)[0] for cut in range(1, len(words))}
    fitting = [cut for cut, head in heads.items() if position_of(head.strip(), names) is not None]
    cut = max(fitting, default=1)
    number = int(last) if last.strip().isdecimal() and len(last) < 20 else last.strip()
    return [",".join(words[:cut]), ",".join(words[cut:]), number]
