"""Games whose size is a parameter. Each checks that size before it allocates a table."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.catalog.entries import Entry, Parameter, positive, whole
from ludens.catalog.lettered import Amount, LetteredEntry
from ludens.games import NormalForm
from ludens.games.formulas import Formula
from ludens.games.labels import amount_label
from ludens.games.numbers import Integers
from ludens.games.sizes import check_exact_size, check_table_size
from ludens.runtime.errors import InputError
from ludens.runtime.limits.games import MAX_PAYOFFS, MAX_PLAYERS
from ludens.runtime.limits.language import MAX_GROUP

# A larger game of public goods is held by counts.
_MAX_GIFT_PAYOFFS = 250_000
_amount = whole(-(10**15), 10**15)

# These serve where a table of numbers cannot: for a letter, or for a large group.
_TRAVELLERS = """
title: Traveller's dilemma
2 Travellers each choose claim from low to high by 1
Travellers each get min(all.claim) + bonus * ((claim < max(all.claim)) - (claim > min(all.claim)))
"""
_GIVERS = """
title: Public goods
players Players each choose gift from 0 to endowment by endowment / (levels - 1)
Players each get endowment - gift + multiplier * mean(all.gift)
"""


def _travellers_dilemma(low: int, high: int, bonus: Amount) -> NormalForm | str:
    if low >= high:
        raise InputError(f"The highest claim, {high}, must be above the lowest, {low}.")
    if isinstance(bonus, Formula):
        return _TRAVELLERS
    check_table_size([high - low + 1] * 2)
    (unit, reward), denominator = _whole_multiples(
        [Fraction(1), bonus], max(-low, high) + 1, 2 * (high - low + 1) ** 2
    )
    claims = np.arange(low, high + 1)
    own, other = claims[:, None], claims[None, :]
    table = unit * np.minimum(own, other) + reward * np.sign(other - own)
    return NormalForm.from_integers(
        np.stack([table, table.T]),
        denominator,
        actions=[claims] * 2,
        players=["Traveller 1", "Traveller 2"],
        title="Traveller's dilemma",
    )


def _public_goods(
    players: int, endowment: Fraction, multiplier: Amount, levels: int
) -> NormalForm | str:
    is_large = players > MAX_PLAYERS or players * levels**players > _MAX_GIFT_PAYOFFS
    if isinstance(multiplier, Formula) or (players > 2 and is_large):
        return _GIVERS
    step = endowment / (levels - 1)
    own, total = _choices(players, levels)
    (kept, shared), denominator = _whole_multiples(
        [step, step * multiplier / players], players * levels, own.size
    )
    return NormalForm.from_integers(
        kept * (levels - 1 - own) + shared * total,
        denominator,
        actions=[[f"Give {label}" for label in _multiples(step, levels)]] * players,
        players=[f"Player {k + 1}" for k in range(players)],
        title="Public goods",
    )


def cournot_table(
    players: int,
    intercept: Fraction,
    slope: Fraction,
    cost: Fraction,
    step: Fraction,
    capacity: Fraction | None,
) -> NormalForm:
    MAX_PLAYERS.require(players)
    if cost >= intercept:
        raise InputError("The cost must be below the intercept, or nobody produces.")
    # No best reply exceeds the monopoly quantity, rounded up to the grid.
    monopoly = math.ceil((intercept - cost) / (2 * slope * step))
    levels = 1 + (monopoly if capacity is None else capacity // step)
    if levels < 2:
        raise InputError("The capacity must be at least one step.")
    own, total = _choices(players, levels)
    (top, fall, paid), denominator = _whole_multiples(
        [intercept * step, slope * step**2, cost * step], players * levels**2, own.size
    )
    return NormalForm.from_integers(
        own * (np.maximum(top - fall * total, 0) - paid),
        denominator,
        actions=[_multiples(step, levels)] * players,
        players=[f"Firm {number + 1}" for number in range(players)],
        title=f"Cournot competition, on a grid with steps of {amount_label(step)}",
    )


def _random(size: list[int], players: int | None, low: int, high: int, seed: int) -> NormalForm:
    shape = size * (players or 2) if len(size) == 1 else size
    if players not in (None, len(shape)):
        raise InputError(f"The size is for {len(shape)} players, not {players}.")
    if low > high:
        raise InputError(f"The highest payoff, {high}, is below the lowest, {low}.")
    check_table_size(shape)
    payoffs = np.random.default_rng(seed).integers(low, high + 1, (len(shape), *shape))
    return NormalForm(payoffs, title=f"Random {'x'.join(map(str, shape))} game, seed {seed}")


def _sizes(text: str) -> list[int]:
    return [whole(1, MAX_PAYOFFS)(size) for size in text.lower().replace("×", "x").split("x")]


def _choices(players: int, levels: int) -> tuple[Integers, Integers]:
    """In every cell, the position of each player's action, and the total of those positions."""
    check_table_size([levels] * players)
    own = np.indices([levels] * players)
    return own, own.sum(axis=0)


def _whole_multiples(
    numbers: Sequence[Fraction], factor: int, payoffs: int
) -> tuple[list[Integers], int]:
    """Numerators over one denominator, in a type that can hold their sum times `factor`."""
    denominator = math.lcm(*(number.denominator for number in numbers))
    tops = [int(number * denominator) for number in numbers]
    bits = (sum(map(abs, tops)) * factor).bit_length()
    check_exact_size(max(bits, denominator.bit_length()), payoffs)
    kind = np.int64 if bits <= 62 else object
    return [np.array([top], dtype=kind) for top in tops], denominator


def _multiples(step: Fraction, count: int) -> list[str]:
    return [amount_label(step * level) for level in range(count)]


ENTRIES: list[Entry[Any]] = [
    LetteredEntry(
        "travellers-dilemma",
        "Both get the lower of two claims, and the higher claimant pays the lower a bonus.",
        _travellers_dilemma,
        [
            Parameter("low", "2", "the lowest claim, a whole number", _amount),
            Parameter("high", "100", "the highest claim", _amount),
            Parameter("bonus", "2", "what the higher claimant pays the lower", positive),
        ],
        fixed=["low", "high"],
    ),
    LetteredEntry(
        "public-goods",
        "Players keep what they do not give, and the gifts are multiplied and shared equally.",
        _public_goods,
        [
            Parameter("players", "3", "the number of players", whole(2, MAX_GROUP)),
            Parameter("endowment", "10", "what each player starts with", positive),
            Parameter("multiplier", "1.5", "what the pot is multiplied by", positive),
            Parameter(
                "levels", "2", "how many evenly spaced gifts, from none to all", whole(2, 10**6)
            ),
        ],
        fixed=["players", "endowment", "levels"],
    ),
    Entry(
        "random",
        "A table of whole-number payoffs, drawn independently and uniformly.",
        _random,
        [
            Parameter("size", "3", "actions per player, or a shape such as 3x4x2", _sizes),
            Parameter("players", None, "by default 2, or as in the shape", whole(1, MAX_PLAYERS)),
            Parameter("low", "0", "the least possible payoff", _amount),
            Parameter("high", "999", "the greatest possible payoff", _amount),
            Parameter(
                "seed",
                "0",
                "the seed in default_rng(seed).integers(low, high + 1, (players, *shape))",
                whole(0, 2**64 - 1),
            ),
        ],
    ),
]
