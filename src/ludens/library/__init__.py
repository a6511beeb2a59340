"""Getting games in and out: from files, the catalogue, arrays and other libraries."""

from ludens.formats.kinds import AmbiguousTable
from ludens.library.loading import load, load_table, load_tree
from ludens.library.saving import Conversion, convert, save

__all__ = [
    "AmbiguousTable",
    "Conversion",
    "convert",
    "load",
    "load_table",
    "load_tree",
    "save",
]
