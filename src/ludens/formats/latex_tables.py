"""The tables of a LaTeX document as grids: ``tabular``, matrices, and sgame's ``game``.

Only what changes the look of a cell is removed. Any other command stays in the cell's text, so
among payoffs it is refused by name.
"""

import re
import unicodedata

from ludens.formats.grid import Grid, Row
from ludens.formats.latex import SPECIALS
from ludens.runtime.errors import InputError

_INSIDE = r"(?:[^{}\\]|\\.|\{(?:[^{}\\]|\\.|\{(?:[^{}\\]|\\.|\{[^{}]*+\})*+\})*+\})*+"
_GROUP = rf"\s*+\{{{_INSIDE}\}}"
_ARGUMENT = rf"\s*+\{{({_INSIDE})\}}"
_OPTION = r"\s*+\[([^\[\]]*+)\]"
_OPTIONS = r"(?:\s*+\[[^\[\]]*+\])*+"
_BEGIN = re.compile(
    rf"\\begin\{{(?:game\*?\}}{_ARGUMENT}{_ARGUMENT}({_OPTIONS})|[pbBvV]?matrix\}}"
    rf"|(?:tabular[*xy]\}}{_GROUP}|(?:tabular|array|longtable|tblr|NiceTabular)\}}){_OPTIONS}{_GROUP})"
)
_END = re.compile(r"\\end\{")
_COMMENT = re.compile(r"(\\.)|%.*")
_RULE = re.compile(
    rf"\\(?:hline|(?:top|mid|bottom)rule|addlinespace|endhead|endfirsthead)\b{_OPTIONS}"
    rf"|\\(?:cline|cmidrule|hhline|noalign|rowcolor)\b{_OPTIONS}(?:\(\w*\))?{_GROUP}"
)
_DIVIDER = re.compile(
    r"(?P<row>\\\\\*?(?:\[[-0-9. ]+[a-z]{2}\])?|\\tabularnewline|\\cr\b|\Z)"
    r"|(?P<cell>&|\\>)|\\.|[{}]"
)
_SPAN = re.compile(rf"\\multicolumn\s*\{{\s*([0-9]{{1,3}})\s*\}}{_GROUP}")
_CORNER = re.compile(rf"\\(?:diagbox|backslashbox){_OPTIONS}{_ARGUMENT}{_ARGUMENT}")
# A digit beside a fraction or an underlined number must not run into it.
_STYLE = re.compile(
    r"(?<![\\0-9])\\(?:underline|overline|mathbf|textbf|boxed)\{([^{}]*)\}(?![0-9])"
)
_FRACTION = re.compile(
    r"(?<![\\0-9])\\(?:[dts]|nice)?frac *(?:\{ *(-?[0-9.]+) *\}|([0-9])) *"
    r"(?:\{ *([0-9.]+) *\}|([0-9]))(?![0-9])"
)
_LOOKS = re.compile(
    rf"\\multirow{_OPTIONS}{_GROUP}{_OPTIONS}(?:\s*\*|{_GROUP}){_OPTIONS}"
    rf"|\\(?:(?:text|cell)?color|colorbox|rotatebox|[hv]?phantom|[hv]space\*?){_OPTIONS}{_GROUP}"
    r"|\\(?:(?:text|math)(?:bf|it|rm|sf|tt|sc|normal)?|emph|bm|boldsymbol|underline|uline|overline"
    r"|[fm]box|boxed|bf|it|em|rm|bfseries|itshape|left|right|[bB]ig[lr]?|displaystyle|small|large"
    r"|centering|makecell|num)(?![a-zA-Z]) *|\\[()!]|\^(?:\{(?:\*|\\ast|\\star)+\}|\*|\\ast|\\star)"
    r"|(?<=[0-9])\\,(?=[0-9]{3}\b)"
)
_DECIMAL_COMMA = re.compile(r"(?<=\b0)\{,\}(?=[0-9])|(?<=[0-9])\{,\}(?![0-9]{3}\b)(?=[0-9])")
_SIGN = re.compile(r"\\[a-zA-Z]+|\\.|[{}$~]|--")
_SIGNS = {
    **{text.strip("${}"): chr(sign) for sign, text in SPECIALS.items() if "\\" in text},
    **dict.fromkeys(["~", r"\,", r"\;", r"\:", "\\ ", r"\\", r"\quad", r"\qquad"], " "),
    **dict.fromkeys("{}$", ""),
    **{r"\{": "{", r"\}": "}", r"\$": "$", r"\backslash": "\\", r"\ell": "ℓ", "--": "–"},
}


def plain_math(text: str) -> str:
    r"""Text with ``1/2`` for ``\frac{1}{2}``, and without the marks of best replies."""
    return _STYLE.sub(r"\1", _FRACTION.sub(r"\1\2/\3\4", text))


def has_latex_table(text: str) -> bool:
    return "\\begin{" in text and bool(_BEGIN.search(text))


def latex_grids(text: str, source: str) -> list[Grid]:
    """Each table of a document. Rows that come without an environment are one table."""
    text = _COMMENT.sub(r"\1", re.sub("\r\n?", "\n", text))
    if not has_latex_table(text):
        return [Grid(source, _rows(text, 1))] if "&" in text else []
    grids, line, position = [], 1, 0
    while begin := _BEGIN.search(text, position):
        line += text.count("\n", position, begin.end())
        if (
            not (end := _END.search(text, begin.end()))
            or "\\begin{" in text[begin.end() : end.start()]
        ):
            problem = "has another inside it" if end else "never ends. Is the file cut short?"
            raise InputError(f"{source}, line {line}: the table {problem}{'.' * bool(end)}")
        body, position = text[begin.end() : end.start()], begin.end()
        rows, title = _rows(body, line), ""
        if begin[1]:
            title = _label_game(begin, rows, f"{source}, line {line}")
        elif len(rows) > 1 and len(rows[0].cells) == 1 and _SPAN.match(_RULE.sub("", body).strip()):
            title = rows.pop(0).cells[0]
        grids.append(Grid(source, rows, title))
    return grids


def _label_game(begin: re.Match[str], rows: list[Row], place: str) -> str:
    """Put sgame's players in the corner, and return its title: ``[row][column][title]``."""
    size = [str(len(rows) - 1), str(max((len(row.cells) for row in rows), default=1) - 1)]
    if size != [begin[1].strip(), begin[2].strip()]:
        raise InputError(
            f"{place}: the game is declared as {begin[1]}x{begin[2]}, but is {'x'.join(size)}."
        )
    names = list(map(_plain, re.findall(_OPTION, begin[3])))
    if len(names) > 1 and all(names[:2]):
        rows[0].cells[0] = " \\ ".join(names[:2])
    return names[-1] if len(names) % 2 else ""


def _rows(body: str, line: int) -> list[Row]:
    body = _RULE.sub(lambda rule: "\n" * rule[0].count("\n"), body)
    rows, cells, depth, start, counted = [], list[str](), 0, 0, 0
    for mark in _DIVIDER.finditer(body):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if not mark.lastgroup or (depth and mark[0]):
            continue
        cell, start = body[start : mark.start()], mark.end()
        if not cells:
            opening = mark.start() - len(cell.lstrip())
            line, counted = line + body.count("\n", counted, opening), opening
        span = _SPAN.search(cell)
        cells += [_plain(_SPAN.sub("", cell)), *[""] * (int(span[1]) - 1 if span else 0)]
        if mark.lastgroup == "row":
            rows += [Row.of(line, cells)] if any(cells) else []
            cells = []
    return rows


def _plain(cell: str) -> str:
    cell = _CORNER.sub(r"\1 \\backslash{} \2", _DECIMAL_COMMA.sub(".", cell))
    # What is left of 1{,}250 may be a decimal or thousands, and must not pass for a pair.
    cell = re.sub(r"(?<=[0-9])\{,\}(?=[0-9])", r"\\{,\\}", cell)
    return " ".join(_SIGN.sub(_sign, _LOOKS.sub("", plain_math(cell))).split())


def _sign(found: re.Match[str]) -> str:
    name = found[0][1:]
    try:
        case = "CAPITAL" if name.istitle() else "SMALL"
        return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('MBD', 'MD')}")
    except KeyError:
        return _SIGNS.get(found[0], found[0])
