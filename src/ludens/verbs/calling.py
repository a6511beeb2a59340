"""Calling a verb: its outputs are checked before the work, and none can cost it the answer."""

import inspect
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from importlib import import_module
from pkgutil import resolve_name
from typing import Annotated, Any, TypeVar, cast, get_origin

from ludens.results import Result
from ludens.results.base import PAGE
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError
from ludens.runtime.files import decoding, named_files
from ludens.runtime.outputs import Output, Writes, check_apart, recording
from ludens.verbs.args import Files

Function = TypeVar("Function", bound=Callable[..., Result])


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
        own = self.writes.get(option, PAGE)
        return resolve_name(f"ludens.{own}") if isinstance(own, str) else own

    def outputs(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The files that a call is asked to write, by option."""
        return {name: given[name] for name in (*self.writes, "html") if given.get(name) is not None}

    def __call__(
        self,
        given: Mapping[str, Any],
        writes: Writes,
        show: Callable[[Any], None] = lambda result: None,
    ) -> Any:
        """The answer, which `show` gets before the page is drawn. `writes` learns of the files."""
        keywords, outputs = dict(given), self.outputs(given)
        files = {name: keywords.pop(name, None) for name in Files.__annotations__}
        page, encoding, overwrite = files["html"], files["encoding"], files["overwrite"]
        writes.overwrite = bool(overwrite)
        with decoding(encoding), recording(writes):
            if outputs:
                inputs = [own for name, own in keywords.items() if name not in outputs]
                check_apart(outputs.values(), _possible_files(inputs))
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
            if page is not None:
                result.to_html(page)
        return result


def verb(
    theme: str, *, flags: Mapping[str, str] | None = None, **traits: Any
) -> Callable[[Function], Function]:
    """Declare a verb. Its last parameter, for type checkers, is ``**_files: Unpack[args.Files]``.

    Args:
        theme: Its place in ``ludens --help``, as a key of `declarations.THEMES`.
        flags: The command line's names for options that do not go by their own.
        traits: The attributes of `Verb`.
    """

    def decorate(function: Function) -> Function:
        declared = Verb(function, **traits)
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
