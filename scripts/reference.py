"""Write the pages in docs/reference from the source: ``python -m scripts.reference``."""

import inspect
import pkgutil
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import ludens
from ludens.cli.commands import parameters_of
from ludens.results import Result
from ludens.runtime import limits
from ludens.runtime.options import flag
from ludens.verbs.declarations import (
    THEMES,
    Declaration,
    Parameter,
    declarations,
    entries_of,
    sections_of,
)
from ludens.views.listing import ListingView

DOCS = Path(__file__).resolve().parents[1] / "docs" / "reference"
NOTICE = "<!-- Written by `make docs` from the declarations and docstrings in src/ludens. -->"

COMMANDS_OPENING = """\
Each command is also a Python function of the same name, and its options are keywords. For example,
`ludens solve chicken --time-limit 5` is `ludens.solve("chicken", time_limit=5)`, and
`help(ludens.solve)` shows its types and an example. A command that is given bad input prints one
message and exits with status 2."""

PYTHON_OPENING = """\
These are the names in `ludens` besides the [commands](commands.md). `help` shows an example for
each. Bad input raises `ludens.InputError`, which is a `ValueError`. If the work is done but a file
cannot be written, the error is an `OutputError`, whose `.result` is the answer."""

CATALOGUE_OPENING = """\
You can give these names wherever a game, a strategy or a learner is asked for. Parameters follow a
colon, as in `hawk-dove:value=2,cost=6`. They are shown with their defaults, and explained where
they first occur. `ludens list` prints the same names."""

LIMITS_OPENING = """\
A job that is larger than one of these limits is refused with a message before the work starts,
unless an arrow says what happens instead. A job within the limits can still be slow:
[Choosing](../choosing.md) has the practical sizes, and `--time-limit` bounds a long job."""

ANSWERS = """\
`print(answer)` gives the text that the command prints, and a notebook shows its tables and figures.
`help(answer)` lists its own fields. Every answer also has these:

- `.settings`, `.seed`, `.version`: What is needed to get the same answer again.
- `.stopped`: Why the work ended early (`"time limit"` or `"interrupted"`), or None."""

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


def page(title: str, opening: str, sections: Mapping[str, str]) -> str:
    bodies = (f"## {name}\n\n{body}" for name, body in sections.items())
    return "\n\n".join([f"# {title}", NOTICE, opening, *bodies]) + "\n"


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def sections(thing: Any) -> dict[str, str]:
    return sections_of(inspect.getdoc(thing) or "")


def summary(thing: Any) -> str:
    return one_line(sections(thing)[""].partition("\n\n")[0])


def closing(thing: Any) -> str:
    """What a function returns, and the source of its method."""
    parts, labels = sections(thing), {"Returns": "Returns", "References": "Source"}
    return " ".join(
        f"**{to}:** {one_line(parts[own])}" for own, to in labels.items() if own in parts
    )


def limit_line(name: str, limit: limits.Limit) -> str:
    what, _, reasons = limit.counted.removesuffix(".").partition(". ")
    reasons += "." * bool(reasons)
    instead = limit.instead and f"→ {limit.instead}"
    return " ".join(filter(None, [f"{what}: **{readable(name, limit)}**.", reasons, instead]))


def limits_page() -> str:
    topics = {}
    for found in pkgutil.iter_modules(limits.__path__):
        module = import_module(f"{limits.__name__}.{found.name}")
        own = [each for each in vars(module).items() if isinstance(each[1], limits.Limit)]
        topics[summary(module).removesuffix(".")] = bullets(limit_line(*each) for each in own)
    return page("Limits", LIMITS_OPENING, dict(sorted(topics.items())))


def spelt(parameter: Parameter) -> str:
    """As it is typed, and with its keyword if that is another word."""
    if not parameter.spelling:
        return f"`{parameter.name}` (only in Python)"
    if not parameter.flags:
        return f"`{parameter.placeholder.strip('[]')}`"
    is_alike = parameter.flags[0] == flag(parameter.name)
    return f"`{parameter.flags[0]}`" + ("" if is_alike else f" (`{parameter.name}` in Python)")


def options(verb: Declaration) -> dict[str, str]:
    """How each is typed, and its line."""
    parameters = {**verb.parameters, **parameters_of(verb)}.values()
    return {spelt(each): f"{spelt(each)}: {one_line(each.help)}" for each in parameters}


def commands_page() -> str:
    verbs = declarations().values()
    counts = Counter(each for verb in verbs for each in options(verb).items())
    # A flag can mean different things to different commands. Its commonest meaning is shared.
    shared: dict[str, str] = {}
    for (name, line), count in counts.most_common():
        if count > 1:
            shared.setdefault(name, line)
    usual = [name for name, line in shared.items() if counts[name, line] >= len(verbs) - 2]

    def entry(verb: Declaration) -> str:
        lines = options(verb)
        common = [name for name, line in lines.items() if shared.get(name) == line]
        named = ", ".join(name for name in common if name not in usual)
        own = [line for name, line in lines.items() if name not in common]
        return paragraphs(
            f"### {verb.name}",
            *map(one_line, verb.description),
            f"Example: `{verb.example}`",
            bullets(own + [f"[Shared](#shared-options): {named}."] * bool(named)),
            closing(getattr(ludens, verb.name)),
        )

    themes = {
        title: paragraphs(*(entry(verb) for verb in verbs if verb.theme == theme))
        for theme, title in THEMES.items()
    }
    themes["Shared options"] = paragraphs(
        "Every command that gives an answer takes these:",
        bullets(shared[name] for name in usual),
        "These are taken by the commands that name them above:",
        bullets(sorted(line for name, line in shared.items() if name not in usual)),
    )
    return page("Commands", COMMANDS_OPENING, themes)


def call(name: str, thing: Any) -> str:
    """The name with its parameters and defaults, but not their types."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(thing).parameters.values()
        if each.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def arguments(thing: Any) -> Iterator[str]:
    for title, dot in (("Args", ""), ("Attributes", ".")):
        for names, lines in entries_of(sections(thing).get(title, "")).items():
            marked = ", ".join(f"`{dot}{name}`" for name in names.split(", "))
            yield f"{marked}: {one_line(lines)}"


def members(kind: type) -> Iterator[str]:
    """The documented methods and properties that the class adds to those of its base."""
    for name, member in vars(kind).items():
        if not name.startswith("_") and not hasattr(kind.__base__, name):
            if isinstance(member, property | cached_property) and member.__doc__:
                yield f"`.{name}`: {summary(member)}"
            elif inspect.isroutine(member) and member.__doc__:
                yield f"`.{call(name, getattr(kind, name))}`: {summary(member)}"


def python_entry(name: str) -> str:
    thing = getattr(ludens, name)
    lines = [*arguments(thing), *(members(thing) if inspect.isclass(thing) else ())]
    opening = f"`{call(name, thing)}`", summary(thing)
    return paragraphs(f"### {name}", *opening, bullets(lines), closing(thing))


def python_page() -> str:
    names = [n for n in dir(ludens) if not (n.endswith(("Error", "__")) or n in declarations())]
    classes = [name for name in names if inspect.isclass(getattr(ludens, name))]
    games = [name for name in classes if ".games." in getattr(ludens, name).__module__]
    groups = {
        "Building, loading and saving": [name for name in names if name not in classes],
        "Games": games,
        "Solutions, strategies and agents": [name for name in classes if name not in games],
    }
    methods = (
        f"`.{call(name, getattr(Result, name))}`: {summary(getattr(Result, name))}"
        for name in ("to_dict", "plot", "to_html", "to_latex", "save_figures")
    )
    entries = {title: paragraphs(*map(python_entry, own)) for title, own in groups.items()}
    return page("Python", PYTHON_OPENING, {"Answers": f"{ANSWERS}\n{bullets(methods)}", **entries})


def catalogue_entry(record: Mapping[str, Any], explained: set[str]) -> str:
    """One line, which leaves out the meaning of a parameter if an earlier line gave it."""
    names = ", ".join(f"`{name}`" for name in (record["name"], *record.get("aliases", ())))
    parts = [f"{names}: {record['summary'].removesuffix('.')}."]
    parts += [f"{record['source']}."] if record.get("source") else []
    parts += [f"Defects when `{record['rule']}`."] if "rule" in record else []
    parts += [f"`{record['letters']}`"] if "letters" in record else []
    parameters = []
    for each in record.get("parameters", ()):
        default = f"={each['default']}" if each["default"] else ""
        is_new = (key := f"{each['name']} {each['meaning']}") not in explained
        symbol = f" or `{each['symbol']}`" if each.get("symbol") else ""
        parameters.append(f"`{each['name']}{default}`{symbol}" + f" ({each['meaning']})" * is_new)
        explained.add(key)
    return " ".join([*parts, ", ".join(parameters)]).strip()


def catalogue_page() -> str:
    listing, categories = ludens.list(), {}
    tables = ListingView(listing).describe()
    for table, (category, records) in zip(tables, listing.categories.items(), strict=True):
        if category != "formats":
            explained: set[str] = set()
            categories[table.title] = bullets(catalogue_entry(own, explained) for own in records)
    return page("Catalogue", CATALOGUE_OPENING, categories)


PAGES = {
    "commands.md": commands_page,
    "python.md": python_page,
    "catalogue.md": catalogue_page,
    "limits.md": limits_page,
}

if __name__ == "__main__":
    for file, write in PAGES.items():
        (DOCS / file).write_text(write(), encoding="utf-8")
