"""Calling a verb: its outputs are checked before the work, and none can cost it the answer."""

import inspect
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, TypeVar, cast, get_origin

from ludens.results import Result
from ludens.results.base import LATEX, PAGE, picture_format
from ludens.runtime.budget import Stopped, aside
from ludens.runtime.errors import InputError
from ludens.runtime.files import decoding, named_files
from ludens.runtime.outputs import Output, Writes, check_apart, check_folder, recording
from ludens.verbs.args import Files

Function = TypeVar("Function", bound=Callable[..., Any])

_DOCUMENTS = {"html": PAGE, "latex": LATEX}


@dataclass(frozen=True)
class Verb:
    """A verb's function, and what its decorator says of it.

    Attributes:
        writes: The options that name files to write, and the kind of each. One given as
            ``module:name`` is imported only when it is written.
        measures: What a sweep records unless it names others. With none, it records everything.
        unswept: Why a sweep cannot run it, as the end of "since it".
    """

    function: Callable[..., Result]
    writes: Mapping[str, Output | str] = field(default_factory=dict)
    measures: Sequence[str] = ()
    unswept: str = ""

    def output(self, option: str) -> Output:
        own = {**_DOCUMENTS, **self.writes}[option]
        return resolve_name(f"ludens.{own}") if isinstance(own, str) else own

    def outputs(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The files that a call is asked to write, by option."""
        options = (*self.writes, *_DOCUMENTS)
        return {name: given[name] for name in options if given.get(name) is not None}

    def __call__(
        self,
        given: Mapping[str, Any],
        writes: Writes,
        show: Callable[[Any], None] = lambda result: None,
    ) -> Any:
        """The answer, which `show` gets before the page is drawn. `writes` learns of the files."""
        keywords, outputs = dict(given), self.outputs(given)
        files = {name: keywords.pop(name, None) for name in Files.__annotations__}
        writes.overwrite = bool(files["overwrite"])
        with decoding(files["encoding"]), recording(writes):
            folders = _folder_for_figures(files)
            if outputs:
                inputs = [own for name, own in keywords.items() if name not in outputs]
                check_apart([*outputs.values(), *folders], _possible_files(inputs))
                for name, path in outputs.items():
                    self.output(name).check(path)
            try:
                result = self.function(**keywords)
            except Stopped as stop:
                # As when a large game was still being built.
                raise InputError(
                    f"The work was stopped ({stop}) before it had any answer."
                ) from None
            show(result)
            _write(result, files)
        return result


def _folder_for_figures(files: Mapping[str, Any]) -> list[Path]:
    """The folder, checked, if one is named. Its files' names are known only after the work."""
    if files["figure_format"] is not None:
        picture_format(files["figure_format"])
        if files["figures"] is None:
            raise InputError("--figure-format needs --figures, the folder to save the pictures in.")
    return [] if files["figures"] is None else [check_folder(files["figures"])]


def _write(result: Result, files: Mapping[str, Any]) -> None:
    pictures = []
    if files["html"] is not None:
        result.to_html(files["html"])
    if files["figures"] is not None:
        pictures = result.save_figures(files["figures"], files["figure_format"] or "pdf")
        if not pictures:
            aside("This answer has no picture to save.")
    if files["latex"] is not None:
        result.to_latex(files["latex"], pictures=pictures)


def verb(
    theme: str, *, flags: Mapping[str, str] | None = None, **traits: Any
) -> Callable[[Function], Function]:
    """Declare a verb. Its last parameter, for type checkers, is ``**_files: Unpack[args.Files]``.

    A verb that has no answer leaves that out.

    Args:
        theme: Its place in ``ludens --help``, as a key of `declarations.THEMES`.
        flags: The command line's names for options that do not go by their own.
        traits: The attributes of `Verb`.
    """

    def decorate(function: Function) -> Function:
        declared = Verb(function, **traits)
        if "_files" not in inspect.signature(function).parameters:
            function.__dict__.update(verb=declared)
            return function
        signature = _public_signature(function)
        names = list(signature.parameters)
        positional, known = function.__code__.co_argcount, frozenset(names)

        @wraps(function)
        def call(*values: Any, **keywords: Any) -> Result:
            given = dict(zip(names[:positional], values, strict=False), **keywords)
            if len(given) != len(values) + len(keywords) or not known.issuperset(given):
                signature.bind(*values, **keywords)  # Raises as for any other function.
            result = declared(given, writes := Writes())
            writes.raise_failures(result)
            return result

        call.__dict__.update(verb=declared, __signature__=signature)
        return cast(Function, call)

    return decorate


def verb_named(name: str) -> Verb:
    return getattr(import_module("ludens"), name).verb


def _public_signature(function: Callable[..., Any]) -> inspect.Signature:
    """With the options about files spelled out, and without the spellings, as `help` shows it."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    for name, hint in Files.__annotations__.items():
        default = False if name == "overwrite" else None
        own.append(_.replace(name=name, kind=_.KEYWORD_ONLY, default=default, annotation=hint))
    return signature.replace(
        parameters=[each.replace(annotation=_bare(each.annotation)) for each in own]
    )


def _bare(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        return hint.__origin__
    first = next(iter(getattr(hint, "__args__", ())), None)
    return first.__origin__ | None if first and get_origin(first) is Annotated else hint


def _possible_files(given: object) -> Iterator[str]:
    """Every text among a call's arguments that may name a file, as in ``grim,mine.toml:kind``."""
    if isinstance(given, Mapping):
        yield from _possible_files([*given, *given.values()])
    elif isinstance(given, list | tuple):
        for part in given:
            yield from _possible_files(part)
    elif isinstance(given, str | os.PathLike):
        text = os.fspath(given)
        for piece in {text, text.rpartition("=")[0], *re.split("[,=]", text)}:
            yield from named_files(piece.strip())
