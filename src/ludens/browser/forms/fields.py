"""A verb's parameters as the fields of a form, and the call that a filled form means."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ludens.runtime.errors import InputError, quoted
from ludens.verbs import args
from ludens.verbs.declarations import Declaration, Parameter
from ludens.verbs.spellings import Spelling

# The page offers the documents with every answer, and reaches no other computer.
_NOT_OFFERED = args.Files.__annotations__.keys() - {"encoding"}
_OPTIONS_SHOWN = 2
_FILE_NAME = re.compile(r"[\w/-]+\.[a-z]{3,4}")
_ENDING = re.compile(r"\.[a-z]{2,8}")


class FieldError(InputError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Field:
    """One parameter on a form.

    Attributes:
        control: ``flag``, ``game`` or ``text``; or ``file`` or ``folder`` for one that is written.
        example: What it holds at first.
        wanted: The file that the example names here, which the user must supply.
    """

    parameter: Parameter
    spelling: Spelling
    control: str
    example: str
    wanted: str

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()

    @property
    def takes_uploads(self) -> bool:
        if self.control != "text":
            return self.control == "game"
        if self.spelling.metavar in ("FILE", "GAME", "GRAPH"):
            return True
        is_name = self.spelling.metavar.startswith("NAME") and self.spelling != args.PLAIN["str"]
        said = re.search(r"\b(files?|spreadsheet|CSV)\b", self.parameter.meaning)
        return (is_name or bool(said)) and self.name != "encoding"

    @property
    def choices(self) -> list[str]:
        found = re.findall(r"`([^`]+)`", self.parameter.meaning)
        return list(dict.fromkeys(own for own in found if " " not in own and own[:2] != "--"))

    def words(self, text: str, verb: str) -> list[str]:
        """What would be typed after the option. Only the server names a file to write."""
        if self.control == "file" and not _ENDING.fullmatch(text):
            raise InputError("choose the type of the file, such as .csv")
        if self.control in ("file", "folder"):
            return [f"{verb}-{self.name}".replace("_", "-") + text * (self.control == "file")]
        if self.spelling.words == 1:
            return [] if self.control == "flag" else [text]
        try:
            words = shlex.split(text)
        except ValueError:
            raise InputError("a quotation mark is not closed") from None
        if self.spelling.words not in (None, len(words)):
            raise InputError(f"give {self.spelling.words} names, with a space between them")
        return words

    def value(self, words: list[str]) -> Any:
        if self.control == "flag":
            return True
        return self.spelling.value(words[0] if self.spelling.words == 1 else words)


def fields_of(declared: Declaration) -> dict[str, Field]:
    example, fields = _example(declared), {}
    for name, parameter in declared.parameters.items():
        spelling = parameter.spelling
        if not spelling or name in _NOT_OFFERED or "ADDRESS" in spelling.metavar:
            continue
        controls = {"": "flag", "FOLDER": "folder", "GAME": "game" * (spelling.words == 1)}
        control = controls.get(spelling.metavar) or ("file" if name in declared.writes else "text")
        words = example.get(name, [])
        text, wanted = "".join(words) if spelling.words == 1 else shlex.join(words), ""
        if _FILE_NAME.fullmatch(text):
            text, wanted = (text[text.rindex(".") :], "") if control == "file" else ("", text)
        fields[name] = Field(parameter, spelling, control, text, wanted)
    return fields


def usual_and_other(fields: Mapping[str, Field]) -> tuple[list[Field], list[Field]]:
    """A declaration lists its own options by importance, so the first few count as usual."""
    own = [f for f in fields.values() if f.parameter.flags and not f.spelling.meaning]
    usual = [
        field
        for field in fields.values()
        if field.parameter.required
        or field.example
        or field.wanted
        or field.control == "game"
        or not field.parameter.flags
        or field in own[:_OPTIONS_SHOWN]
    ]
    return usual, [field for field in fields.values() if field not in usual]


def _example(declared: Declaration) -> dict[str, list[str]]:
    """The words that the example's command gives to each parameter."""
    options = {flag: own for own in declared.parameters.values() for flag in own.flags}
    places = [own for own in declared.parameters.values() if not own.flags]
    found: dict[str, list[str]] = {}
    taker = None
    for word in shlex.split(declared.example)[2:]:
        if word in options:
            taker = options[word]
            if taker.spelling and taker.spelling.metavar:
                continue
        elif taker is None and not places:
            break
        taker = taker or places.pop(0)
        found.setdefault(taker.name, []).append(word)
        if taker.spelling and taker.spelling.words == len(found[taker.name]):
            taker = None
    return found


@dataclass(frozen=True)
class Call:
    """A verb with its arguments, both as they are typed and as Python takes them."""

    verb: str
    fields: Mapping[str, Field]
    words: Mapping[str, list[str]]
    values: Mapping[str, Any]

    @classmethod
    def read(cls, declared: Declaration, texts: Mapping[str, str]) -> "Call":
        fields, words, values = fields_of(declared), {}, {}
        for name in texts.keys() - fields.keys():
            raise InputError(f"This form has no field {quoted(name)}.")
        skipped = None
        for name, field in fields.items():
            if not (text := texts.get(name, "").strip()):
                if field.parameter.required:
                    raise FieldError(name, "Fill this in.")
                skipped = skipped if field.parameter.flags else name
                continue
            if skipped and not field.parameter.flags:
                raise FieldError(skipped, f"Fill this in, since {field.label} is given.")
            try:
                words[name] = field.words(text, declared.name)
                values[name] = field.value(words[name])
            except InputError as error:
                message = str(error).removesuffix(".")
                raise FieldError(name, f"{message[:1].upper()}{message[1:]}.") from None
        return cls(declared.name, fields, words, values)

    def blamed(self, message: str) -> str | None:
        """The field that an error is about, if its words point to just one."""
        by_value = [
            name
            for name, words in self.words.items()
            if any(quoted(word) in message or message.startswith(word) for word in words if word)
        ]
        by_name = [
            name
            for name in self.words
            if re.search(rf"\b{name.replace('_', '[ _-]')}\b", message, re.IGNORECASE)
        ]
        return next((found[0] for found in (by_value, by_name) if len(found) == 1), None)

    def command(self) -> str:
        places, options = [], []
        for name, words in self.words.items():
            flags = self.fields[name].parameter.flags
            if not flags:
                places += words
            elif self.fields[name].spelling.words is None:
                options += [part for word in words for part in (flags[0], word)]
            else:
                options += [flags[0], *words]
        is_signed = any(word.startswith("-") for word in places)
        rest = [*options, "--", *places] if is_signed else [*places, *options]
        return shlex.join(["ludens", self.verb, *rest])

    def python(self) -> str:
        arguments = "".join(f"    {name}={value!r},\n" for name, value in self.values.items())
        needs = {r"\bFraction\(": "fractions import Fraction", r"\binf\b": "math import inf"}
        imports = "".join(
            f"from {own}\n" for sign, own in needs.items() if re.search(sign, arguments)
        )
        call = f"ludens.{self.verb}(\n{arguments})" if arguments else f"ludens.{self.verb}()"
        return f"{imports}import ludens\n\nanswer = {call}\nprint(answer)"
