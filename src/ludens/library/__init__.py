"""Getting games in and out: from files, the catalogue, arrays and other libraries."""

from ludens.formats.kinds import AmbiguousTable
from ludens.library.loading import load, load_table, load_tree

__all__ = ["AmbiguousTable", "load", "load_table", "load_tree"]
