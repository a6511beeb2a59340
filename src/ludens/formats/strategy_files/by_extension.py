"""Choosing the reader for a file of strategies."""

from collections.abc import Callable
from pathlib import Path

from ludens.formats.records import file_grids
from ludens.formats.strategy_files.machine_rows import read_machines
from ludens.formats.strategy_files.memory_one_rows import read_memory_one
from ludens.formats.strategy_files.toml_entries import read_toml
from ludens.runtime.errors import InputError
from ludens.runtime.files import read_text
from ludens.strategies import Strategy

EXTENSIONS = (".toml", ".csv", ".tsv", ".txt", ".xlsx")


def read_strategy_file(path: Path, catalogue: Callable[[str], Strategy]) -> dict[str, Strategy]:
    """A file's strategies by name, in its order. `catalogue` builds those it names from there."""
    extension, source = path.suffix.lower(), str(path)
    if extension not in EXTENSIONS:
        raise InputError(
            f"Cannot read {path}: strategies are read from {', '.join(EXTENSIONS)} files, which "
            "hold no code. Pass a strategy that is written in Python as an object."
        )
    if extension == ".toml":
        strategies = read_toml(read_text(path), source, catalogue)
    else:
        strategies = _read_table(path)
    if not strategies:
        raise InputError(f"{path} holds no strategies.")
    return strategies


def _read_table(path: Path) -> dict[str, Strategy]:
    grids = file_grids(path)
    for read in (read_machines, read_memory_one):
        if (strategies := read(grids)) is not None:
            return strategies
    raise InputError(
        f"{path} has no header such as strategy,state,action,next_CC,next_CD,next_DC,next_DD, for "
        "a row per state, or name,first,after CC,after CD,after DC,after DD, for one per strategy. "
        f"If it is the game, write --game {path}."
    )
