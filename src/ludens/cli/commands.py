"""Each verb as a command: its options made from its declaration, and the run of one call."""

import inspect
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Annotated, Any

import typer
from typer.main import get_command

from ludens.cli import playing
from ludens.cli.help import Command, plain
from ludens.cli.terminal import INTERRUPTED_STATUS, answer, say, with_kind
from ludens.runtime.budget import AGENT_FAILED, INTERRUPTED
from ludens.runtime.errors import InputError
from ludens.runtime.outputs import Writes, expanded
from ludens.verbs import args, verb_named
from ludens.verbs.declarations import Declaration, Parameter, declaration

_JSON = Parameter("json", ("--json",), args.PLAIN["bool"], "Print the answer as one JSON object.")


def parameters_of(declared: Declaration) -> dict[str, Parameter]:
    """What can be typed after the command's name."""
    extra = playing.OPTIONS if declared.name == "play" else ()
    listed = *declared.parameters.values(), *extra, *[_JSON] * declared.has_answer
    return {p.name: p for p in listed if p.spelling}


@cache
def command(name: str) -> Any:
    """The command of the verb of this name."""
    declared = declaration(name)
    assert declared
    parameters = parameters_of(declared)

    def callback(**typed: Any) -> None:
        given = dict(_values(parameters, typed))
        if declared.has_answer:
            _perform(name, given)
        else:
            verb_named(name).function(**given)

    callback.__dict__["__signature__"] = inspect.Signature([*map(_typer, parameters.values())])
    text = "\n\n".join([*map(plain, declared.description), f"Example: {declared.example}"])
    alone = typer.Typer(add_completion=False, rich_markup_mode=None)
    alone.command(name, cls=Command, help=text)(callback)
    return get_command(alone)


def _typer(parameter: Parameter) -> inspect.Parameter:
    """The parameter as Typer takes it. All values arrive as text, or as None if they are absent."""
    spelling, meaning = parameter.spelling, plain(parameter.help)
    assert spelling
    kind: Any = {1: str, 2: tuple[str, str], None: list[str]}[spelling.words]
    if parameter.flags:
        kind = kind if spelling.metavar else bool
        info = typer.Option(*parameter.flags, metavar=spelling.metavar, help=meaning)
    else:
        info = typer.Argument(metavar=parameter.placeholder, help=meaning)
    return inspect.Parameter(
        parameter.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if parameter.required else None,
        annotation=Annotated[kind | None, info],
    )


def _values(parameters: Mapping[str, Parameter], typed: Mapping[str, Any]) -> Iterator[Any]:
    """Each option that was given, with its value. The others are left to the verb's defaults."""
    for name, parameter in parameters.items():
        if (text := typed[name]) in (None, False, [], ()):
            continue
        assert parameter.spelling
        try:
            yield name, parameter.spelling.value(text)
        except InputError as error:
            hint = f"'{parameter.flags[0] if parameter.flags else parameter.spelling.metavar}'"
            raise typer.BadParameter(str(error), param_hint=hint) from None


def _perform(name: str, given: dict[str, Any]) -> None:
    as_json = given.pop("json", False)
    if name == "play":
        given = playing.at_the_terminal(given, as_json=as_json)
    verb, writes, unprinted = verb_named(name), Writes(), []

    def show(result: Any) -> None:
        try:
            answer(result, as_json=as_json)
        except OSError as error:  # Nobody reads the answer, but the files are still wanted.
            unprinted.append(error)
        if "seed" not in given and result.seed is not None:
            say(f"To repeat this run, add --seed {result.seed}.")

    result = with_kind(lambda **keywords: verb(keywords, writes, show), given)
    asked = list(map(expanded, verb.outputs(given).values()))
    for path in dict.fromkeys([*asked, *writes.done]):
        if path in writes.done and path.parent not in asked and path.exists():
            say(f"Wrote {path}.")
        elif path in asked and not (path in writes.failed or path.is_dir()):
            say(f"Did not write {path}.")
    writes.raise_failures(result)
    if unprinted:
        raise unprinted[0]
    if result.stopped == INTERRUPTED:
        raise typer.Exit(INTERRUPTED_STATUS)
    if result.stopped == AGENT_FAILED:
        raise typer.Exit(1)
