"""Six of the games in Berne's *Games People Play* (1964), as trees.

Berne describes the moves and the hidden reward, and gives no numbers. Those here are illustrative:
they are chosen so that the stated preferences lead to straight dealing, and the impulsive ones
make the first player want the game.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from ludens.catalog.entries import Catalog, Entry, Parameter, whole
from ludens.games.motives import HiddenMotives
from ludens.games.numbers import exact_probability
from ludens.games.trees import Tree, chance, choice
from ludens.runtime.limits.games import MAX_MOTIVE_ROUNDS

# An end of the game: the first player's stated payoff, the other's, and the first's impulsive one.
End = Callable[[Any, Any, Any], Any]


def _kick_me(end: End) -> Any:
    kicked = choice(
        "Victim", {"Complain": end(-2, 0, 4), "Apologise": end(-1, 2, 0)}, knows="Attacked"
    )
    other = choice("Other", {"Attack": kicked, "Ignore": end(0, -1, -1)}, knows="Annoyed")
    return choice("Victim", {"Behave": end(2, 1, 0), "Annoy": other}, knows="Start")


def _aint_it_awful(end: End) -> Any:
    helped = choice(
        "Sufferer", {"Recover": end(3, 2, 1), "Lament on": end(-1, -2, 4)}, knows="Helped"
    )
    helper = choice("Helper", {"Help": helped, "Change the subject": end(0, 0, -1)}, knows="Asked")
    return choice("Sufferer", {"Cope": end(1, 0, 0), "Show distress": helper}, knows="Start")


def _yes_but(end: End, rounds: int) -> Any:
    rest = end(0, -rounds, 3 * rounds)
    for rejected in reversed(range(rounds)):
        answers = {"Accept": end(2, 1 - rejected, 3 * rejected), "Reject": rest}
        asker = choice("Asker", answers, knows=f"Advice {rejected + 1}")
        moves = {"Withdraw": end(0, -rejected, 3 * rejected), "Advise": asker}
        rest = choice("Adviser", moves, knows=f"Request {rejected + 1}")
    return rest


def _courtroom(end: End) -> Any:
    verdict = chance({"Upheld": ("1/2", end(1, 1, 6)), "Dismissed": ("1/2", end(-3, 1, 0))})
    judge = choice(
        "Judge", {"Hear the case": verdict, "Decline": end(0, 0, -1)}, knows="Appealed to"
    )
    return choice("Plaintiff", {"Talk it over": end(2, 0, 0), "Accuse": judge}, knows="Start")


def _now_ive_got_you(end: End) -> Any:
    caught = choice(
        "Accuser", {"Settle": end(1, 2, 0), "Pounce": end(-1, -5, 6)}, knows="Saw a slip"
    )
    work = chance({"Slip": ("1/3", caught), "No slip": ("2/3", end(3, 2, 0))})
    moves = {"Trust a handshake": work, "Put it in writing": end(2, 1, 0)}
    return choice("Contractor", moves, knows="Start")


def _schlemiel(end: End, rounds: int) -> Any:
    rest = end(1 - rounds, 3 - rounds, 3 * rounds)
    for forgiven in reversed(range(rounds)):
        answers = {
            "Forgive": rest,
            "Snap": end(-2 - forgiven, -forgiven - 1, 3 * forgiven + 2),
            "Refuse the apology": end(-1 - forgiven, 0.5 - forgiven, 3 * forgiven - 1),
        }
        host = choice("Host", answers, knows=f"Mess {forgiven + 1}")
        moves = {"Behave": end(2 - forgiven, 3 - forgiven, 3 * forgiven), "Make a mess": host}
        rest = choice("Guest", moves, knows=f"Occasion {forgiven + 1}")
    return rest


def _entry(
    name: str,
    title: str,
    story: str,
    players: tuple[str, str],
    moves: Callable[..., Any],
    rounds: int | None = None,
) -> Entry[Tree]:
    comment = f"{story} After Berne (1964), who gives no numbers: these are illustrative."

    def build(weight: Fraction, **length: int) -> Tree:
        stated, impulsive = (
            Tree(
                moves(partial(_end, felt), **length),
                players,
                f"{title} (illustrative numbers)",
                comment,
            )
            for felt in (False, True)
        )
        return HiddenMotives(stated, impulsive).blend(weight)

    parameters = [
        Parameter("weight", "0.5", "the weight on impulsive preferences", exact_probability, "w")
    ]
    if rounds:
        meaning = "how often it can be repeated"
        parameters.append(Parameter("rounds", str(rounds), meaning, whole(1, MAX_MOTIVE_ROUNDS)))
    return Entry(name, f"{story} Illustrative numbers.", build, parameters)


def _end(felt: bool, stated: Any, other: Any, impulsive: Any) -> tuple[Any, Any]:
    return impulsive if felt else stated, other


MOTIVES = Catalog(
    "game with hidden motives",
    [
        _entry(
            "kick-me",
            "Kick Me",
            "One annoys, is attacked and complains; the hidden reward is sympathy.",
            ("Victim", "Other"),
            _kick_me,
        ),
        _entry(
            "aint-it-awful",
            "Ain't It Awful",
            "One shows distress and gets help; the hidden reward is sympathy.",
            ("Sufferer", "Helper"),
            _aint_it_awful,
        ),
        _entry(
            "why-dont-you-yes-but",
            "Why Don't You, Yes But",
            "One asks for advice and rejects it; the hidden reward is blamelessness.",
            ("Asker", "Adviser"),
            _yes_but,
            rounds=1,
        ),
        _entry(
            "courtroom",
            "Courtroom",
            "One accuses a partner before a judge; the hidden reward is vindication.",
            ("Plaintiff", "Judge"),
            _courtroom,
        ),
        _entry(
            "now-ive-got-you",
            "Now I've Got You",
            "One waits for a slip and pounces; the hidden reward is justified anger.",
            ("Accuser", "Contractor"),
            _now_ive_got_you,
        ),
        _entry(
            "schlemiel",
            "Schlemiel",
            "One makes a mess and apologises; the hidden reward is forgiveness, or a grievance.",
            ("Guest", "Host"),
            _schlemiel,
            rounds=2,
        ),
    ],
)
