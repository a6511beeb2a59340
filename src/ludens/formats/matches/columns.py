"""What logs of matches call their columns."""

from collections.abc import Mapping, Sequence

Pair = tuple[str, str]

_SEATS = [
    ("first", "second"),
    ("white", "black"),
    ("home", "away"),
    ("home", "visitor"),
    ("left", "right"),
    *((own, "opponent") for own in ("player", "agent", "team", "model", "name")),
    ("a", "b"),
    ("1", "2"),
    ("0", "1"),
    ("winner", "loser"),
]
_NOUNS = ("", "player", "agent", "team", "model", "bot", "policy", "strategy", "p", "name", "id")
_SCORES = ("score", "points", "pts", "goals", "payoff", "reward", "return")
# The other columns, each with its usual names.
ROLES = {
    "result": ("result", "outcome", "score", "win", "won", "first_won"),
    "winner": ("winner", "won_by"),
    "first_score": (),
    "second_score": (),
    "wins": ("wins",),
    "losses": ("losses",),
    "draws": ("draws", "ties", "draw", "tie"),
    "win_rate": ("win_rate", "winrate", "rate"),
    "count": ("count", "n", "matches", "games", "times", "frequency", "freq"),
}


def _spelt(titles: Sequence[str], word: str, nouns: Sequence[str]) -> str | None:
    """The title that joins the word to one of the nouns, as in ``model_a`` or ``HomeTeam``."""
    bare = {title.replace("_", ""): title for title in titles}
    spellings = (own for noun in nouns for own in (noun + word, word + noun))
    return next((bare[own] for own in spellings if own in bare), None)


def _pair(titles: Sequence[str], words: Sequence[Pair], nouns: Sequence[str]) -> Pair | None:
    for pair in words:
        for noun in nouns:
            first, second = (_spelt(titles, word, [noun]) for word in pair)
            if first and second and not first.isdigit():
                return first, second
    return None


def seats_in(titles: Sequence[str], given: Mapping[str, str]) -> Pair | None:
    """The two columns that name the agents."""
    usual = _pair(titles, _SEATS, _NOUNS) or ("first", "second")
    seats = given.get("first", usual[0]), given.get("second", usual[1])
    return seats if {*seats} <= {*titles} else None


def heads_a_log(titles: Sequence[str], given: Mapping[str, str]) -> bool:
    """Two columns for agents are not enough, since a table's agents may be A and B."""
    if not (seats := seats_in(titles, given)):
        return False
    outcomes = roles_in(titles, seats, given).keys() - {"count", "draws"}
    return bool(outcomes) or seat_words(seats)[0] == "winner"


def seat_words(seats: Pair) -> Pair:
    """What tells the two titles apart, such as ``a`` and ``b`` in ``model_a`` and ``model_b``."""
    first, second = (own.replace("_", "") for own in seats)
    for words in _SEATS:
        if _spelt([first], words[0], _NOUNS) and words[1] in second:
            return words
    return first, second


def roles_in(titles: Sequence[str], seats: Pair, given: Mapping[str, str]) -> dict[str, str]:
    """The column for each of `ROLES` that the log has."""
    others = [title for title in titles if title not in (*seats, *given.values())]
    found = {
        role: title
        for role, usual in ROLES.items()
        if (title := next((own for own in usual if own in others), None))
    }
    first, second = (own.replace("_", "") for own in seats)
    words = [seat_words(seats), (first, second), ("", second), ("1", "2"), ("a", "b")]
    if scores := _pair(others, words, _SCORES):
        found["first_score"], found["second_score"] = scores
    if tallies := _pair(others, words, ["wins"]):
        found["wins"], found["losses"] = tallies
    if found.get("result") == found.get("first_score"):
        found.pop("result", None)
    # Beside the result of a match, wins are a record so far, and a rate may be of anything.
    if "winner" in (*found, seat_words(seats)[0]) or found.get("result") in ("result", "outcome"):
        totals = {"wins", "losses", "win_rate"} | ({"draws"} if "wins" in found else set())
        found = {role: title for role, title in found.items() if role not in totals}
    if given.keys() - {"first", "second", "count", "draws"}:
        found = {role: found[role] for role in ("count", "draws") if role in found}
    return found | {role: title for role, title in given.items() if role in ROLES}
