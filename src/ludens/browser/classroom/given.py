"""Reading what a lecturer or a student sends."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ludens.browser.uploads import uploads_in
from ludens.runtime.errors import InputError
from ludens.runtime.limits import classroom as limits

_NUMBER = re.compile(r"-?([0-9]{1,12}(\.[0-9]{0,12}|/[0-9]{1,12})?|\.[0-9]{1,12})")
# Some phones have no decimal point. 1,000 could mean two things, and is refused.
_DECIMAL_COMMA = re.compile(r",(?![0-9]{3}$)")
_LONGEST_WAIT, _LONGEST_NAME = 3_600, 200


def whole(name: str, value: Any, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}.")
    return value


def _one_of(body: Mapping[str, Any], name: str, *words: str) -> str:
    if (word := body.get(name, words[0])) not in words:
        raise InputError(f"The {name} must be one of: {', '.join(words)}.")
    return word


def game_in(body: Mapping[str, Any]) -> dict[str, Any]:
    source, files = body["game"].get("source"), body["game"].get("files")
    if not isinstance(source, str) or not source.strip():
        raise InputError("Name a game, such as stag-hunt.")
    limits.MAX_CLASS_GAME_BYTES.require(len(source) + sum(map(len, uploads_in(files).values())))
    return {"source": source, "files": files or {}}


def terms_in(body: Mapping[str, Any]) -> dict[str, Any]:
    """`rounds` is None where a match has a chance of going on."""
    chance, robot = body.get("continuation"), body.get("robot", "equilibrium")
    if chance is not None and (type(chance) not in (int, float) or not 0 <= chance < 1):
        raise InputError("The chance of going on must be at least 0 and less than 1.")
    if not isinstance(robot, str) or not 0 < len(robot.strip()) <= _LONGEST_NAME:
        raise InputError("Name the robots' strategy, such as equilibrium or tit-for-tat.")
    most = limits.MAX_CLASS_ROUNDS
    rounds = whole("The number of rounds", body.get("rounds", 1), 1, most)
    matches = whole("The number of matches", body.get("matches", 1), 1, most)
    most.require(matches * (rounds if chance is None else 1))
    mode = _one_of(body, "mode", "class", "rehearsal", "alone")
    return {
        "mode": mode,
        "activity": _one_of(body, "activity", "play", "tournament"),
        "partners": _one_of(body, "partners", "fixed", "changing"),
        "rounds": rounds if chance is None else None,
        "continuation": chance,
        "matches": matches,
        "robot": robot.strip(),
        "seconds": whole("The time for a move", body.get("seconds", 0), 0, _LONGEST_WAIT),
        "automatic": mode == "alone" or body.get("automatic") is True,
        "seat": whole("The seat", body.get("seat", 0), 0, limits.MAX_CLASS_SEATS),
    }


def instructions_in(body: Mapping[str, Any], roles: list[str]) -> dict[str, str]:
    texts = body.get("instructions", {})
    if not isinstance(texts, dict) or not all(
        role in roles and isinstance(text, str) for role, text in texts.items()
    ):
        raise InputError("Give the instructions as a text for each of the game's roles.")
    limits.MAX_INSTRUCTIONS.require(max(map(len, texts.values()), default=0))
    return texts


def nickname_in(text: str) -> str:
    nickname = " ".join(unicodedata.normalize("NFKC", text).split())
    limits.MAX_NICKNAME.require(len(nickname))
    if not nickname or not nickname.replace("\u200d", "").isprintable():
        raise InputError("Choose a nickname of letters, digits or signs that can be seen.")
    return nickname


def move_in(choice: Any, prompt: Mapping[str, Any]) -> int | str:
    """The position of an action, or an exact number as text."""
    if prompt["actions"]:
        if type(choice) is not int or not 0 <= choice < len(prompt["actions"]):
            raise InputError("Choose one of the actions on your screen.")
        return choice
    text = _DECIMAL_COMMA.sub(".", str(choice).strip().replace("\N{MINUS SIGN}", "-"))
    low, high = prompt["low"], prompt["high"]
    with suppress(ZeroDivisionError):
        if _NUMBER.fullmatch(text):
            amount = Fraction(text)
            if Fraction(low or amount) <= amount <= Fraction(high or amount):
                return str(amount)
    ends = "".join(f" {word} {end}" for word, end in [("from", low), ("up to", high)] if end)
    raise InputError(f"Type a number{ends}, with at most 12 digits on each side of the point.")


def entry_in(body: Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(rule := body.get("rule"), str):
        limits.MAX_ENTERED_RULE.require(len(rule))
        return {"rule": rule}
    if not isinstance(table := body.get("table"), list) or len(table) != 5:
        raise InputError("Enter a rule, or a table of five percentages.")
    return {"table": [whole("A percentage", own, 0, 100) for own in table]}
