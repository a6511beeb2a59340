"""Games with real-valued choices."""

from ludens.formats.language.files import GAME_FORMAT, described_in, described_writers
from ludens.games.continuous import ContinuousGame
from ludens.kinds.base import Kind

KIND = Kind(
    "a game with real numbers to choose",
    ContinuousGame,
    writers=described_writers(),
    readers={GAME_FORMAT: described_in},
)
