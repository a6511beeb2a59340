"""The `.game` file: lines of moves, or the outline of a tree."""

from ludens.formats.language.files import is_game_text, read_game_text
from ludens.formats.language.settings import Letters

__all__ = ["Letters", "is_game_text", "read_game_text"]
