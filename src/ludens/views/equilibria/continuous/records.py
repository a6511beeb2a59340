"""An equilibrium with real numbers or letters, in words and in JSON."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from ludens.equilibria.continuous.records import ContinuousEquilibrium, Distribution
from ludens.games.formulas import Formula
from ludens.games.formulas.derivatives import degree
from ludens.results import Table
from ludens.results.values import abridged, number_text

_LONGEST_ROOT = 32
_MAX_LISTED = 8
_MAX_ATOMS = 6
MAX_ROWS = 30


def amount_text(value: Any) -> str:
    """A root comes with its decimal, and a long one is only that."""
    if isinstance(value, Distribution):
        return _distribution_text(value)
    if isinstance(value, list | tuple):
        texts = list(map(amount_text, value[: _MAX_LISTED + 1]))
        if len(value) > _MAX_LISTED and all(own == value[0] for own in value):
            return f"{texts[0]} each"
        return ", ".join(texts[:_MAX_LISTED]) + ", …" * (len(value) > _MAX_LISTED)
    if isinstance(value, Mapping):
        return ", ".join(f"{_roughly(own)} if {seen}" for seen, own in value.items())
    if not isinstance(value, Fraction | float):
        return "none" if value is None else str(value)
    root = str(getattr(value, "formula", None) or "")
    return (
        f"{root} ≈ {number_text(value)}"
        if 0 < len(root) <= _LONGEST_ROOT
        else number_text(
            value,
            decimal=isinstance(value, Fraction)
            and value.denominator > 4
            and not 100 % value.denominator,
        )
    )


def _roughly(choice: Any) -> str:
    """On a grid, a type that lies between two points mixes them."""
    if isinstance(choice, Distribution) and not any(
        isinstance(own, str) for own, _ in choice.atoms
    ):
        return f"about {sum(own * chance for own, chance in choice.atoms):.2g}"
    return amount_text(choice)


def _distribution_text(own: Distribution) -> str:
    atoms = [
        f"{amount_text(value)} with chance {amount_text(chance)}" for value, chance in own.atoms
    ]
    if own.cdf:
        top = "infinity" if own.high is None else amount_text(own.high)
        span = f"between {amount_text(own.low)} and {top}"
        is_even = degree(own.cdf, frozenset([own.move])) <= 1
        text = (
            f"uniform {span}" if is_even else f"random {span}, with distribution function {own.cdf}"
        )
        atoms.append("otherwise " * bool(atoms) + text)
    elif len(atoms) > _MAX_ATOMS:
        return (
            f"a mix of {len(atoms)} values from {amount_text(own.atoms[0][0])} to "
            f"{amount_text(own.atoms[-1][0])}"
        )
    return ", ".join(atoms)


def choice_texts(choices: Mapping[str, Any]) -> list[str]:
    """A choice that ranges freely is its own name, and is left to the condition."""
    texts = []
    for move, own in choices.items():
        if isinstance(own, Mapping) and any(getattr(each, "cdf", None) for each in own.values()):
            texts += [f"if {seen}, {choice_texts({move: each})[0]}" for seen, each in own.items()]
        elif str(own) != move or not isinstance(own, Formula):
            texts.append(
                f"{move} {'is' if isinstance(own, Distribution) else '='} {amount_text(own)}"
            )
    return texts


def condition_text(when: Formula) -> str:
    """With ``x >= 0 and x <= 1`` as ``0 <= x <= 1``, which the language reads too."""
    if when.operation != "and":
        return str(when)
    texts, parts = [], list(when.parts)
    if [own.operation[0] for own in parts] == ["<", ">"] and parts[0].parts[0] is parts[1].parts[0]:
        parts.reverse()
    while parts:
        low = parts.pop(0)
        if (
            parts
            and low.operation[0] == ">"
            and parts[0].operation[0] == "<"
            and parts[0].parts[0] is low.parts[0]
        ):
            texts.append(f"{low.parts[1]} {low.operation.replace('>', '<')} {parts.pop(0)}")
        else:
            texts.append(f"({low})" if low.operation == "or" else str(low))
    return " and ".join(texts)


def play_text(found: ContinuousEquilibrium) -> str:
    if not (own := found.continuum):
        texts = choice_texts(found.choices)
        return "; ".join(texts[:_MAX_LISTED]) + "; …" * (len(texts) > _MAX_LISTED)
    ranging = f"any {condition_text(own.when)}" if own.when.names else "any value"
    return "; ".join([ranging, *choice_texts(own.choices)])


def equilibria_table(
    title: str, equilibria: Sequence[ContinuousEquilibrium], players: Sequence[str]
) -> Table:
    shown = equilibria[:MAX_ROWS]
    has_tags, has_regret = (
        any(own.tags for own in shown),
        any(isinstance(own.regret, float) for own in shown),
    )
    rows = [
        [
            str(position),
            play_text(own),
            amount_text((own.continuum or own).payoffs),
            *[", ".join(own.tags)] * has_tags,
            *[f"{float(own.regret):.2g}"] * has_regret,
        ]
        for position, own in enumerate(shown, 1)
    ]
    more = f" {len(equilibria) - len(shown):,} more are in the JSON." * (
        len(equilibria) > len(shown)
    )
    columns = ["#", "Choices", "Payoffs", *["Kind"] * has_tags, *["Regret"] * has_regret]
    return Table(title, columns, rows, 2, f"Payoffs are to {abridged(players, 4)}.{more}")


def plain(value: Any) -> Any:
    """For JSON. A formula is its text in the game language."""
    if isinstance(value, Distribution):
        value = {key: own for key, own in vars(value).items() if value.cdf or key == "atoms"}
    if isinstance(value, Mapping):
        return {key: plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return str(value) if isinstance(value, Formula) else value


def _roots(value: Any) -> Any:
    return (
        list(map(_roots, value))
        if isinstance(value, list | tuple)
        else getattr(value, "formula", None) or value
    )


def equilibrium_content(found: ContinuousEquilibrium) -> dict[str, Any]:
    """Floats that stand for roots have their formulas under ``formulas``."""
    content = {
        name: getattr(found, name)
        for name in ("choices", "payoffs", "regret", "strategies", "pure", "tags")
    }
    exact = {
        "choices": {move: _roots(own) for move, own in found.choices.items()},
        "payoffs": _roots(found.payoffs),
    }
    if plain(exact) != plain({name: content[name] for name in exact}):
        content["formulas"] = exact
    return plain(content | {"continuum": found.continuum and vars(found.continuum)})
