"""Writing machines as a TOML file of strategies."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ludens.formats.documents import VERSION
from ludens.formats.strategy_files.toml_entries import read_toml
from ludens.runtime.errors import InputError
from ludens.runtime.files import read_text
from ludens.runtime.outputs import File, Output
from ludens.strategies import Machine
from ludens.strategies.notation import DILEMMA

_MARK = "# Machines written by ludens. `next` gives the state after own/other moves.\n"


def _is_own(path: Path) -> bool:
    return read_text(path).startswith(_MARK)


MACHINES = Output("a file of machines", _is_own, (".toml",))


def write_machines(path: File, machines: Sequence[Machine], *, overwrite: bool = False) -> None:
    """Save machines that play one action in each state, under their names."""
    import tomli_w

    entries = {machine.name: _entry(machine) for machine in machines}
    text = _MARK + tomli_w.dumps({"version": VERSION, **entries})
    if not _reads_back(text, machines):
        raise InputError(
            "A file of strategies cannot tell this game's actions apart, since it gives commas, "
            "slashes and stars a meaning of their own. Give the actions plainer names."
        )
    MACHINES.write(path, text, overwrite=overwrite)


def _entry(machine: Machine) -> dict[str, Any]:
    own, other = machine.actions or DILEMMA
    states = {}
    for state, targets in enumerate(machine.transitions):
        usual = int(np.bincount(targets.ravel()).argmax())
        following = {
            f"{own[mine]}/{other[theirs]}": machine.state_name(targets[mine, theirs])
            for mine, theirs in np.argwhere(targets != usual)
        }
        states[machine.state_name(state)] = {
            "play": own[int(machine.outputs[state].argmax())],
            "next": {**following, "else": machine.state_name(usual)},
        }
    return {"actions": list(own), "other-actions": list(other), "states": states}


def _reads_back(text: str, machines: Sequence[Machine]) -> bool:
    try:
        read: Any = read_toml(text, "", NotImplemented).values()
    except InputError:
        return False
    return all(
        np.array_equal(first.transitions, second.transitions)
        and np.array_equal(first.outputs, second.outputs)
        for first, second in zip(read, machines, strict=True)
    )
