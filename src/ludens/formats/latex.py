"""Labels and payoffs for LaTeX, spelled so that pdfLaTeX needs no package for them."""

import re
import unicodedata

_SIGNS = {"×": "times", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty"}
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


def latex_text(text: str) -> str:
    visible = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text))
    return _GREEK.sub(_symbol, re.sub("-(?=-)", "-{}", visible.translate(SPECIALS)))


def _symbol(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1].replace("LAMDA", "LAMBDA")
    return f"$\\{name.title() if letter[0].isupper() else name.lower()}$"


def latex_payoffs(text: str) -> str:
    return "$" + re.sub(r"([0-9]+)/([0-9]+)", r"\\frac{\1}{\2}", text) + "$"
