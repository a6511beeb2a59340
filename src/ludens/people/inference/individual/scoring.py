"""The likelihood of one player's choices under one candidate."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from ludens.formats.lab_logs import Decisions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.people.inference.individual.families import TREMBLE, Family
from ludens.people.inference.likelihood import prescribed
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import plain_name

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
