"""Write docs/limits.md and docs/api.md from the source: ``python -m scripts.reference``."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import ludens
from ludens.cli.help import COMMON
from ludens.results import Result
from ludens.runtime import limits
from ludens.verbs.declarations import THEMES, Declaration, declarations

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- Written by `make docs` from the comments and docstrings in src/ludens. -->"

LIMITS_OPENING = """\
These are the sizes at which a job is refused, cut short or done another way. A refusal is an
`InputError`, or exit status 2 on the command line. A job within the limits can still be slow:
[Choosing](choosing.md) has the sizes that are practical, and `--time-limit` bounds a long job."""

API_OPENING = """\
Every name here is an attribute of `ludens`. Each command is the function of the same name, with
its options as keywords. `help(ludens.solve)` adds the types and an example. Bad input raises
`ludens.InputError`, which is a `ValueError`. If the work is done but a file cannot be written, the
error is an `OutputError`, whose `.result` is the answer."""

RESULTS = """\
`print` gives a result's text as the command does, and a notebook shows its tables and figures. Its
own fields are on the page for its command. Every result also has these:

- `.settings`, `.seed`, `.version`: What is needed to get the same answer again.
- `.stopped`: Why the work ended early (`"time limit"` or `"interrupted"`), or None."""

SECTION = re.compile(r"^(Args|Attributes):\n((?:(?: .*)?\n)*)", re.MULTILINE)
ENTRY = re.compile(r"^ {4}(\S.*?): (.*\n(?: {5}.*\n)*)", re.MULTILINE)
BYTE_UNITS = {2**30: "GB", 10**9: "GB", 2**20: "MB", 10**6: "MB"}
NUMBER_UNITS = {10**9: "billion", 10**6: "million"}
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def readable(name: str, number: float) -> str:
    """A limit as people write it. Its name says whether it counts bytes."""
    for size, unit in (BYTE_UNITS if "_BYTES" in name else {}).items():
        if number % size == 0:
            return f"{number / size:,g} {unit}"
    digit, power = f"{number:.0e}".split("e")
    if number >= 1e12 and float(f"{digit}e{power}") == number:
        return f"{digit}×10{str(int(power)).translate(RAISED)}".removeprefix("1×")
    for size, unit in NUMBER_UNITS.items():
        if number >= size and number % (size // 10) == 0:
            return f"{number / size:,g} {unit}"
    return f"{number:,}"


def one_line(text: str) -> str:
    return " ".join(text.replace("``", "`").split())


def anchor(title: str) -> str:
    """The fragment that GitHub gives a heading."""
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")


def page(title: str, opening: str, sections: dict[str, str]) -> str:
    contents = " ·\n".join(f"[{name}](#{anchor(name)})" for name in sections)
    bodies = (f"## {name}\n\n{body}" for name, body in sections.items())
    return "\n\n".join([f"# {title}", NOTICE, opening, contents, *bodies]) + "\n"


def limits_page() -> str:
    sections = {}
    for found in pkgutil.iter_modules(limits.__path__):
        module = import_module(f"{limits.__name__}.{found.name}")
        rows = ["| What is counted | At most | Past it |", "|---|--:|---|"]
        for name, limit in vars(module).items():
            if isinstance(limit, limits.Limit):
                cells = limit.counted, readable(name, limit), limit.instead or "Refused."
                rows.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        sections[summary(module).removesuffix(".")] = "\n".join(rows)
    return page("Limits", LIMITS_OPENING, dict(sorted(sections.items())))


def summary(thing: Any) -> str:
    return one_line((inspect.getdoc(thing) or "").partition("\n\n")[0])


def call(name: str, thing: Any) -> str:
    """The name with its parameters and defaults, but not their types."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(thing).parameters.values()
        if each.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def arguments(thing: Any) -> Iterator[str]:
    """Its arguments and attributes."""
    for title, body in SECTION.findall(f"{inspect.getdoc(thing)}\n"):
        dot = "." if title == "Attributes" else ""
        for names, lines in ENTRY.findall(body):
            marked = ", ".join(f"`{dot}{name}`" for name in names.split(", "))
            yield f"- {marked}: {one_line(lines)}"


def shared_meanings() -> dict[str, str]:
    """Those of the options that most verbs take."""
    parameters = [each for verb in declarations().values() for each in verb.parameters.values()]
    common = [each for flag in COMMON for each in parameters if flag in each.flags]
    return {each.name: each.spelling.meaning for each in common if each.spelling}


def verb_entry(verb: Declaration) -> str:
    shared = shared_meanings()
    lines = [
        f"- `{each.name}`: {each.meaning}"
        for each in verb.parameters.values()
        if each.meaning != shared.get(each.name)
    ]
    heading = [f"### `{verb.name}`", f"`{call(verb.name, getattr(ludens, verb.name))}`"]
    return "\n\n".join(filter(None, [*heading, *verb.description, "\n".join(lines)]))


def members(kind: type) -> Iterator[str]:
    """The documented methods and properties that the class adds to those of its base."""
    for name, member in vars(kind).items():
        if not name.startswith("_") and not hasattr(kind.__base__, name):
            if isinstance(member, property | cached_property) and member.__doc__:
                yield f"- `.{name}`: {summary(member)}"
            elif inspect.isroutine(member) and member.__doc__:
                yield f"- `.{call(name, getattr(kind, name))}`: {summary(member)}"


def entry(name: str) -> str:
    thing = getattr(ludens, name)
    lines = list(arguments(thing))
    if inspect.isclass(thing):
        lines += members(thing)
    parts = [f"### `{name}`", f"`{call(name, thing)}`", summary(thing), "\n".join(lines)]
    return "\n\n".join(filter(None, parts))


def api_page() -> str:
    verbs = declarations()
    names = [name for name in dir(ludens) if not name.endswith(("Error", "__"))]
    classes = [name for name in names if inspect.isclass(getattr(ludens, name))]
    games = [name for name in classes if ".games." in getattr(ludens, name).__module__]
    groups = {
        "Building, loading and saving": [n for n in names if n not in {*verbs, *classes}],
        "Games": games,
        "Strategies and beliefs about them": [name for name in classes if name not in games],
    }
    methods = (
        f"- `.{call(name, getattr(Result, name))}`: {summary(getattr(Result, name))}"
        for name in ("to_dict", "plot", "to_html", "to_latex", "save_figures")
    )
    sections = {
        "Shared arguments": "\n".join(
            f"- `{name}`: {text}" for name, text in shared_meanings().items()
        ),
        "Results": "\n".join([RESULTS, *methods]),
        **{
            title: "\n\n".join(verb_entry(verb) for verb in verbs.values() if verb.theme == theme)
            for theme, title in THEMES.items()
        },
        **{title: "\n\n".join(map(entry, own)) for title, own in groups.items() if own},
    }
    return page("Python interface", API_OPENING, sections)


PAGES = {"limits.md": limits_page, "api.md": api_page}

if __name__ == "__main__":
    for file, write in PAGES.items():
        (DOCS / file).write_text(write(), encoding="utf-8")
