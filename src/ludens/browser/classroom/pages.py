"""All that a student's phone and the projector are sent. Nothing else of a room leaves it."""

import time
from typing import Any

from ludens.browser.classroom.room import Room, Student

_RESULTS_SHOWN, _LEADERS = 12, 8


def _stage(room: Room) -> dict[str, Any]:
    """Where a match has a chance of going on, nobody is told how long it will be."""
    match, within = room.plan["schedule"][max(len(room.rounds), 1) - 1]
    length, matches = room.terms["rounds"], room.terms["matches"]
    title = f"Round {within}" + f" of {length}" * bool(length)
    phase = "playing" if room.is_playing else "revealed" if room.rounds else "lobby"
    return {
        "phase": "over" if room.is_over else phase,
        "round": len(room.rounds),
        "title": f"Match {match} of {matches}, {title.lower()}" if matches > 1 else title,
    }


def terms_text(room: Room) -> str:
    terms, rounds = room.terms, room.terms["rounds"]
    length = "There is one round." if rounds == 1 else f"There are {rounds} rounds."
    if rounds is None:
        length = (
            f"After each round, play goes on with a chance of {100 * terms['continuation']:g}%."
        )
    if terms["activity"] == "tournament":
        return f"Your strategy plays a match against every strategy, itself included. {length}"
    partners = "You keep the same partners." * (rounds != 1)
    if terms["partners"] == "changing":
        partners = "Partners and roles are drawn again for each round."
    again = f"There are {terms['matches']} such matches, each with a new draw of partners."
    return " ".join(filter(None, [length, partners, again * (terms["matches"] > 1)]))


def phone(room: Room, student: Student) -> dict[str, Any]:
    """Its `version` changes only with the rest, so it gives no count of the others' moves."""
    shown = {"version": student.signal.version, "status": student.status}
    if student.status == "removed":
        return shown
    roles = room.setup["roles"]
    role = roles[student.seat] if student.group or len({*roles}) == 1 else None
    shown |= _stage(room) | {
        "nickname": student.nickname,
        "role": role,
        "instructions": room.instructions[role] if role else "",
        "score": student.score,
        "results": student.results[-_RESULTS_SHOWN:],
        "entry": student.entry,
        "is_seated": bool(play := room.play_of(student)),
        "prompt": None,
    }
    if play and (prompt := play.prompts.get(student.seat)):
        seconds = room.terms["seconds"]
        left = max(0, play.asked_at + seconds - time.monotonic()) if seconds else None
        shown["prompt"] = prompt | {"turn": room.turn_of(student), "seconds": left}
    elif play and student.last_move:
        last_turn = f"{len(room.rounds)}.{len(play.moves[student.seat]) - 1}"
        shown["has_moved"] = student.last_move[0] == last_turn
    return shown


def _is_done(room: Room, student: Student) -> bool | None:
    """Where players take turns, whose turn it is may be secret until the group has finished."""
    if room.terms["activity"] == "tournament":
        return student.entry is not None
    if not (play := room.play_of(student)):
        return None
    has_moved = room.setup["is_at_once"] and bool(play.moves[student.seat])
    return has_moved or play.payoffs is not None


def projector(room: Room) -> dict[str, Any]:
    students = [own for own in room.students if own.status != "removed"]
    leaders = sorted((own for own in students if own.results), key=lambda own: -own.score)
    voids = (play.void for plays in room.rounds[: room.revealed][-1:] for _, play in plays)
    void = next(filter(None, voids), "")
    return _stage(room) | {
        "version": room.signal.version,
        "revealed": room.revealed,
        "figures": [
            room.revealed,
            room.rankings,
            room.is_compared,
            len(students) * bool(room.ranking),
        ],
        "is_locked": room.is_locked,
        "instructions": room.instructions,
        "trouble": room.trouble or (void and f"A group's round earned no points. {void}"),
        "students": [
            [own.number, own.nickname, own.status, _is_done(room, own)] for own in students
        ],
        "leaders": [[own.nickname, own.score, own.stood_in] for own in leaders[:_LEADERS]],
    }
