"""Reading a move from a reply in words.

A reply is read only where it states a move and nothing else, since one that merely mentions a move,
as in "I will not defect", may mean the opposite.
"""

import json
import re
from contextlib import suppress
from typing import Any

from ludens.games.labels import spells_out
from ludens.runtime.errors import InputError, quoted

_THOUGHTS = re.compile(r"(?is)<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)")
_FENCE = re.compile(r"(?m)^```\w*$")
_FIELDS = ("answer", "move", "action", "choice")
_TAG = re.compile(rf"(?i)(?:(?:my|the|final) )*(?:{'|'.join(_FIELDS)})(?: is:?|:)(.*)")
_LEAD_IN = re.compile(
    r"(?i)I(?: will| would|['’]ll|['’]d)?(?: (?:choose|pick|play|select|go with)(?: to)?)? (.*)"
)
_MARKED = re.compile(
    rf"(?is)<({'|'.join(_FIELDS)})>([^<]*)</\1>"
    r"|\${0,2}\\boxed\{(?:\\text\w*\{([^{}]*)\}|([^{}]*))\}\$*"
)
_GLOSSED = re.compile(r"([^(]+) \(([^()]+)")
_OPENING, _CLOSING = " \t\"'“‘*_`#([<", " \t\"'”’*_`)]>.!"


def read_move(reply: Any, actions: tuple[str, ...]) -> int:
    """The position of the action that a reply states.

    It is in a line of the form ``Answer: X``, in a JSON object's ``answer``, or else alone in the
    last line. Of lines that disagree none counts, unless the last is a ``Final answer: X``.

    Example:
        >>> read_move("C is tempting, but no.\\n**Answer:** D", ("C", "D"))
        1
    """
    if not isinstance(reply, str):
        raise InputError(f"it returned {quoted(reply)}, which is not text")
    text = _MARKED.sub(_unmarked, _FENCE.sub("", _THOUGHTS.sub("", reply))).strip()
    lines = [line.strip() for line in _from_json(text).splitlines() if line.strip()]
    if reply.strip() in actions:
        return actions.index(reply.strip())
    tags = (_TAG.fullmatch(line.replace("**", "").lstrip(_OPENING)) for line in lines)
    tagged = [tag for tag in tags if tag and tag[1].strip(_CLOSING)]
    if is_final := bool(tagged) and "final" in tagged[-1][0].casefold():
        del tagged[:-1]
    stated = [tag[1] for tag in tagged] or lines
    if tagged and not is_final and _move(lines[-1], actions) is not None:
        stated.append(lines[-1])  # It may have changed its mind.
    moves = [_move(line, actions) for line in stated]
    if not moves or moves[-1] is None or len(set(moves) - {None}) > 1:
        raise InputError(f"the answer {quoted(reply)} does not state one of the actions")
    return moves[-1]


def _unmarked(mark: re.Match[str]) -> str:
    return f"\nAnswer: {mark[2].strip()}\n" if mark[1] else mark[3] or mark[4] or ""


def _from_json(text: str) -> str:
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(text), dict):
            return "\n".join(str(own) for key, own in fields.items() if key.casefold() in _FIELDS)
    return text


def _move(line: str, actions: tuple[str, ...]) -> int | None:
    phrases = [line.strip(), _bare(line)]
    if lead_in := _LEAD_IN.fullmatch(_bare(line)):
        phrases.append(_bare(lead_in[1]))
    for phrase in phrases:
        if phrase in actions:
            return actions.index(phrase)
        if len(fitting := [k for k, own in enumerate(actions) if _fits(phrase, own)]) == 1:
            return fitting[0]
    # Both parts of "C (cooperate)" must name the move, since "C (not really)" does not.
    if glossed := _GLOSSED.fullmatch(_bare(line)):
        named, gloss = (_move(part, actions) for part in glossed.groups())
        return named if named == gloss else None
    return None


def _bare(text: str) -> str:
    return text.lstrip(_OPENING).rstrip(_CLOSING)


def _fits(phrase: str, action: str) -> bool:
    """In any letter case. C and D may be written in full, and ``Offer 5`` as its number."""
    typed = phrase.casefold()
    is_its_number = typed[-1:].isdigit() and action.split()[-1:] == [typed]
    return typed == action.casefold() or spells_out(typed, action) or is_its_number
