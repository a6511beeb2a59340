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
    openings = room.setup.get("openings") or [""] * len(room.setup["players"])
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
                        *(own["observation"] or openings[seat], own["choice"], other),
                        play.payoffs[seat] if turn == len(made) - 1 else None,
                        int(play.is_robots(seat, turn)),
                    )


def ranking(room: Room) -> Rows:
    yield "subject", "rank", "score", "final_share", "strategy", "robot"
    for own in room.ranking:
        strategy = own["entry"].get("rule") or " ".join(map(str, own["entry"]["table"]))
        is_robot = int(own["student"] is None)
        yield own["name"], own["rank"], own["score"], own["shares"][-1], strategy, is_robot


def offered(room: Room) -> dict[str, Any]:
    if room.terms["activity"] == "tournament":
        return {"ranking.csv": ranking}
    return {"log.csv": log}


def as_csv(rows: Rows) -> str:
    text = StringIO()
    cells = (
        [harmless_cell(own) if own and isinstance(own, str) else own for own in row] for row in rows
    )
    csv.writer(text).writerows(cells)
    return text.getvalue()
