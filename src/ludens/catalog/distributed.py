"""Games whose players rely on messages that may be lost."""

from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

from ludens.catalog.entries import Entry, Parameter, whole
from ludens.catalog.lettered import Amount, LetteredEntry, table
from ludens.games.formulas import Formula
from ludens.games.numbers import exact_probability
from ludens.games.typed import TypedGame
from ludens.runtime.errors import InputError
from ludens.runtime.names import choose

_MAX_MESSAGES = 200
_MAX_PLACES, _MAX_PLACES_WITH_LETTERS = 16, 5


def _electronic_mail(
    loss: Fraction, messages: int, ending: str, chance: Fraction, gain: Fraction, penalty: Fraction
) -> TypedGame:
    """Rubinstein (1989), with payoffs that make A dominant in game a.

    In state k the k-th message was lost, and in state 0 none was sent, since the game is a. If the
    longer exchanges were made one state, its types would be nearly sure that both know of game b,
    and could play B. So they are left out, which changes the beliefs of no type but the last.
    """
    if not (penalty > gain > 1 and 0 < chance < Fraction(1, 2)):
        raise InputError("The game needs penalty > gain > 1, and a chance above 0 and below 1/2.")
    weights = [1 - chance, *(chance * (1 - loss) ** k * loss for k in range(messages))]
    names = ["Game a", *(f"Message {k + 1} lost" for k in range(messages))]
    if ending == "stop" or not loss:
        weights.append(chance * (1 - loss) ** messages)
        names.append("All arrive")
    states = [k for k, own in enumerate(weights) if own]
    own = [[gain, 1], [-penalty, 0]], [[0, 1], [-penalty, gain]]
    in_a, in_b = ([rows, list(zip(*rows, strict=True))] for rows in own)
    # The sender knows the game and how many messages it got. The receiver knows only the second.
    counts = [(k + 1) // 2 for k in states], [k // 2 for k in states]
    seen = [sorted(set(each)) for each in counts]
    return TypedGame(
        [in_b if k else in_a for k in states],
        [[*map(known.index, each)] for known, each in zip(seen, counts, strict=True)],
        [weights[k] / sum(weights) for k in states],
        actions=[["A", "B"]] * 2,
        players=["Sender", "Receiver"],
        states=[names[k] for k in states],
        type_names=[
            [f"Got {k - 1}" if k else "Game a" for k in seen[0]],
            [f"Got {k}" for k in seen[1]],
        ],
        title="Electronic mail",
    )


def _distributed_dilemma(
    places: int,
    loss: Amount,
    reward: Amount,
    sucker: Amount,
    temptation: Amount,
    punishment: Amount,
) -> Any:
    """After Monderer and Tennenholtz (1999). A player picks at how many random places to cheat.

    An agent who cooperates and meets defection warns its side's other agents, all at once. Once a
    warning has arrived, they all defect. A firm earns the sum over the places. Making warnings and
    punishment automatic hides no better reply to `Cooperate`: that firm defects only once it is
    warned, and then defects everywhere.
    """
    amounts = loss, reward, sucker, temptation, punishment
    if places > _MAX_PLACES_WITH_LETTERS and any(isinstance(own, Formula) for own in amounts):
        raise InputError(f"With a free letter, take at most {_MAX_PLACES_WITH_LETTERS} places.")
    paid = [[reward, sucker], [temptation, punishment]]

    @cache
    def worth(left: int, own: int, other: int) -> Any:
        """The first player's total at the places left, if each side will defect at so many."""
        total: Any = 0
        for mine, theirs in product((0, 1), repeat=2) if left else ():
            ways = (own if mine else left - own) * (other if theirs else left - other)
            if not ways:
                continue
            later = worth(left - 1, own - mine, other - theirs)
            if mine != theirs:
                warned = (own - 1, left - 1) if mine else (left - 1, other - 1)
                later = loss * later + (1 - loss) * worth(left - 1, *warned)
            total += (paid[mine][theirs] + later) * Fraction(ways, left**2)
        return total

    counts = range(places + 1)
    rows = [[worth(places, own, other) for other in counts] for own in counts]
    actions = ["Cooperate", *(f"Cheat at {k}" for k in counts[1:])]
    return table("Distributed prisoner's dilemma", [rows, [*zip(*rows, strict=True)]], actions)


_LOSS = Parameter("loss", "1/10", "the chance that a message is lost", exact_probability)

TABLES = [
    LetteredEntry(
        "distributed-dilemma",
        "A prisoner's dilemma at several places in an unknown order, with warnings between them.",
        _distributed_dilemma,
        [
            Parameter("places", "3", "the number of places", whole(1, _MAX_PLACES)),
            _LOSS,
            Parameter("reward", "3", "each one's payoff at a place if both cooperate", symbol="R"),
            Parameter("sucker", "0", "the payoff for cooperating with a defector", symbol="S"),
            Parameter("temptation", "5", "the payoff for defecting on a cooperator", symbol="T"),
            Parameter("punishment", "1", "each one's payoff if both defect", symbol="P"),
        ],
        order="T > R > P > S",
        fixed=["places"],
    )
]
TYPED = [
    Entry(
        "electronic-mail",
        "Two computers confirm each other's messages, and still the players cannot coordinate",
        _electronic_mail,
        [
            _LOSS,
            Parameter("messages", "4", "the most messages that are sent", whole(1, _MAX_MESSAGES)),
            Parameter(
                "ending",
                "lost",
                "lost, if the exchange ends only by a loss; or stop, if the last needs no reply",
                lambda text: choose("ending", text, ["lost", "stop"]),
            ),
            Parameter("chance", "1/3", "the chance of game b", exact_probability, symbol="p"),
            Parameter("gain", "2", "what each gets if both take the right action", symbol="M"),
            Parameter("penalty", "3", "what a player loses by taking B alone", symbol="L"),
        ],
    )
]
