"""The `.game` file: lines of moves, or the outline of a tree."""

from ludens.formats.language.files import is_game_text, read_game_text, text_of, write_game
from ludens.formats.language.settings import Letters

__all__ = ["Letters", "is_game_text", "read_game_text", "text_of", "write_game"]
