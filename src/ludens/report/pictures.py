"""The figures among a description's blocks, and saving them as files."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from ludens.results import Block, Displayable, Figure, Section, SideBySide
from ludens.results.base import PICTURE, picture_format
from ludens.results.blocks import flattened
from ludens.runtime.outputs import File, expanded

_LONGEST_NAME = 60


def figures_among(blocks: Sequence[Block]) -> list[Figure]:
    return [block for block in flattened(blocks) if isinstance(block, Figure)]


def drawn_titles(blocks: Sequence[Block]) -> set[str]:
    """An outline with one of these titles only repeats a picture."""
    return {figure.title for figure in figures_among(blocks)}


def named_apart(blocks: Sequence[Block]) -> list[Block]:
    """The blocks, in which each figure has a name of its own that suits a file."""
    taken: set[str] = set()

    def renamed(block: Block) -> Block:
        if isinstance(block, Section | SideBySide):
            return replace(block, blocks=list(map(renamed, block.blocks)))
        if not isinstance(block, Figure):
            return block
        stem = "-".join(re.findall("[a-z0-9_]+", block.name.lower()))[:_LONGEST_NAME] or "figure"
        names = chain([stem], (f"{stem}-{number}" for number in count(2)))
        taken.add(name := next(name for name in names if name not in taken))
        return replace(block, name=name)

    return list(map(renamed, blocks))


def save_figures(shown: Displayable, folder: File, kind: str, *, overwrite: bool) -> list[Path]:
    """Save each figure under its name. The folder is made only if there is something to save."""
    from ludens.report.drawing import picture_file

    kind, paths = picture_format(kind), []
    for figure in figures_among(named_apart(shown.illustrated())):
        with suppress(OSError, ValueError):  # Writing the file then says what is wrong.
            expanded(folder).mkdir(exist_ok=True)
        paths.append(expanded(folder) / f"{figure.name}.{kind}")
        PICTURE.write(paths[-1], picture_file(figure, kind), overwrite=overwrite)
    return paths
