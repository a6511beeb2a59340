"""An outline that is drawn with lines, as ludens prints one, in the words of a typed outline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ludens.formats.language.settings import Preamble, lines_of, quoted_label
from ludens.games.formulas.parser import Span

BRANCH = re.compile(r"(?m)^([^\S\n]|[│|](?!-))*+(?:([├|+])|[└`])[─-]([─*o-]?)[^\S\n]")
_ORDER = re.compile(r"Payoffs are to (.*?)(?:, and at an end |\.(?: A player| [*o] marks|\n|$))")
_CUT = re.compile(r"[….] [\d,]+ more (?:node|action)s?$")
_NAME = r'(?: ".*")?'
_END = re.compile(rf'(?P<action>.*?): (?P<after>[^:"]*?){_NAME}')
_FORK = re.compile(
    r'(?:(?P<action>.*?): )??(?P<after>[^:{"]+?)'
    r"(?: \{(?P<label>.*?)\}| #\d+| (?:start|after )[^:]*?#\S*)?"
    rf"(?: \[belief [^]]*\])?(?: \(pays [^)]*\))?{_NAME}"
)
_CHANCE = re.compile(r"(.*) \(([^()]*)\)")
_SHORTENED = re.compile(r".{30}[….].{29}")
_LONGEST_PRINTED = 2_000
_WHOLE = "Write the whole game with `ludens convert GAME FILE.game`"


@dataclass
class _Branch:
    line: Span
    column: int
    is_last: bool = True
    is_played: bool = False
    parent: "_Branch | None" = None
    last: "_Branch | None" = None
    played: int = 0
    is_chance: bool = False


def drawn_lines(text: str, source: str, preamble: Preamble) -> list[tuple[str, Span]]:
    """Each line of the tree with an indentation. The title and the players go to the preamble."""
    lines = [Span(line, source, k) for k, line in enumerate(text.splitlines(), 1) if line.strip()]
    drawn = [k for k, line in enumerate(lines) if BRANCH.match(line.text)]
    if not drawn or not drawn[0]:
        raise lines[0][:].error("the first mover is missing above this line")
    root, end = drawn[0] - 1, drawn[-1] + 1
    for line in lines[root + 1 : end]:
        if not BRANCH.match(line.text) and line.text.strip("│| \t"):
            raise line[:].error(
                "this line is not a branch of the tree. Keep one tree, with a line for each branch"
            )
    branches = _branches(lines[root][:], [lines[k] for k in drawn])
    for line in lines_of("\n".join(text.splitlines()[: lines[root].line - 1]), source):
        preamble.takes(line)
    if root > 1 and set(lines[1].text.strip()) == {"="}:
        preamble.title = lines[0].text.strip()
    if any(own.line.text.endswith(":") for own in branches):
        return [(" " * own.column, own.line) for own in branches]
    # The note may have been wrapped anywhere.
    notes = re.sub(r"(?<!\.)\n", " ", "\n".join(own.text.strip() for own in lines[end : end + 30]))
    if not preamble.players and (order := _ORDER.search(notes[:_LONGEST_PRINTED])):
        first, _, last = order[1].rpartition(" and ")
        names = filter(None, [*first.split(", "), last])
        preamble.players = [replace(lines[end], text=quoted_label(own)) for own in names]
    return [(" " * own.column, replace(own.line, text=_typed(own))) for own in branches]


def _branches(root: Span, lines: Sequence[Span]) -> list[_Branch]:
    branches = [_Branch(root, 0)]
    path = branches.copy()
    # Plain characters do not always tell the last branch from the others.
    not_last = "├|" if any("`-" in line.text for line in lines) else "├"
    for line in lines:
        found = BRANCH.match(line.text)
        assert found
        is_last, column = (found[2] or "└") not in not_last, found.end() - len(found[3]) - 2
        own = _Branch(line[found.end() :], column, is_last, found[3] in ("*", "o"))
        while path[-1].column >= own.column:
            path.pop()
        own.parent, path[-1].last = path[-1], own
        own.parent.played += own.is_played
        branches.append(own)
        path.append(own)
    for own in branches:
        if _CUT.search(own.line.text):
            raise own.line.error(f"the outline was cut short when it was printed. {_WHOLE}")
    for own in reversed(branches):
        if own.last and not own.last.is_last:
            raise own.last.line.error(
                "the outline is cut short, since another branch should follow"
            )
    return branches


def _typed(own: _Branch) -> str:
    line, parent = own.line, own.parent
    found = len(line.text) < _LONGEST_PRINTED and (_FORK if own.last else _END).fullmatch(line.text)
    if not found:
        return line.text
    action, after = found["action"] or "", found["after"]
    chance = _CHANCE.fullmatch(action)
    if parent and chance and (parent.is_chance or (own.is_played and parent.played > 1)):
        action = quoted_label(chance[1]) + f" [{chance[2]}]" * parent.is_chance
    elif not (parent and parent.is_chance):
        action = quoted_label(action)
    if "≈" in after or (parent and parent.is_chance and chance and "≈" in chance[2]):
        raise line.error(f"a number was rounded when it was printed. {_WHOLE}")
    if own.last:
        own.is_chance = after.lower() in ("chance", "nature")
        if _SHORTENED.fullmatch(label := found["label"] or ""):
            raise line.error(f"the label in braces was cut short when it was printed. {_WHOLE}")
        after += f" [{quoted_label(label)}]" * bool(label)
    return f"{action}: {after}" if parent else after
