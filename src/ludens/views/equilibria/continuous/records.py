"""An equilibrium with real numbers or letters, in words and in JSON."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from ludens.equilibria.continuous.exact import PERFECT_BAYESIAN
from ludens.equilibria.continuous.records import ContinuousEquilibrium, Distribution
from ludens.equilibria.steps.claims import Claim
from ludens.games.description import Description
from ludens.games.formulas import Formula, name
from ludens.games.formulas.derivatives import degree
from ludens.results import Math, Table
from ludens.results.phrases import Phrase, phrase_of
from ludens.results.values import abridged, number_text
from ludens.views.mathematics import mathematics

_LONGEST_ROOT = 32
# A fraction cannot break across lines, so a longer formula might not fit its column.
_LONGEST_TYPESET = 80
_MAX_LISTED = 8
_LONGEST_REPEATED = 12
_MAX_ATOMS = 6
MAX_ROWS = 30


def typeset(subject: Formula | Claim, text: str = "") -> str:
    """In the game language, which can be pasted back, or as `text`; but mathematics in LaTeX."""
    text = text or str(subject)
    return Math(text, mathematics(subject).latex) if len(text) <= _LONGEST_TYPESET else text


def amount_text(value: Any) -> str:
    """A root comes with its decimal, and a long one is only that."""
    if isinstance(value, Distribution):
        return _distribution_text(value)
    if isinstance(value, list | tuple):
        texts = list(map(amount_text, value[: _MAX_LISTED + 1]))
        is_long = len(value) > _MAX_LISTED or (value[2:] and len(texts[0]) > _LONGEST_REPEATED)
        if is_long and all(own == value[0] for own in value):
            return Phrase(texts[0], " each")
        return phrase_of(", ", [*texts[:_MAX_LISTED], *["…"] * (len(value) > _MAX_LISTED)])
    if isinstance(value, Mapping):
        return ", ".join(f"{_roughly(own)} if {seen}" for seen, own in value.items())
    if isinstance(value, Formula):
        return typeset(value)
    if not isinstance(value, Fraction | float):
        return "none" if value is None else str(value)
    root = getattr(value, "formula", None)
    return (
        Phrase(typeset(root), f" ≈ {number_text(value)}")
        if root and len(str(root)) <= _LONGEST_ROOT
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
    atoms: list[str] = [
        Phrase(amount_text(value), " with chance ", amount_text(p)) for value, p in own.atoms
    ]
    if own.cdf:
        top = "infinity" if own.high is None else amount_text(own.high)
        span = Phrase("between ", amount_text(own.low), " and ", top)
        is_even = degree(own.cdf, frozenset([own.move])) <= 1
        law = () if is_even else (", with distribution function ", typeset(own.cdf))
        how = "otherwise " * bool(atoms) + ("uniform " if is_even else "random ")
        atoms.append(Phrase(how, span, *law))
    elif len(atoms) > _MAX_ATOMS:
        return (
            f"a mix of {len(atoms)} values from {amount_text(own.atoms[0][0])} to "
            f"{amount_text(own.atoms[-1][0])}"
        )
    return phrase_of(", ", atoms)


def choice_texts(choices: Mapping[str, Any], signal: str = "") -> list[str]:
    """A choice that ranges freely is its own name, and is left to the condition.

    Args:
        signal: The move from which alone the other movers learn the type.
    """
    texts: list[str] = []
    for move, own in choices.items():
        if isinstance(own, Mapping) and any(getattr(each, "cdf", None) for each in own.values()):
            texts += [f"if {seen}, {choice_texts({move: each})[0]}" for seen, each in own.items()]
        elif str(own) != move or not isinstance(own, Formula):
            link = " is " if isinstance(own, Distribution) else " = "
            reply = signal in choices and move != signal and _reply(own, signal, choices[signal])
            texts.append(Phrase(typeset(name(move)), link, reply or amount_text(own)))
    return texts


def _reply(own: Any, signal: str, sent: Any) -> str:
    """The receiver's choice after each signal that is sent, if both are given type by type."""
    pairs = []
    while getattr(own, "operation", "") == "if":
        if getattr(sent, "operation", "") != "if" or sent.parts[0] is not own.parts[0]:
            return ""
        pairs.append((own.parts[1], sent.parts[1]))
        own, sent = own.parts[2], sent.parts[2]
    if not pairs or sent.operation == "if":
        return ""
    return phrase_of(
        ", ",
        (
            Phrase(typeset(reply), " after ", typeset(name(signal)), " = ", typeset(seen))
            for reply, seen in dict.fromkeys([*pairs, (own, sent)])
        ),
    )


def condition_text(when: Formula) -> str:
    """With ``x >= 0 and x <= 1`` as ``0 <= x <= 1``, which the language reads too."""
    if when.operation != "and":
        return typeset(when)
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
            high, sign = parts.pop(0), low.operation.replace(">", "<")
            chain = Claim((low.parts[1], *high.parts), (sign, high.operation))
            texts.append(typeset(chain, f"{low.parts[1]} {sign} {high}"))
        else:
            texts.append(Phrase("(", typeset(low), ")") if low.operation == "or" else typeset(low))
    return phrase_of(" and ", texts)


def play_text(found: ContinuousEquilibrium, signal: str = "") -> str:
    if not (own := found.continuum):
        texts = choice_texts(found.choices, signal)
        return phrase_of("; ", [*texts[:_MAX_LISTED], *["…"] * (len(texts) > _MAX_LISTED)])
    ranging = Phrase("any ", condition_text(own.when) if own.when.names else "value")
    return phrase_of("; ", [ranging, *choice_texts(own.choices, signal)])


def signal_in(game: Description, concept: str) -> str:
    """The move of the sender, in a signalling game."""
    first = next(move.name for move in game.moves if not move.is_draw)
    return first if concept == PERFECT_BAYESIAN else ""


def _suffixes(game: Description, equilibria: Sequence[ContinuousEquilibrium]) -> str:
    """What a name such as ``e_5`` means, by one example."""
    owners = {move.name: move.owner for move in game.moves}
    names = {own for found in equilibria if found.continuum for own in found.continuum.when.names}
    for own in sorted(names - owners.keys() - {*game.letters}):
        for move in sorted(owners, key=len, reverse=True):
            if (suffix := own.removeprefix(f"{move}_")) != own:
                whose = "member" if owners[move] in game.groups else "type"
                return Phrase(
                    " ",
                    typeset(name(own)),
                    " is the ",
                    typeset(name(move)),
                    f" of {whose} {suffix}.",
                )
    return ""


def equilibria_table(
    title: str, equilibria: Sequence[ContinuousEquilibrium], game: Description, concept: str
) -> Table:
    shown, signal = equilibria[:MAX_ROWS], signal_in(game, concept)
    players = [f"each of the {who}" if who in game.groups else who for who in game.payoffs]
    has_tags, has_regret = (
        any(own.tags for own in shown),
        any(isinstance(own.regret, float) for own in shown),
    )
    rows = [
        [
            str(position),
            play_text(own, signal),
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
    note = Phrase(f"Payoffs are to {abridged(players, 4)}.", _suffixes(game, shown), more)
    return Table(title, columns, rows, 2, note)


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
        key: getattr(found, key)
        for key in ("choices", "payoffs", "regret", "strategies", "pure", "tags")
    }
    exact = {
        "choices": {move: _roots(own) for move, own in found.choices.items()},
        "payoffs": _roots(found.payoffs),
    }
    if plain(exact) != plain({key: content[key] for key in exact}):
        content["formulas"] = exact
    return plain(content | {"continuum": found.continuum and vars(found.continuum)})
