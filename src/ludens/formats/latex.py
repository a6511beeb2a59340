"""Labels and payoffs for LaTeX, spelled so that pdfLaTeX needs no package for them."""

import re
import unicodedata

_SIGNS = {
    **{"×": "times", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty"},
    **{"→": "rightarrow", "←": "leftarrow", "↔": "leftrightarrow", "⇒": "Rightarrow"},
    **{"√": "surd", "∈": "in", "∉": "notin", "∀": "forall", "∃": "exists", "∅": "emptyset"},
    **{"∧": "wedge", "∨": "vee", "⊕": "oplus", "∂": "partial", "∑": "sum", "ℓ": "ell"},
    **{"♠": "spadesuit", "♥": "heartsuit", "♦": "diamondsuit", "♣": "clubsuit"},
}
SPECIALS = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        # After the \\ that ends a row, LaTeX takes [ and * for its options.
        **{special: f"{{{special}}}" for special in "[]*`"},
        **{sign: f"$\\{name}$" for sign, name in _SIGNS.items()},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
    }
)
# A Greek letter on its own is a symbol. Those that look Latin have no command.
_GREEK = re.compile(r"(?<![Ͱ-Ͽ])[α-ξπρσ-ωΓΔΘΛΞΠΣΥΦΨΩ](?![Ͱ-Ͽ])")
# All but what LaTeX's T1 and TS1 encodings have of Latin scripts and their punctuation.
_UNKNOWN = re.compile(r"[^\0-~¡-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’‚“”„†‡•…‰‹›€™]")
_LOOKALIKES = {
    **{"⋅": r"\ensuremath{\cdot}", "′": r"\ensuremath{'}", "‑": "-", "⁄": "/"},
    **{"⟨": r"\ensuremath{\langle}", "⟩": r"\ensuremath{\rangle}"},
    **{"⟦": r"\ensuremath{[\![}", "⟧": r"\ensuremath{]\!]}", "▸": r"\ensuremath{\triangleright}"},
}
# Each fills the cell of a typewriter's letter.
_UPRIGHT, _ARM = r"\kern.25em\smash{\rule[-.35em]{.4pt}{1.25em}}", r"\rule[.25em]{.25em}{.4pt}"
_BOX_LINES = {
    "─": r"\rule[.25em]{.525em}{.4pt}",
    "│": _UPRIGHT,
    "├": _UPRIGHT + _ARM,
    "└": r"\kern.25em\smash{\rule[.25em]{.4pt}{.65em}}" + _ARM,
}


def latex_text(text: str) -> str:
    visible = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text))
    return _GREEK.sub(_symbol, re.sub(r"([-,])(?=\1)", r"\1{}", visible.translate(SPECIALS)))


def _symbol(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1].replace("LAMDA", "LAMBDA")
    return f"$\\{name.title() if letter[0].isupper() else name.lower()}$"


def latex_payoffs(text: str) -> str:
    return "$" + re.sub(r"([0-9]+)/([0-9]+)", r"\\frac{\1}{\2}", text) + "$"


def with_lookalikes(source: str) -> str:
    """LaTeX in which signs that have no command, such as ⁴ and └, are built from other things.

    They cannot be read back, so a game's own file keeps them as they are.
    """
    return re.sub(r"[^\0-~]", lambda sign: _lookalike(sign[0]), source)


def _lookalike(sign: str) -> str:
    plain = latex_text(unicodedata.normalize("NFKC", sign))
    if unicodedata.decomposition(sign).startswith(("<super>", "<sub>")) and plain.isascii():
        is_raised = "<super>" in unicodedata.decomposition(sign)
        return f"\\text{'super' if is_raised else 'sub'}script{{{plain}}}"
    if sign in _BOX_LINES:
        return rf"\makebox[0.525em][l]{{{_BOX_LINES[sign]}}}"
    return _LOOKALIKES.get(sign, sign)


def stand_ins(source: str) -> dict[str, str]:
    """What pdfLaTeX can print for each character that its usual fonts lack.

    That is a Greek letter's symbol, a Latin letter without its accents, or else the Unicode number.
    """
    found = {}
    for character in sorted(set(_UNKNOWN.findall(source))):
        parts = unicodedata.normalize("NFKD", character).replace("⁄", "/")
        bare = latex_text("".join(part for part in parts if not unicodedata.combining(part)))
        number = rf"\mbox{{\tiny[{ord(character):04X}]}}\allowbreak"
        found[character] = rf"\mbox{{{bare}}}" if bare and bare.isascii() else number
    return found
