"""The likelihood of one player's choices under one candidate."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from ludens.formats.lab_logs import Decisions, read_decisions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.library.loading import load_table
from ludens.people.inference.individual.families import TREMBLE, Family, distribution
from ludens.people.inference.likelihood import prescribed
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.forks import check_polars
from ludens.runtime.names import plain_name
from ludens.runtime.options import probability
from ludens.strategies.seat import cooperation_first

IMPOSSIBLE = "No candidate can have made these choices. Allow a tremble above 0."


def only(decisions: Decisions, subject: Any) -> Decisions:
    """The decisions of one subject."""
    label = str(subject)
    if label not in decisions.subjects:
        close = [own for own in decisions.subjects if plain_name(own) == plain_name(label)]
        if len(close) != 1:
            qualified = [own for own in decisions.subjects if own.endswith(f"/{label}")]
            some = ", ".join(map(quoted, (close or qualified or decisions.subjects)[:8]))
            raise InputError(f"Unknown subject {quoted(label)}. The log's include {some}.")
        (label,) = close
    return decisions.where(decisions.subject == decisions.subjects.index(label))


def factors(chances: Floats, choice: Any) -> Floats:
    """For each decision a factor, and the powers of the tremble and of 1 − tremble beside it.

    Their product is the chance of the choice under `strategies.inferring.trembling`.
    """
    own, never = chances[np.arange(len(choice)), choice], (chances == 0).sum(axis=1)
    slipped = own == 0
    return np.array(
        [np.where(slipped, 1 / np.maximum(never, 1), own), slipped, (never > 0) & ~slipped]
    )


def tremble_term(slipped: Any, kept: Any, tremble: Any) -> Any:
    return scipy.special.xlogy(slipped, tremble) + scipy.special.xlog1py(kept, -tremble)


class Scorer:
    """A family on a log.

    Attributes:
        tremble: A number, or its prior.
        priors: Those of the family's traits, and then that of the tremble if it is unknown.
    """

    def __init__(
        self, family: Family, decisions: Decisions, tremble: Any, game: NormalForm | None
    ) -> None:
        self.family, self.tremble, self._choice = family, tremble, decisions.choice
        self.priors = {
            **family.priors,
            **({} if isinstance(tremble, float) else {TREMBLE: tremble}),
        }
        self.chances: Callable[[Any], Floats] = lambda values: prescribed(
            family.member(values), decisions, game=game
        )

    def factors(self, values: Any) -> Floats:
        """`factors` for the member with these values of the family's own traits."""
        current_budget().check()
        return factors(self.chances(values), self._choice)

    def _totals(self, values: Any) -> tuple[float, float, float]:
        own, slipped, kept = self.factors(values)
        return np.log(own).sum(), slipped.sum(), kept.sum()

    @cached_property
    def _fixed_totals(self) -> tuple[float, float, float]:
        return self._totals(())

    def log_likelihoods(self, values: Floats) -> Floats:
        """For each row of values in the order of `priors`."""
        count = len(self.family.priors)
        totals = [self._totals(row[:count]) for row in values] if count else [self._fixed_totals]
        rest, slipped, kept = np.transpose(totals)
        tremble = values[:, -1] if TREMBLE in self.priors else np.full(len(values), self.tremble)
        return rest + tremble_term(slipped, kept, tremble)


UNKNOWN_TREMBLE = "uniform:0,0.5"


def as_decisions(log: Any, actions: Sequence[str] | None = None) -> Decisions:
    check_polars()
    return log if isinstance(log, Decisions) else read_decisions(log, actions=actions)


def stage_game(game: Any) -> NormalForm | None:
    if game is None:
        return None
    if len((table := load_table(game)).players) != 2:
        raise InputError("The game of each round must have two players.")
    return cooperation_first(table)


def tremble_of(tremble: Any) -> Any:
    """A known tremble as a float, or else its prior."""
    if isinstance(tremble, str) or hasattr(tremble, "dist") or tremble is None:
        prior = distribution(TREMBLE, UNKNOWN_TREMBLE if tremble is None else tremble)
        if not 0 <= prior.support()[0] < prior.support()[1] <= 1:
            raise InputError("The prior of the tremble must lie between 0 and 1.")
        return prior
    return probability("The tremble", tremble)


def ranked(names: Iterable[str], chances: Floats) -> dict[str, float]:
    """Probabilities by name, the largest first."""
    return dict(sorted(zip(names, chances.tolist(), strict=True), key=lambda pair: -pair[1]))


def fingerprint(chances: Floats) -> bytes:
    return hashlib.blake2b(chances.tobytes()).digest()


def alike(fingerprints: Iterable[tuple[str, bytes]]) -> list[list[str]]:
    """The groups of candidates whose prescriptions are the same."""
    groups: dict[bytes, list[str]] = {}
    for name, own in fingerprints:
        groups.setdefault(own, []).append(name)
    return [group for group in groups.values() if len(group) > 1]
