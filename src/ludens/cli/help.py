"""The layout of ``--help``, for one command and for all."""

import re
from typing import Any

from typer.core import TyperCommand

from ludens.verbs.declarations import THEMES, declarations

COMMON = (
    *("--kind", "--encoding", "--seed", "--html", "--latex", "--figures", "--figure-format"),
    *("--json", "--overwrite"),
    *("--time-limit", "--workers", "--cluster", "-h"),
)
# Stands in for a hyphen while lines are wrapped, so that no name is broken in two.
_UNBREAKABLE = "\N{NON-BREAKING HYPHEN}"


def plain(text: str) -> str:
    """A docstring's sentences for a terminal: without those about Python, or marks around names."""
    text = re.sub(r"\s*In Python,.*?\.(?=\s|$)", "", text)
    return re.sub(r"`+([^`]*)`+", lambda code: code[0] if " " in code[1] else code[1], text)


def write_contents(formatter: Any) -> None:
    verbs = declarations()
    width = max(map(len, verbs))
    for theme, title in THEMES.items():
        own = [each for each in verbs.values() if each.theme == theme]
        with formatter.section(title):
            formatter.write_dl([(v.name.ljust(width), plain(v.description[0])) for v in own])


class Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        return super().get_help(ctx).replace(_UNBREAKABLE, "-")

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(_name(each) for each in self.params if _is_argument(each)), "[OPTIONS]"]

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        for paragraph in (self.help or "").split("\n\n"):
            formatter.write_paragraph()
            text = " ".join(paragraph.split())
            if text.startswith("Example:"):
                formatter.write(f"  {text}\n")
            else:
                with formatter.indentation():
                    formatter.write_text(text.replace("-", _UNBREAKABLE))

    def format_options(self, ctx: Any, formatter: Any) -> None:
        parameters = self.get_params(ctx)
        common = [each for flag in COMMON for each in parameters if flag in each.opts]
        sections = {
            "Arguments": [each for each in parameters if _is_argument(each)],
            "Options": [
                each for each in parameters if not _is_argument(each) and each not in common
            ],
            "Common options": common,
        }
        for title, members in sections.items():
            if members:
                with formatter.section(title):
                    rows = [(_name(each), _meaning(each)) for each in members]
                    formatter.write_dl(rows, col_max=25)


def _is_argument(parameter: Any) -> bool:
    return parameter.param_type_name == "argument"


def _name(parameter: Any) -> str:
    if _is_argument(parameter):
        return parameter.metavar or parameter.name.upper()
    flags = ", ".join(parameter.opts)
    return flags if parameter.is_flag else f"{flags} {parameter.metavar}"


def _meaning(parameter: Any) -> str:
    sentences = [parameter.help or ""]
    if not _is_argument(parameter):
        sentences += ["Repeatable."] * parameter.multiple + ["Required."] * parameter.required
    return " ".join(sentences).replace("-", _UNBREAKABLE)
