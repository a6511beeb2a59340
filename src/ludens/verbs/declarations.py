"""What the verbs take and what they say of themselves, read from their source without running it.

Importing a verb loads NumPy and its solvers, which would make ``--help`` several times slower.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ludens.runtime.names import PUBLIC_NAMES
from ludens.runtime.options import flag
from ludens.verbs import args
from ludens.verbs.spellings import Spelling

THEMES = {
    "main": "The main commands",
    "games": "Teaching, and working with games",
    "repeated": "Repeated games",
    "experiments": "Experiments",
    "research": "Research on agents, and many runs at once",
    "shortcuts": "Particular kinds of game",
    "studies": "Narrow studies",
}
_HEADER = re.compile(r'(?ms)^@verb\(.*?^def (\w+)\(.*?^    """.*?"""')
_SECTION = re.compile(r"(?m)^(Args|Attributes|Returns|Raises|Example|References):$")
_ENTRY = re.compile(r"(?m)^ {4}(\S.*?): (.*(?:\n {5}.*)*)")


@dataclass(frozen=True)
class Parameter:
    """One argument of a verb.

    Attributes:
        flags: Its names on the command line, or none if it is given by its position.
        spelling: None if it cannot be typed, and so is for Python only.
    """

    name: str
    flags: tuple[str, ...]
    spelling: Spelling | None
    meaning: str
    required: bool = False
    default: Any = None

    @property
    def help(self) -> str:
        """Its meaning, with its default."""
        if not self.default or "default" in self.meaning.casefold():
            return self.meaning
        is_number = isinstance(self.default, int | float)
        return f"{self.meaning} Default: {format(self.default, ',g' * is_number)}."

    @property
    def placeholder(self) -> str:
        """What stands for it in a line of usage, if it is given by its position."""
        assert self.spelling
        name = self.spelling.metavar if "=" in self.spelling.metavar else self.name.upper()
        name += "..." * (self.spelling.words is None)
        return name if self.required else f"[{name}]"


@dataclass(frozen=True)
class Declaration:
    """A verb. Its `description` is paragraphs, of which the first is a summary in one line.

    Attributes:
        writes: The options that name files to write.
    """

    name: str
    theme: str
    description: tuple[str, ...]
    example: str
    parameters: Mapping[str, Parameter]
    writes: tuple[str, ...] = ()

    @property
    def has_answer(self) -> bool:
        """One that has none, such as a server, has no options about writing it."""
        return "html" in self.parameters


@cache
def declaration(name: str) -> Declaration | None:
    """The verb of this name, if there is one."""
    if name not in PUBLIC_NAMES:
        return None
    module, function = PUBLIC_NAMES[name]
    source = Path(__file__).parents[1].joinpath(*module.split(".")[1:]).with_suffix(".py")
    text = source.read_text(encoding="utf-8") if source.is_file() else ""
    for header in _HEADER.finditer(text):
        if header[1] == function:
            (node,) = ast.parse(header[0]).body
            assert isinstance(node, ast.FunctionDef)
            return _declared(name, node)
    return None


def declarations() -> dict[str, Declaration]:
    """All verbs, in the order of the package's stub."""
    return {name: found for name in PUBLIC_NAMES if (found := declaration(name))}


def sections_of(docstring: str) -> dict[str, str]:
    """The parts of a docstring by their headings. The opening has none."""
    opening, *rest = _SECTION.split(docstring)
    return {"": opening.strip(), **dict(zip(rest[::2], rest[1::2], strict=True))}


def entries_of(section: str) -> dict[str, str]:
    """What a section such as ``Args`` says of each name, on one line."""
    return {name: " ".join(text.split()) for name, text in _ENTRY.findall(section)}


def _declared(name: str, node: ast.FunctionDef) -> Declaration:
    (decorator,) = node.decorator_list
    assert isinstance(decorator, ast.Call)
    traits = {each.arg: each.value for each in decorator.keywords}
    flags = ast.literal_eval(traits.get("flags", "{}"))
    written = getattr(traits.get("writes"), "keys", ())
    sections = sections_of(ast.get_docstring(node) or "")
    meanings = entries_of(sections.get("Args", ""))
    return Declaration(
        name=name,
        theme=ast.literal_eval(decorator.args[0]),
        description=tuple(" ".join(part.split()) for part in sections[""].split("\n\n")),
        example=sections["Example"].partition("$ ")[2].partition("\n")[0],
        parameters={each.name: each for each in _parameters(node.args, flags, meanings)},
        writes=tuple(map(ast.literal_eval, written)),
    )


def _parameters(
    listed: ast.arguments, flags: Mapping[str, str], meanings: Mapping[str, str]
) -> Iterator[Parameter]:
    missing: list[ast.expr | None] = [None] * (len(listed.args) - len(listed.defaults))
    defaults = [*missing, *listed.defaults, *listed.kw_defaults]
    for each, default in zip([*listed.args, *listed.kwonlyargs], defaults, strict=True):
        usual = "" if each in listed.args else flag(each.arg)
        spelling = _spelling(each.annotation)
        yield Parameter(
            each.arg,
            tuple(flags.get(each.arg, usual).split()),
            spelling,
            meanings.get(each.arg, spelling.meaning if spelling else ""),
            required=default is None,
            default=default and ast.literal_eval(default),
        )
    for name, hint in args.Files.__annotations__.items() if listed.kwarg else ():
        spelling = hint.__metadata__[0]
        yield Parameter(name, (flag(name),), spelling, spelling.meaning)


def _spelling(hint: ast.expr | None) -> Spelling | None:
    match hint:
        case ast.BinOp(left, _, ast.Constant(None)):
            return _spelling(left)
        case ast.Attribute(ast.Name("args"), alias):
            return getattr(args, alias).__metadata__[0]
        case ast.Name(plain):
            return args.PLAIN.get(plain)
    return None
