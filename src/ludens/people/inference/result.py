"""What every answer of `infer` has."""

from collections.abc import Sequence
from dataclasses import dataclass

from ludens.games import NormalForm
from ludens.results import Result


@dataclass(frozen=True, kw_only=True, repr=False)
class Inferred(Result):
    """An answer about a log.

    Attributes:
        log_notes: The reader's remarks on the log.
        unit_notes: Its remarks on the independent units, where the answer rests on those.
        stage: The game whose cooperative action the candidates take for C, if one was given.
    """

    log_notes: Sequence[str] = ()
    unit_notes: Sequence[str] = ()
    stage: NormalForm | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        """What else a reader should know."""
        return tuple(self._view.notes())
