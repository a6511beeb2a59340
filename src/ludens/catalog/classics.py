"""The small games of every first course. Parameters that would make another game are refused."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ludens.catalog.entries import Parameter, positive
from ludens.catalog.lettered import Amount, LetteredEntry, table

_CELLS = (
    ("reward", "R", "each player's payoff when both play {0}"),
    ("sucker", "S", "the payoff for {0} against {1}"),
    ("temptation", "T", "the payoff for {1} against {0}"),
    ("punishment", "P", "each player's payoff when both play {1}"),
)


def _symmetric(title: str, actions: Sequence[str], payoffs: Any) -> Any:
    own = np.array(payoffs, dtype=object)
    return table(title, [own, own.T], actions)


def _dilemma(
    name: str,
    title: str,
    summary: str,
    actions: tuple[str, str],
    defaults: tuple[int, int, int, int],
    order: str,
) -> LetteredEntry:
    """A symmetric 2x2 game that is defined by the order of its payoffs R, S, T and P."""

    def build(reward: Amount, sucker: Amount, temptation: Amount, punishment: Amount) -> Any:
        return _symmetric(title, actions, [[reward, sucker], [temptation, punishment]])

    parameters = [
        Parameter(cell, str(default), meaning.format(*actions), symbol=symbol)
        for (cell, symbol, meaning), default in zip(_CELLS, defaults, strict=True)
    ]
    return LetteredEntry(name, f"{summary} ({order}).", build, parameters, order)


def _hawk_dove(value: Amount, cost: Amount) -> Any:
    return _symmetric("Hawk-dove", ["Dove", "Hawk"], [[value / 2, 0], [value, (value - cost) / 2]])


def _donation(benefit: Amount, cost: Amount) -> Any:
    return _symmetric("Donation game", ["C", "D"], [[benefit - cost, -cost], [benefit, 0]])


def _weak_dilemma(temptation: Amount) -> Any:
    return _symmetric("Weak prisoner's dilemma", ["C", "D"], [[1, 0], [temptation, 0]])


def _battle_of_the_sexes(favourite: Amount, other: Amount) -> Any:
    payoffs = [[[favourite, 0], [0, other]], [[other, 0], [0, favourite]]]
    return table("Battle of the sexes", payoffs, ["Opera", "Football"])


def _matching_pennies(stake: Amount) -> Any:
    won = np.array([[stake, -stake], [-stake, stake]], dtype=object)
    return table("Matching pennies", [won, -won], ["Heads", "Tails"], ["Matcher", "Mismatcher"])


def _split_or_steal(jackpot: Amount) -> Any:
    return _symmetric("Split or steal", ["Split", "Steal"], [[jackpot / 2, 0], [jackpot, 0]])


def _rock_paper_scissors(win: Amount, loss: Amount) -> Any:
    own = [[0, -loss, win], [win, 0, -loss], [-loss, win, 0]]
    return _symmetric("Rock-paper-scissors", ["Rock", "Paper", "Scissors"], own)


def _shapley() -> Any:
    own = [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
    return _symmetric("Shapley's game", ["Rock", "Paper", "Scissors"], own)


ENTRIES = [
    _dilemma(
        "prisoners-dilemma",
        "Prisoner's dilemma",
        "Defecting always pays, yet both do better if both cooperate",
        ("C", "D"),
        (3, 0, 5, 1),
        "T > R > P > S",
    ),
    LetteredEntry(
        "donation",
        "A cooperator pays a cost to give the other a benefit.",
        _donation,
        [
            Parameter("benefit", "3", "what the other gains from C", positive, "b"),
            Parameter("cost", "1", "what C costs", positive, "c"),
        ],
    ),
    LetteredEntry(
        "weak-dilemma",
        "Nowak and May's dilemma: two cooperators earn 1, and nobody earns from a defector.",
        _weak_dilemma,
        [Parameter("temptation", "1.85", "the payoff for D against C", positive, "T")],
    ),
    _dilemma(
        "deadlock",
        "Deadlock",
        "Defecting always pays, and neither misses cooperation",
        ("C", "D"),
        (1, 0, 3, 2),
        "T > P > R > S",
    ),
    _dilemma(
        "stag-hunt",
        "Stag hunt",
        "The stag pays most but takes two; the hare is safe",
        ("Stag", "Hare"),
        (3, 0, 2, 2),
        "R > T ≥ P > S",
    ),
    _dilemma(
        "chicken",
        "Chicken",
        "Each wants the other to give way, and a crash is worst",
        ("Swerve", "Straight"),
        (1, -1, 2, -10),
        "T > R > S > P",
    ),
    LetteredEntry(
        "hawk-dove",
        "Doves share a resource; hawks take it from doves and fight each other.",
        _hawk_dove,
        [
            Parameter("value", "2", "what the resource is worth", positive, "V"),
            Parameter(
                "cost",
                "6",
                "what losing a fight costs; two hawks get half of value minus cost",
                positive,
                "C",
            ),
        ],
    ),
    LetteredEntry(
        "battle-of-the-sexes",
        "Both want to meet, but prefer different places; missing each other pays 0.",
        _battle_of_the_sexes,
        [
            Parameter("favourite", "3", "the payoff for meeting at one's own choice", positive),
            Parameter("other", "2", "the payoff for meeting at the partner's choice", positive),
        ],
        order="favourite > other",
    ),
    LetteredEntry(
        "matching-pennies",
        "One player wins if two coins match, the other if they differ.",
        _matching_pennies,
        [Parameter("stake", "1", "what the loser pays the winner", positive)],
    ),
    LetteredEntry(
        "split-or-steal",
        "Splitters share a jackpot, a lone stealer takes it, and two stealers lose it.",
        _split_or_steal,
        [Parameter("jackpot", "13600", "the prize", positive)],
    ),
    LetteredEntry(
        "rock-paper-scissors",
        "Each action beats one of the others and loses to the third.",
        _rock_paper_scissors,
        [
            Parameter("win", "1", "what the winner gains", positive),
            Parameter("loss", "1", "what the loser loses", positive),
        ],
    ),
    LetteredEntry(
        "shapley",
        "Rock-paper-scissors in which only a win pays; fictitious play cycles (Shapley 1964).",
        _shapley,
    ),
]
