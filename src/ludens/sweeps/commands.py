"""What a sweep asks of a verb's declaration: whether it can be swept, and how options are typed."""

from collections.abc import Callable, Mapping
from typing import Any

from ludens.runtime.errors import InputError
from ludens.runtime.names import choose
from ludens.verbs import verb_named
from ludens.verbs.declarations import Parameter, declaration, declarations
from ludens.verbs.spellings import Spelling

_SWEEPS_OWN = {
    "seed": "Write seeds = [...] at the top of the file.",
    "workers": "Give --workers to the sweep itself.",
    "cluster": "Give --cluster to the sweep itself.",
    "overwrite": "Give --overwrite to the sweep itself.",
}


def command_named(name: object) -> str:
    """The command that the user means, if it can be swept."""
    command = choose("command", name, sorted(declarations()))
    if reason := verb_named(command).unswept:
        raise InputError(f"The command {command} cannot be swept, since it {reason}.")
    return command


def parameters(command: str) -> Mapping[str, Parameter]:
    declared = declaration(command)
    assert declared
    return declared.parameters


def check_option(command: str, name: str) -> None:
    """Refuse an option that the runs of a sweep cannot each have."""
    if name in _SWEEPS_OWN:
        raise InputError(f"A run cannot be given {name}. {_SWEEPS_OWN[name]}")
    if name in ("html", "latex", "figures", "figure_format") or name in verb_named(command).writes:
        raise InputError(f"A run cannot be given {name}, since every run would write that file.")


def understood(command: str, name: str, value: Any) -> Any:
    """An option, or an entry such as ``counts.police``, as the verb takes it."""
    option, _, entry = name.partition(".")
    spelling = _spelling(command, option)
    return reading(name, spelling.entry_value if entry else spelling.value, value)


def as_table(command: str, option: str, value: Any) -> Any:
    """The table in texts such as ``police=5``, if the option takes one."""
    spelling = _spelling(command, option)
    return reading(option, spelling.split, value) if "=" in spelling.metavar else value


def reading(name: str, read: Callable[[Any], Any], value: Any) -> Any:
    try:
        return read(value)
    except InputError as error:
        raise InputError(f"In {name}, {error}.") from None


def _spelling(command: str, option: str) -> Spelling:
    return parameters(command)[option].spelling or Spelling("")
