"""Memory-one strategies that tie the two players' long-run payoffs to a line (Press and Dyson).

Each player's payoffs are measured from their own P in units of their own R − P. On that scale the
strategy enforces ``other − level = slope * (own − level)``, so the payoffs' units change nothing.
"""

from fractions import Fraction
from functools import partial

from ludens.catalog.entries import Parameter, positive
from ludens.catalog.strategies.entries import FIRST, Published, outcomes, tailored
from ludens.results.values import number_text
from ludens.runtime.errors import InputError, quoted
from ludens.strategies import Machine, Seat, memory_one

_HALF = Fraction(1, 2)
_UNITS = (
    "Each player's payoffs are measured from their own P, in units of their own R − P. Parameters "
    "that no probabilities can enforce are refused."
)


def _levels(payoffs: list[Fraction]) -> list[Fraction]:
    reward, punishment = payoffs[0], payoffs[3]
    if reward <= punishment:
        raise InputError("it needs a game in which both players prefer CC to DD")
    return [(payoff - punishment) / (reward - punishment) for payoff in payoffs]


def _linear(seat: Seat, level: Fraction, slope: Fraction, scale: Fraction, first: float) -> Machine:
    own, other = map(_levels, outcomes(seat))
    gaps = [slope * (x - level) - (y - level) for x, y in zip(own, other, strict=True)]
    # The chances are (1, 1, 0, 0) plus a positive multiple of the gaps.
    if max(gaps[:2]) > 0 or min(gaps[2:]) < 0 or not any(gaps):
        raise InputError(
            f"in this game no probabilities enforce a line of slope {number_text(slope)} through "
            f"the payoff that lies {number_text(level)} of the way from P to R"
        )
    step = scale / max(map(abs, gaps))
    cc, cd, dc, dd = (float(b + step * gap) for b, gap in zip((1, 1, 0, 0), gaps, strict=True))
    return memory_one(cc, cd, dc, dd, first)


def _ratio(seat: Seat, level: int, factor: Fraction, scale: Fraction, first: float) -> Machine:
    return _linear(seat, Fraction(level), 1 / factor, scale, first)


def _equalizer(seat: Seat, payoff: Fraction | None, scale: Fraction, first: float) -> Machine:
    reward, *_, punishment = outcomes(seat)[1]
    level = _HALF
    if payoff is not None and reward > punishment:
        if not punishment <= payoff <= reward:
            raise InputError(
                f"it can hold the opponent to a payoff from {number_text(punishment)} to "
                f"{number_text(reward)}, not {number_text(payoff)}"
            )
        level = (payoff - punishment) / (reward - punishment)
    return _linear(seat, level, Fraction(0), scale, first)


def _share(text: str) -> Fraction:
    if (number := positive(text)) > 1:
        raise InputError(f"{quoted(text)} is above 1")
    return number


def _at_least_one(text: str) -> Fraction:
    if (number := positive(text)) < 1:
        raise InputError(f"{quoted(text)} is below 1")
    return number


def _scale(default: str) -> Parameter:
    return Parameter("scale", default, "φ as a share of the largest that is feasible", _share)


def _family(
    name: str, summary: str, level: int, factor: str, scale: str, source: str, *aliases: str
) -> Published:
    ratio = Parameter("factor", factor, "the ratio χ, at least 1", _at_least_one, "chi")
    builder = tailored(partial(_ratio, level=level))
    parameters = [ratio, _scale(scale), FIRST]
    return Published(
        name, summary, builder, parameters, source=source, notes=_UNITS, aliases=aliases
    )


ENTRIES = [
    _family(
        "zd-extortion",
        "Makes its own surplus over P three times the opponent's.",
        0,
        "3",
        "1/2",
        "Press and Dyson (2012)",
        "extortion",
        "extort-3",
        "zd-extort-3",
    ),
    _family(
        "zd-extort-2",
        "Makes its own surplus over P twice the opponent's.",
        0,
        "2",
        "1/2",
        "Stewart and Plotkin (2012)",
        "extort-2",
    ),
    _family(
        "zd-generous",
        "Makes its own shortfall from R twice the opponent's.",
        1,
        "2",
        "1",
        "Stewart and Plotkin (2012)",
        "zdgtft-2",
        "zd-gtft-2",
    ),
    Published(
        "zd-equalizer",
        "Fixes the opponent's long-run payoff, whatever it does.",
        tailored(_equalizer),
        [
            Parameter("payoff", None, "the opponent's payoff; by default halfway from P to R"),
            _scale("3/4"),
            FIRST,
        ],
        source="Boerlijst, Nowak and Sigmund (1997)",
        notes=_UNITS,
        aliases=["equalizer", "zd-set-2"],
    ),
    Published(
        "zero-determinant",
        "Enforces a line between the two long-run payoffs.",
        tailored(_linear),
        [
            Parameter("level", None, "where the payoffs are level: 0 at P, 1 at R", symbol="l"),
            Parameter("slope", None, "the opponent's gain for each unit of its own", symbol="s"),
            _scale("1/2"),
            FIRST,
        ],
        source="Press and Dyson (2012)",
        notes=_UNITS,
        aliases=["zd"],
        required=["level", "slope"],
    ),
]
