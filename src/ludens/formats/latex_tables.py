r"""The tables of a LaTeX document as grids: ``tabular``, matrices, and sgame's ``game``.

Rules, ``\multicolumn``, ``\multirow``, ``\diagbox``, ``$...$``, ``\frac``, fonts and colours are
understood.

Only what changes the look of a cell is removed. Any other command stays in the cell's text, so
among payoffs it is refused by name. So is whatever else a matrix's formula does to it.
"""

import re
import unicodedata

from ludens.formats.cells import is_letter_pair, payoffs_in
from ludens.formats.grid import Grid, Row
from ludens.formats.latex import SPECIALS
from ludens.runtime.errors import InputError, quoted

_INSIDE = r"(?:[^{}\\]|\\.|\{(?:[^{}\\]|\\.|\{(?:[^{}\\]|\\.|\{[^{}]*+\})*+\})*+\})*+"
_GROUP = rf"\s*+\{{{_INSIDE}\}}"
_ARGUMENT = rf"\s*+\{{({_INSIDE})\}}"
_OPTION = r"\s*+\[([^\[\]]*+)\]"
_OPTIONS = r"(?:\s*+\[[^\[\]]*+\])*+"
_BEGIN = re.compile(
    rf"\\begin\{{(?:game\*?\}}{_ARGUMENT}{_ARGUMENT}({_OPTIONS})|[pbBvV]?matrix\}}"
    rf"|(?:tabular[*xy]\}}{_GROUP}|(?:tabular|array|longtable|tblr|NiceTabular)\}}){_OPTIONS}{_GROUP})"
)
_END = re.compile(r"\\end\{[^{}]*+\}?")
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
    r"(?<![\\0-9^])\\(?:[dts]|nice)?frac *(?:\{ *(-?[0-9.]+) *\}|([0-9])) *"
    r"(?:\{ *([0-9.]+) *\}|([0-9]))(?![0-9])"
)
# Braces are about to be dropped, and with them what they group.
_GROUPING = re.compile(
    rf"(?<![\\0-9])\\(?:[dts]|nice)?frac(?:{_ARGUMENT}| *(\w))(?:{_ARGUMENT}| *(\w))"
    rf"|(?<!\\)\\sqrt{_ARGUMENT}|\^\{{(?!\w*\}}|\*|\\ast|\\star)({_INSIDE})\}}"
)
_FACTOR = re.compile(r"[a-zA-Z(]|\\[a-z]")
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
# A formula ends at its delimiter. One that was pasted without any ends at a gap or a line of prose.
_FORMULA_EDGE = re.compile(
    r"(?<!\\)(?:\$|\\[][()])|\\(?:begin|end)\{(?!\w*matrix|array)[^{}]*\}(?:\{[0-9]\})?|\n\s*\n"
    r"|(?<=\n)(?=.*[^\W\d_]{3})[^\\=$^\n]*+(?=\n)|\n```\w*|\\(?:sub)*section\*?\{[^{}]*\}"
)
_FORMULA_CHARACTERS = 1_000
_BESIDE = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\?.)"
    rf"|\\(?:label|tag|hspace|[hv]?phantom|(?:re)?newcommand{_GROUP})\*?{_GROUP}"
    rf"|\\(?:text(?:bf|it|rm)?|mbox)(?=\{{\s*[^\W\d]){_GROUP}"
    r"|\\(?:q?quad|nonumber|notag|displaystyle|small|large|Large|centering|boxed)(?![a-zA-Z])"
    r"|\\[,;:! \\]|[\s&~{}]"
)
_ROW_LABELS = re.compile(r"(?s)\\begin\{(matrix|array)\}.*?\\end\{\1\}")
# What may precede a matrix: a name such as A or u_1(s, t), but not -A, 2A or A^T.
_NAME = re.compile(
    r"(?:(?![0-9]|.*(?:(?<!_)[-+−/]|frac|\^[^=]*(?:[Tt]\b|top|intercal))).*(?:[=:]|\\coloneqq|\\equiv))?"
)


def plain_math(text: str) -> str:
    r"""Text with ``1/2`` for ``\frac{1}{2}``, and without the marks of best replies."""
    return _STYLE.sub(r"\1", _GROUPING.sub(_grouped, _FRACTION.sub(_ratio, text)))


def _ratio(found: re.Match[str]) -> str:
    """A space keeps a factor that follows out of the divisor."""
    return found.expand(r"\1\2/\3\4") + " " * bool(_FACTOR.match(found.string, found.end()))


def _grouped(found: re.Match[str]) -> str:
    parts = [f"({plain_math(own)})" for own in found.groups() if own is not None]
    if len(parts) == 2:
        return f"({'/'.join(parts)})"
    return ("^" if found[0][0] == "^" else " sqrt") + parts[0]


def has_latex_table(text: str) -> bool:
    return "\\" in text and bool(_BEGIN.search(text))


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
        if any(payoffs_in(cell) or is_letter_pair(cell) for row in rows for cell in row.cells):
            _check_formula(begin, end, f"{source}, line {line}")
        grids.append(Grid(source, rows, title))
    return grids


def _check_formula(begin: re.Match[str], end: re.Match[str], place: str) -> None:
    """Refuse a matrix that has more in its formula than a name, brackets and punctuation."""
    text = begin.string
    before = "\n" + text[max(0, begin.start() - _FORMULA_CHARACTERS) : begin.start()]
    after = text[end.end() : end.end() + _FORMULA_CHARACTERS] + "\n"
    if not (re.search("matrix|array", end[0]) or re.match(r"\s*(?:\\right\b|\^|\\\])", after)):
        return
    before = _BESIDE.sub("", _FORMULA_EDGE.split(_ROW_LABELS.sub("", before))[-1]).rstrip("([")
    after = _BESIDE.sub("", _FORMULA_EDGE.split(after)[0]).lstrip(")]").strip(".,;")
    if extra := after if _NAME.fullmatch(before) else before:
        raise InputError(
            f"{place}: {quoted(extra)} stands beside the matrix and may change it. Work out any "
            "sign, factor, transpose or sum, and leave one matrix with a number or a pair in "
            "each cell."
        )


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
