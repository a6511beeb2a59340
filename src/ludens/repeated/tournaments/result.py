"""The result of a tournament, and what can be made from it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.formats.logs import Log
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.repeated.conditions import Conditions
from ludens.repeated.sampling.recordings import Recording
from ludens.repeated.tournaments import description
from ludens.repeated.tournaments.entrants import Entrants
from ludens.repeated.tournaments.ranking import Standing, rounded
from ludens.repeated.tournaments.tidying import tidy_log
from ludens.repeated.tournaments.transcript import Transcript
from ludens.results import Block, Figure, Result
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.repeated import MAX_SAMPLES, MAX_TRANSCRIPT_ROUNDS
from ludens.runtime.options import whole_number


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Tournament(Result):
    """Every matrix is indexed ``[i][j]``, for the match of i as first player against j.

    Numbers are NaN where a pair did not meet, or did not finish.

    Attributes:
        left_out: The catalogue's entries that ``"all"`` passed over, as they cannot play here.
        meetings: Whether the pair is on the network.
        payoffs: i's mean per round. The ``column_`` matrices are j's, in the same match.
        standard_errors: 0 where the pair is `exact`, and NaN after a single sample.
        cooperation: The share of i's moves that were played as C, in a 2x2 game.
        stakes, reached, recordings: As in `Scores`.
        samples: The number of matches behind each pair that is not exact, if there is one.
    """

    entrants: Entrants
    left_out: tuple[str, ...]
    meetings: NDArray[np.bool_]
    payoffs: Floats
    column_payoffs: Floats
    standard_errors: Floats
    column_standard_errors: Floats
    cooperation: Floats | None
    column_cooperation: Floats | None
    exact: NDArray[np.bool_]
    stakes: Floats
    reached: NDArray[np.bool_]
    recordings: Mapping[tuple[int, ...], Sequence[Recording]]
    samples: int | None
    ranking: tuple[Standing, ...]
    shown: Transcript | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.entrants.names

    @property
    def conditions(self) -> Conditions:
        return self.entrants.conditions

    @property
    def complete(self) -> bool:
        """Whether every pair that was to meet is finished."""
        return not np.isnan(self.payoffs[self.meetings]).any()

    def game(self) -> NormalForm:
        """The game in which each player picks an entrant.

        Each score is rounded to 12 digits of the payoffs that are at stake in its match, so that a
        solver sees a tie as a tie. The game is exactly symmetric if the stage game is.
        """
        if np.isnan(self.payoffs).any():
            raise InputError("Not every pair has played, so the results do not make a game.")
        stage = self.conditions.game
        payoffs = list(map(rounded, (self.payoffs, self.column_payoffs), self.stakes))
        return NormalForm(np.array(payoffs), [self.names] * 2, stage.players, self.heading())

    def transcript(self, first: str, second: str, *, sample: int = 0) -> Transcript:
        """One match, move by move.

        For a sampled pair it is one of those that were scored, counted from 0. For an exact pair
        it is an example of what the score averages over.
        """
        pair = self.entrants.position(first), self.entrants.position(second)
        names = self.names[pair[0]], self.names[pair[1]]
        if np.isnan(self.payoffs[pair]):
            raise InputError(f"{quoted(names[0])} and {quoted(names[1])} have not played.")
        scored = not self.exact[pair]
        last = self.samples - 1 if scored and self.samples else MAX_SAMPLES
        sample, seed = whole_number("The sample", sample, 0, last), self.seed or 0
        turned = self.entrants.symmetric and names[0] > names[1]
        seated, most = (pair[1], pair[0]) if turned else pair, MAX_TRANSCRIPT_ROUNDS + 1
        if seated in self.recordings:
            own = next(own for own in self.recordings[seated] if sample in own.samples)
            moves = self.entrants.recalled(seated, seed, own, most=most)[sample - own.samples.start]
        else:
            moves = self.entrants.moves(seated, seed, sample, scored=scored, most=most)
        return Transcript(
            names=names,
            conditions=self.conditions,
            moves=moves[:MAX_TRANSCRIPT_ROUNDS, :, :: -1 if turned else 1],
            complete=len(moves) <= MAX_TRANSCRIPT_ROUNDS,
            expected=(float(self.payoffs[pair]), float(self.column_payoffs[pair])),
            seed=seed,
            settings={**self.conditions.settings(), "sample": sample},
        )

    def log(self) -> Log:
        """Every match of the sampled pairs, and one example match of each exact pair."""
        return tidy_log(self)

    def content(self) -> Mapping[str, Any]:
        if self.shown:
            return self.shown.content()
        matrices = ["payoffs", "standard_errors", "cooperation"]
        return {
            "names": self.names,
            "left_out": self.left_out,
            **{key: getattr(self, key) for name in matrices for key in (name, f"column_{name}")},
            "cooperative_actions": self.conditions.cooperative_actions,
            "exact": self.exact,
            "samples": self.samples,
            "complete": self.complete,
            "ranking": [asdict(standing) for standing in self.ranking],
        }

    def __repr__(self) -> str:
        return f"<Tournament of {len(self.names):,} {self.conditions.text()}>"

    def heading(self) -> str:
        if self.shown:
            return self.shown.heading()
        return f"Tournament: {self.conditions.game.heading()}"

    def describe(self) -> Sequence[Block]:
        if self.shown:
            return self.shown.describe()
        return description.blocks(self)

    def figures(self) -> Sequence[Figure]:
        if self.shown:
            return ()
        return description.figures(self)
