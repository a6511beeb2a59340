"""From what the user gives to rules, machines and the stage game."""

import os
import re
from collections.abc import Mapping
from typing import Any

from ludens.catalog.rules import RULES
from ludens.catalog.strategies import STRATEGIES
from ludens.library.strategies import load_strategies, read_strategies
from ludens.repeated.conditions import Conditions
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import names_a_file
from ludens.runtime.names import plain_name
from ludens.runtime.options import one_or_several
from ludens.strategies import Machine, Seat, Strategy
from ludens.strategies.probing import with_dice_declared
from ludens.strategies.rules import Rule

_FORMULA = re.compile(r"(?i)[(∃∀¬≠]|\b(true|false)\b|^\s*(exists|forall|not)\s|^[^:]*=")


def society_conditions(game: Any, **options: Any) -> Conditions:
    """`Conditions.of`, for a game in which C and D mean the same to everyone."""
    conditions = Conditions.of(game, **options)
    if conditions.game.shape != (2, 2) or not conditions.game.is_symmetric:
        raise InputError("A society needs a symmetric game in which each player has two actions.")
    return conditions


def mapping(option: str, value: Any, example: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping | None):
        raise InputError(f"Give {option} as a mapping, such as {example}.")
    return value or {}


def known_rules(define: Any, strategies: Any) -> dict[str, Any]:
    """Definitions hide the file's strategies, and those the shipped rules, in any spelling."""
    if isinstance(strategies, str | os.PathLike):
        strategies = read_strategies(strategies)
    defined = {
        str(name): rule if isinstance(rule, Strategy) else Rule(rule, name=str(name))
        for name, rule in mapping("define", define, "{'copy': 'D(you, me, last)'}").items()
    }
    known: dict[str, Any] = {entry.name: entry.build({}) for entry in RULES}
    for layer in mapping("strategies", strategies, "{'mine': 'grim'}, or a file"), defined:
        hidden = set(map(plain_name, layer))
        known = {name: own for name, own in known.items() if plain_name(name) not in hidden}
        known |= layer
    return known


def strategies_of(sources: Any, known: Mapping[str, Any]) -> list[Strategy]:
    """One source or several, which may be formulas. ``"all"`` is every known name."""
    names = set(map(plain_name, known))
    found: list[Any] = []
    for source in one_or_several(sources):
        if not isinstance(source, str) or plain_name(source) in names or source in STRATEGIES:
            found.append(source)
        elif plain_name(source) == "all":
            found += known
        else:
            is_file = names_a_file(source) or names_a_file(source.rpartition(":")[0])
            found.append(Rule(source) if _FORMULA.search(source) and not is_file else source)
    return load_strategies(found, defined=known)


def follower_of(strategy: Strategy, seat: Seat) -> Rule | Machine:
    """A rule as it is, and any other strategy as a machine."""
    if isinstance(strategy, Rule):
        return strategy
    if (machine := with_dice_declared(strategy, seat).machine(seat)) is None:
        raise InputError(
            f"{quoted(strategy.name)} is neither a rule nor a machine with few enough states to "
            "list."
        )
    return machine
