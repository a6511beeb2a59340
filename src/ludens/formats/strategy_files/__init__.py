"""Strategies in files: TOML for any kind that is data, and tables for machines. None runs code."""

from ludens.formats.strategy_files.by_extension import EXTENSIONS, read_strategy_file

__all__ = ["EXTENSIONS", "read_strategy_file"]
