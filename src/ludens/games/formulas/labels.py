"""Labels in quotes, which can hold any text."""

import re

_ESCAPE = re.compile(r"\\u[0-9a-f]{4}|\\U00(?:0[0-9a-f]|10)[0-9a-f]{4}")


def in_quotes(label: str) -> str:
    """A quotation mark, or a sign that does not print, is written as an escape."""
    text = _ESCAPE.sub(lambda found: rf"\u005c{found[0][1:]}", label)
    escaped = (
        sign
        if sign.isprintable() and sign not in '"“”'
        else (rf"\u{ord(sign):04x}" if ord(sign) < 2**16 else rf"\U{ord(sign):08x}")
        for sign in text
    )
    return f'"{"".join(escaped)}"'


def unquoted(text: str) -> str:
    """The label that was typed, in quotes or without."""
    if not (text.endswith(('"', "”")) and re.fullmatch(r'"[^"]*"|“[^"”]*”', text)):
        return text
    return _ESCAPE.sub(lambda found: chr(int(found[0][2:], 16)), text[1:-1])
