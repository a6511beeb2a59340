"""What Gambit's formats share, and its strategic-form files.

After a header, one layout lists every cell's payoffs; the other lists outcomes, then the number
of each cell's outcome. In both, the first player's action changes fastest.
"""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from math import prod
from typing import Any

from numpy.typing import NDArray

from ludens.formats.numerals import game_over, payoff_texts, ratio_text, read_numbers
from ludens.games import NormalForm
from ludens.games.numbers import Integers, in_lowest_terms, over_common_denominator
from ludens.games.sizes import check_table_size
from ludens.games.trees import Tree
from ludens.games.validation import numbered_labels
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_DIGITS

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


_OUTCOME = re.compile(rf'[\s,]*+\{{\s*+{STRING}([^{{}}"]*+)\}}', re.DOTALL)


def read_nfg(text: str, source: str) -> NormalForm:
    """The game in the text of a file in either layout."""
    scanner = Scanner(text, source)
    title, players = scanner.header("NFG", "1", "strategic")
    shape, actions = _actions(scanner, players)
    comment = scanner.string("a comment") if scanner.token.startswith('"') else ""
    if scanner.token == "{":
        cells, denominator = _outcomes(scanner, len(players), prod(shape))
    else:
        cells, denominator = read_numbers(*scanner.rest(len(players) * prod(shape), "payoffs"))
    tables = cells.reshape(*shape[::-1], len(players)).T
    return game_over(
        tables, denominator, actions=actions, players=players, title=title, comment=comment
    )


def _actions(scanner: Scanner, players: tuple[str, ...]) -> tuple[list[int], Any]:
    start = scanner.start
    scanner.take(r"\{", "{ before the actions")
    actions = None
    if scanner.token == "{":
        actions = [scanner.labels(f"the actions of {quoted(name)}", "") for name in players]
        shape = [len(own) for own in actions]
    else:
        shape = [
            int(scanner.take("0{0,9}[1-9][0-9]{0,99}", f"the number of actions of {quoted(name)}"))
            for name in players
        ]
    scanner.take(r"\}", f"}} after the actions of {len(players)} players")
    try:
        check_table_size(shape)
    except InputError as error:
        raise InputError(f"{scanner.place(start)}: {error}") from None
    return shape, actions


def _outcomes(scanner: Scanner, players: int, cells: int) -> tuple[NDArray[Any], int]:
    # Outcome 0 is not listed, and pays nothing.
    texts, offsets = ["0"] * players, [scanner.start]
    end = scanner.end
    while outcome := _OUTCOME.match(scanner.text, end):
        payoffs = outcome[1].replace(",", " ").split()
        if len(payoffs) != players:
            raise InputError(
                f"{scanner.place(outcome.start(1))}: the outcome has "
                f"{counted(len(payoffs), 'payoff')} for {counted(players, 'player')}."
            )
        texts += payoffs
        offsets.append(outcome.start(1))
        end = outcome.end()
    scanner.move_to(end)
    scanner.take(r"\}", 'a whole outcome such as { "" 3, 3 }, or } after the last one')
    values, denominator = read_numbers(texts, lambda n: scanner.place(offsets[n // players]))
    words, place = scanner.rest(cells, "outcome numbers")
    chosen = [int(word) if word.isdecimal() and len(word) < 19 else -1 for word in words]
    if min(chosen) < 0 or max(chosen) >= len(offsets):
        bad = next(n for n, number in enumerate(chosen) if not 0 <= number < len(offsets))
        raise InputError(
            f"{place(bad)}: {quoted(words[bad])} is not the number of an outcome, "
            f"from 0 to {len(offsets) - 1}."
        )
    paid = values.reshape(-1, players)[chosen]
    return (paid, 1) if paid.dtype.kind == "f" else in_lowest_terms(paid, denominator)


def write_nfg(game: NormalForm, *, outcomes: bool) -> str:
    """The text of a file that lists outcomes, or else each cell's payoffs."""
    cells = payoff_texts(game).T.reshape(-1, len(game.players)).tolist()
    lines = [f"NFG 1 R {string_text(game.title)} {list_text(game.players)}", ""]
    lines += ["{ " + "\n".join(map(list_text, game.actions)), "}", string_text(game.comment), ""]
    if outcomes:
        lines += ["{", *(f'{{ "" {", ".join(cell)} }}' for cell in cells), "}"]
        lines.append(" ".join(map(str, range(1, len(cells) + 1))))
    else:
        lines += map(" ".join, cells)
    return "\n".join(lines) + "\n"


def read_outcomes(
    words: Sequence[str], players: int, place: Callable[[int], str]
) -> tuple[Integers, int]:
    """Numerators with a row per outcome, and their denominator. `place` names a row's place."""
    values, denominator = read_numbers(words, lambda position: place(position // players))
    if values.dtype.kind == "f":
        values, denominator = over_common_denominator(values)
    return values.reshape(-1, players), denominator


def outcome_texts(tree: Tree, spelling: Callable[[str], str] = str) -> list[str]:
    """Each row's payoffs between commas, as exact integers, decimals or fractions."""
    flat = tree.numerators.ravel().tolist()
    texts = {top: number_in_file(top, tree.denominator) for top in set(flat)}
    words = map({top: spelling(text) for top, text in texts.items()}.__getitem__, flat)
    return list(map(", ".join, zip(*[words] * len(tree.players), strict=True)))


def number_in_file(top: int, bottom: int) -> str:
    text = str(top) if bottom == 1 else ratio_text(top, bottom)
    if len(text) > MAX_DIGITS:
        raise InputError(f"A number has over {MAX_DIGITS:,} digits, too many for a file.")
    return text
