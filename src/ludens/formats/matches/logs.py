"""Logs with a row for each match, or for each pair. Only distinct cells are read as text."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ludens.formats.amounts import THOUSANDS
from ludens.formats.lab_logs.tables import read_table
from ludens.formats.matches.columns import ROLES, roles_in, seat_words, seats_in
from ludens.formats.matches.results import Results
from ludens.formats.matches.win_rates import number_in, scoreline, two_readings
from ludens.formats.records import heading
from ludens.games.numbers import Floats
from ludens.results.values import abridged, counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.ratings import MAX_RATED_AGENTS
from ludens.runtime.names import choose

_DRAW = re.compile(r"d|t|x|=|drawn?|(?:tied?|both_?bad)(?![a-z]).*")
_WORDS = {
    **dict.fromkeys(("w", "win", "won", "true", "yes"), 1.0),
    **dict.fromkeys(("l", "loss", "lose", "lost", "false", "no"), 0.0),
}
_UNFINISHED = ("*", "-", "?")
# So few counts may go up by one by chance.
_FEW_ROWS = 3


def read_log(source: Any, name: str, given: Mapping[str, str], landmarks: Sequence[str]) -> Results:
    for role in given:
        choose("column", role, ["first", "second", *ROLES])
    try:
        frame = read_table(source, name, landmarks, thousands=True)
    except InputError as error:
        raise InputError(str(error).replace("has no moves", "has no matches")) from None
    return _Log(frame, name, given).results()


class _Log:
    def __init__(self, frame: pl.DataFrame, name: str, given: Mapping[str, str]) -> None:
        self.frame, self.name = frame, name
        self.titles = {heading(title): title for title in frame.columns if title != "#row"}
        has = f"Its columns are {abridged(list(map(quoted, self.titles)), 12)}"
        for title in given.values():
            if title not in self.titles:
                raise InputError(f"{name} has no column {quoted(title)}. {has}.")
        if not (seats := seats_in(list(self.titles), given)):
            raise InputError(
                f"{name} needs the columns first and second. {has}: name the two, as in "
                "--columns first=home,second=away."
            )
        self.seats, self.roles = seats, roles_in(list(self.titles), seats, given)
        self.notes: list[str] = []
        self.initials: dict[str, float] = {}
        labels = {label for seat in seats for label in self._column(seat)[0] if label}
        MAX_RATED_AGENTS.require(len(labels), "Keep the agents that played most.")
        self.names = tuple(sorted(labels))
        self.positions = {label: position for position, label in enumerate(self.names)}
        self.first, self.second = (self._read(seat, self._agent).astype(np.intp) for seat in seats)

    def results(self) -> Results:
        points, matches, draws = self._tallies()
        unfinished, alone = np.isnan(points + matches), self.first == self.second
        for rows, why in (unfinished, "with no result"), (alone, "of an agent against itself"):
            if count := int(rows.sum()):
                self.notes.append(f"Left out: {counted(count, 'row')} {why}.")
        self._note_twins()
        kept, size = ~(unfinished | alone), len(self.names)
        cells = (self.first * size + self.second)[kept]
        won, lost, drawn = (
            np.bincount(cells, own[kept], size**2).reshape(size, size).astype(float)
            for own in (points, matches - points, draws)
        )
        is_counted = "win_rate" not in self.roles or not {"count", "wins"}.isdisjoint(self.roles)
        return Results(self.names, won + lost.T, drawn + drawn.T, is_counted, tuple(self.notes))

    def _tallies(self) -> tuple[Floats, Floats, Floats]:
        """For each row, the first agent's points, the matches and the draws among them."""
        roles, ones = self.roles, np.ones(self.frame.height)
        count = self._counts(roles["count"]) if "count" in roles else ones
        draws = self._read(roles["draws"], _tally) if "draws" in roles else 0 * ones
        if "wins" in roles and ("losses" in roles or "count" in roles):
            wins = self._read(roles["wins"], _count)
            if "losses" in roles:
                count = wins + self._read(roles["losses"], _count) + draws
            self._refuse(wins + draws > count, "there are more wins and draws than matches")
            return wins + draws / 2, count, draws
        if "win_rate" in roles:
            return self._read(roles["win_rate"], _rate) * count, count, draws
        self._refuse(draws > 1, "the column of draws must mark each with 1 or yes, or be renamed")
        shares = np.where(draws > 0, 0.5, self._shares())
        return shares * count, count, 4 * shares * (1 - shares) * count

    def _counts(self, title: str) -> Floats:
        counts = self._read(title, _count)
        if title != "count" and len(counts) > _FEW_ROWS and (np.diff(counts) == 1).all():
            raise InputError(
                f"The column {quoted(title)} of {self.name} goes up by one in each row. If it "
                "numbers the matches, delete it. If it counts them, call it count."
            )
        return counts

    def _shares(self) -> Floats:
        """The first agent's result in each row."""
        roles = self.roles
        if seat_words(self.seats)[0] == "winner":
            return np.ones(self.frame.height)
        if "winner" in roles and roles.get("result", "score") == "score":
            return self._naming(roles["winner"], self._winner)
        if "result" in roles:
            return self._naming(roles["result"], self._result)
        if "first_score" in roles and "second_score" in roles:
            own, other = self._scores([roles["first_score"], roles["second_score"]])
            self.notes.append("The higher score wins a match, by whatever margin.")
            return (np.sign(own - other) + 1) / 2
        raise InputError(
            f"{self.name} needs a column result, with 1, 0.5 or 0 for the first agent, or a column "
            "winner. If it has another name, give that, as in --columns result=points."
        )

    def _scores(self, titles: Sequence[str]) -> list[Floats]:
        """Beside 950, a score of 1,200 may be higher or lower, unless another such as 0,5 tells."""
        cells = [cell for title in titles for cell in self._column(title)[0]]
        marked = [cell for cell in cells if re.search("[.,]", cell)]
        is_mixed = any(re.fullmatch("-?[1-9][0-9]+", cell) for cell in cells)
        if marked and is_mixed and all(map(THOUSANDS.fullmatch, marked)):
            raise InputError(f"In {self.name}, the score {two_readings(marked[0])}.")
        return [self._read(title, _score) for title in titles]

    def _naming(self, title: str, read: Callable[[str], float]) -> Floats:
        """Results from a column whose cells may be the winner's name."""
        labels, codes = self._column(title)
        self.initials = self._initials(set(map(heading, labels)), read == self._result)
        named = np.array([self.positions.get(label, -1) for label in labels])[codes]
        is_name = (named == self.first) | (named == self.second)
        if read == self._result:
            # An agent may be called 1 or W, so names count only if nothing else explains them.
            try:
                return self._signed(self._read(title, read))
            except InputError:
                if not is_name.any():
                    raise
        if not is_name.any():
            return self._signed(self._read(title, read))
        others = self._read(title, self._drawn, ~is_name)
        return np.where(is_name, named == self.first, others)

    def _initials(self, words: set[str], are_results: bool) -> dict[str, float]:
        """The results for which the seats' initials stand, if the column is written in those.

        Among W, L and T, a T is a tie and not the team. Beside R, an L is the left and not a loss.
        """
        first, second = (own[0] for own in seat_words(self.seats))
        telling = {own for own in (first, second) if not _DRAW.fullmatch(own)}
        if are_results:
            telling -= _WORDS.keys()
        initials = {first: 1.0, second: 0.0} if first != second else {}
        return initials if telling & words else {}

    def _signed(self, shares: Floats) -> Floats:
        if not (shares < 0).any():
            return shares
        self._refuse(
            (shares > 0) & (shares < 1),
            "this result is a fraction, but others are -1. Write 1, 0.5 and 0 throughout, or 1, 0 "
            "and -1",
        )
        self.notes.append("Results are read as 1 for a win, 0 for a draw and -1 for a loss.")
        return (shares + 1) / 2

    def _result(self, cell: str) -> float:
        if not cell or cell in _UNFINISHED:
            return math.nan
        if (word := heading(cell)) in _WORDS and word not in self.initials:
            return _WORDS[word]
        if score := scoreline(cell):
            return (np.sign(score[0] - score[1]) + 1) / 2
        if (share := number_in(cell)) is not None:
            if 0 <= share <= 1 or share == -1:
                return share
        elif (share := self._seat(word)) is not None:
            return share
        raise InputError(
            f"{quoted(cell)} is not a result. Write 1, 0.5 or 0 for the first agent, or 1-0, ½-½ "
            "or 0-1, as text that no spreadsheet turns into a date"
        )

    def _winner(self, cell: str) -> float:
        share = self._seat(heading(cell))
        return self._drawn(cell) if share is None else share

    def _drawn(self, cell: str) -> float:
        if _DRAW.fullmatch(heading(cell)):
            return 0.5
        if cell in _UNFINISHED:
            return math.nan
        what = f"the winner {quoted(cell)} is neither of the two" if cell else "there is no winner"
        raise InputError(f"{what}. Write the winner's name, draw, or * for an unfinished match")

    def _seat(self, word: str) -> float | None:
        """The result that a word such as ``model_a``, ``white`` or ``H`` stands for."""
        for share, title, own in zip((1.0, 0.0), self.seats, seat_words(self.seats), strict=True):
            if word in (title, own, f"{own}_win", f"{own}_wins"):
                return share
        if word in self.initials:
            return self.initials[word]
        return 0.5 if _DRAW.fullmatch(word) else {"first": 1.0, "second": 0.0}.get(word)

    def _agent(self, cell: str) -> float:
        if not cell:
            raise InputError("an agent's name is missing")
        return self.positions[cell]

    def _note_twins(self) -> None:
        plain = {name: re.sub(r"[\s_.-]", "", name.casefold()) for name in self.names}
        uses = Counter(plain.values())
        if twins := [quoted(name) for name in self.names if uses[plain[name]] > 1]:
            self.notes.append(
                f"These are spelt almost alike, and rated apart: {abridged(twins, 6)}."
            )

    def _column(self, title: str) -> tuple[list[str], NDArray[Any]]:
        """The distinct cells, of which the last is blank, and each row's position among them."""
        column = self.frame[self.titles[title]]
        labels = [*cast(pl.Enum, column.dtype).categories, ""]
        return labels, column.to_physical().cast(pl.Int64).fill_null(len(labels) - 1).to_numpy()

    def _read(self, title: str, read: Callable[[str], float], rows: Any = True) -> Floats:
        labels, codes = self._column(title)
        rows, values = np.broadcast_to(rows, len(codes)), np.full(len(labels), np.nan)
        for code in np.flatnonzero(np.bincount(codes[rows])).tolist():
            try:
                values[code] = read(labels[code])
            except InputError as error:
                self._refuse(rows & (codes == code), str(error))
        return values[codes]

    def _refuse(self, rows: NDArray[np.bool_], why: str) -> None:
        if rows.any():
            raise InputError(f"{self.name}, row {self.frame['#row'][int(rows.argmax())]}: {why}.")


def _score(cell: str) -> float:
    if not cell or cell in _UNFINISHED:
        return math.nan
    if (number := number_in(cell)) is None:
        raise InputError(f"{quoted(cell)} is not a number")
    return number


def _count(cell: str) -> float:
    if not re.fullmatch(r"[0-9]{0,15}(?:[.,]5|1⁄2)?", cell):
        raise InputError(f"{quoted(cell)} is not a number of matches, such as 12 or 1200")
    return _score(cell)


def _tally(cell: str) -> float:
    return _WORDS.get(cell.casefold(), 0.0) if cell.casefold() in (*_WORDS, "") else _count(cell)


def _rate(cell: str) -> float:
    if (rate := _score(cell)) < 0 or rate > 1:
        raise InputError(f"{quoted(cell)} is not a win rate from 0 to 1, or from 0% to 100%")
    return rate
