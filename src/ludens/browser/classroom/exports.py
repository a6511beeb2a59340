"""A class's revealed rounds as tidy tables."""

import csv
from collections.abc import Iterator, Sequence
from io import StringIO
from typing import Any

from ludens.browser.classroom.room import Room
from ludens.formats.logs import harmless_cell

Rows = Iterator[Sequence[Any]]


def log(room: Room) -> Rows:
    """A row for each decision in a student's seat. Only a round's last row has its payoff."""
    yield (
        *("subject", "supergame", "round", "group", "role", "observation"),
        *("choice", "other_choice", "payoff", "robot"),
    )
    for number, plays in enumerate(room.rounds[: room.revealed], 1):
        for group, play in plays:
            place = group.supergame, number - group.first + 1, group.number
            for seat, student in enumerate(play.students):
                made = play.decisions[seat] if student else []
                replies = play.decisions[1 - seat] if len(play.students) == 2 else []
                other = replies[0]["choice"] if len(replies) == len(made) == 1 else None
                for turn, own in enumerate(made):
                    assert student
                    assert play.payoffs
                    yield (
                        *(student.nickname, *place, room.setup["players"][seat]),
                        *(own["observation"], own["choice"], other),
                        play.payoffs[seat] if turn == len(made) - 1 else None,
                        int(play.is_robots(seat, turn)),
                    )


def games(room: Room) -> Rows:
    yield "game_id", "row", "col", "row_payoff", "col_payoff"
    yield from ((room.code, *cell) for cell in room.setup["cells"])


def choices(room: Room) -> Rows:
    """`fit` models first play, so this has each student's first choice."""
    yield "game_id", "role", "action", "subject"
    seen = set()
    for plays in room.rounds[: room.revealed]:
        for _, play in plays:
            for seat, _ in sorted(play.own):
                if (student := play.students[seat]) and student not in seen:
                    seen.add(student)
                    choice = play.decisions[seat][0]["choice"]
                    yield room.code, ("row", "col")[seat], choice, student.nickname


def ranking(room: Room) -> Rows:
    yield "subject", "rank", "score", "final_share", "strategy", "robot"
    for own in room.ranking:
        strategy = own["entry"].get("rule") or " ".join(map(str, own["entry"]["table"]))
        is_robot = int(own["student"] is None)
        yield own["name"], own["rank"], own["score"], own["shares"][-1], strategy, is_robot


def offered(room: Room) -> dict[str, Any]:
    if room.terms["activity"] == "tournament":
        return {"ranking.csv": ranking}
    for_fit = {"games.csv": games, "choices.csv": choices}
    return {"log.csv": log} | (for_fit if room.setup["cells"] else {})


def as_csv(rows: Rows) -> str:
    text = StringIO()
    cells = (
        [harmless_cell(own) if own and isinstance(own, str) else own for own in row] for row in rows
    )
    csv.writer(text).writerows(cells)
    return text.getvalue()
