"""What Gambit's two formats share: tokens, quoted text and lists of labels."""

import re
from collections.abc import Callable
from itertools import islice

from ludens.games.validation import numbered_labels
from ludens.runtime.errors import InputError, quoted

STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'[\s,]*+({STRING}|[{{}}"]|[^\s,{{}}"]++|\Z)', re.DOTALL)
ESCAPE = re.compile(r'\\(?:(["\\])|u(?!d[89a-f])[0-9a-f]{4}|U00(?:0[1-9a-f]|10)[0-9a-f]{4})')
# Gambit refuses all but printable ASCII, and misreads a backslash before a quote or another one.
_UNSAFE_IN_TEXT = re.compile(r"[^ -~\n]|\\(?![a-tv-zA-TV-Z0-9])")
UNSAFE_IN_LABELS = re.compile(rf"{_UNSAFE_IN_TEXT.pattern}|\n|\A | (?= |\Z)")
_WORD = re.compile(r"[^\s,]+")
_LINE_END = re.compile(r"\r\n?|\n")


class Scanner:
    """The tokens of a header, one ahead, with line numbers worked out only for messages."""

    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text, source
        self.move_to(0)

    def move_to(self, offset: int) -> None:
        found = _TOKEN.match(self.text, offset)
        assert found
        self.token, (self.start, self.end) = found[1], found.span(1)

    def place(self, offset: int | None = None) -> str:
        before = self.text[: min(self.start if offset is None else offset, len(self.text.rstrip()))]
        return f"{self.source}, line {1 + len(_LINE_END.findall(before))}"

    def expected(self, what: str) -> InputError:
        found = quoted(self.token) if self.token else "the end of the file. Is it cut short?"
        found = "a quotation mark that is never closed" if self.token == '"' else found
        stop = "." if self.token else ""
        return InputError(f"{self.place()}: expected {what}, but found {found}{stop}")

    def take(self, pattern: str, what: str) -> str:
        token = self.token
        if not re.fullmatch(pattern, token, re.DOTALL):
            raise self.expected(what)
        self.move_to(self.end)
        return token

    def string(self, what: str) -> str:
        text = self.take(STRING, f"{what} in quotation marks")[1:-1]
        return ESCAPE.sub(lambda found: found[1] or chr(int(found[0][2:], 16)), text)

    def labels(self, what: str, blank: str) -> tuple[str, ...]:
        """A list in braces. Gambit allows blank and repeated labels, which are numbered."""
        self.take(r"\{", f"{{ before {what}")
        labels: list[str] = []
        while self.token != "}" or not labels:
            labels.append(self.string(f"one of {what}"))
        self.move_to(self.end)
        return numbered_labels(labels, blank)

    def header(self, word: str, version: str, form: str) -> tuple[str, tuple[str, ...]]:
        """The title and the players, after the words that open a file."""
        self.take(word, f"{word}, which starts a Gambit {form}-form file")
        self.take(version, f"the format's version, {version}")
        self.take("[RD]", "R or D")
        return self.string("the title"), self.labels("the players", "Player ")

    def rest(self, count: int, what: str) -> tuple[list[str], Callable[[int], str]]:
        """The remaining words, which must number `count`, and a function that places each."""
        words = self.text[self.start :].replace(",", " ").split()

        def place(position: int) -> str:
            word = next(islice(_WORD.finditer(self.text, self.start), position, None), None)
            return self.place(word.start() if word else len(self.text))

        if len(words) != count:
            cause = "Is it cut short?" if len(words) < count else "Is there a decimal comma?"
            raise InputError(
                f"{place(count)}: the header calls for {count:,} {what}, "
                f"but the file has {len(words):,}. {cause}"
            )
        return words, place


def saved_game(text: str, source: str) -> tuple[bool, str]:
    """Whether a .gbt file holds a tree, and the .efg or .nfg text in it, on the same lines.

    Gambit does not escape that text, so the file need not be well-formed XML and no XML parser is
    used. Entities that a file declares are therefore never expanded.
    """
    from xml.sax.saxutils import unescape

    opening = re.search("<(efg|nfg)file>", text)
    if not opening or (end := text.find(f"</{opening[1]}file>", opening.end())) < 0:
        raise InputError(f"{source} has no whole <efgfile> or <nfgfile> part. Is it cut short?")
    game = re.sub(r"\A(\s*+)<!\[CDATA\[|\]\]>\s*+\Z", r"\1", text[opening.end() : end])
    above = "\n" * len(_LINE_END.findall(text, 0, opening.end()))
    return opening[1] == "efg", above + unescape(game, {"&quot;": '"', "&apos;": "'"})


def string_text(text: str, unsafe: re.Pattern[str] = _UNSAFE_IN_TEXT) -> str:
    def code(found: re.Match[str]) -> str:
        point = ord(found[0])
        return f"\\u{point:04x}" if point < 0x10000 else f"\\U{point:08x}"

    return '"' + unsafe.sub(code, text).replace('"', '\\"') + '"'


def list_text(labels: tuple[str, ...]) -> str:
    return f"{{ {' '.join(string_text(label, UNSAFE_IN_LABELS) for label in labels)} }}"
