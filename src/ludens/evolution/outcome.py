"""The result of `evolve`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.evolution.figures import flow_charts, stacked
from ludens.evolution.populations import Populations
from ludens.evolution.portraits import Portrait
from ludens.evolution.rare_mutation import ALPHA_RANK, RareMutation
from ludens.evolution.rest_points import RestPoint
from ludens.evolution.simulation import Sample
from ludens.games.numbers import Floats
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.values import abridged, counted, estimate_text, listed

_MAX_ROWS = 40
_MAX_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class Evolution(Result):
    """How populations change. A part that does not apply or was not worked out is None.

    Attributes:
        generations: The number of each row of `history`.
        history: ``[generation, strategy]``, the counts; for a simulation, their means.
        setting: What is played, as a sentence.
        sampled_payoffs: Whether some payoffs are means of sampled matches.
        sample: The runs of a simulation, with standard errors.
        portrait: The replicator dynamics' rest points and basins.
        rare_mutation: Exact fixation probabilities and the stationary distribution.
        omissions: Why a part that would apply is missing.
        left_out: Forbidden actions that nobody plays. They are not in `names`, and count 0.
    """

    dynamics: str
    populations: Populations
    generations: NDArray[np.int64]
    history: Floats
    setting: str
    sampled_payoffs: bool = False
    sample: Sample | None = None
    portrait: Portrait | None = None
    rare_mutation: RareMutation | None = None
    omissions: Sequence[str] = ()
    left_out: Sequence[str] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.populations.names

    @property
    def counts(self) -> dict[str, list[float]]:
        """Each strategy's counts, generation 0 first."""
        return self._by_name(self.history)

    @property
    def final(self) -> dict[str, float]:
        """Each strategy's count in the last generation."""
        return self._by_name(self.history[-1])

    @property
    def standard_errors(self) -> dict[str, list[float]] | None:
        """Those of `counts`, in a simulation."""
        return self._by_name(self.sample.standard_errors) if self.sample else None

    @property
    def takeovers(self) -> dict[str, float] | None:
        """For each strategy, the share of simulated runs that ended with it alone."""
        return self._by_name(self.sample.takeovers) if self.sample else None

    @property
    def takeover_errors(self) -> dict[str, float] | None:
        """The standard errors of `takeovers`."""
        return self._by_name(self.sample.takeover_errors) if self.sample else None

    @property
    def runs(self) -> int | None:
        """The number of simulations that were finished."""
        return self.sample.runs if self.sample else None

    # The keys of JSON that belong to a part.

    @property
    def rest_points(self) -> Sequence[RestPoint] | None:
        return self.portrait.rest_points if self.portrait else None

    @property
    def complete(self) -> bool | None:
        return self.portrait.complete if self.portrait else None

    @property
    def cycles(self) -> bool | None:
        return self.portrait.cycles if self.portrait else None

    @property
    def unsettled(self) -> float | None:
        return self.portrait.unsettled if self.portrait else None

    @property
    def starts(self) -> int | None:
        return self.portrait.starts if self.portrait else None

    @property
    def states(self) -> list[str] | None:
        return self.rare_mutation.states if self.rare_mutation else None

    @property
    def stationary(self) -> Floats | None:
        return self.rare_mutation.stationary if self.rare_mutation else None

    @property
    def fixation(self) -> Floats | None:
        return self.rare_mutation.fixation if self.rare_mutation else None

    @property
    def log_fixation(self) -> Floats | None:
        return self.rare_mutation.log_fixation if self.rare_mutation else None

    def _by_name(self, values: Floats) -> dict[str, Any]:
        absent = {name: np.zeros(values.shape[:-1]).tolist() for name in self.left_out}
        return dict(zip(self.names, values.T.tolist(), strict=True)) | absent

    def content(self) -> Mapping[str, Any]:
        entries = {
            "dynamics": self.dynamics,
            "names": self.names,
            "generations": self.generations,
            "counts": self.counts,
            "sampled_payoffs": self.sampled_payoffs,
            "omissions": self.omissions,
            "cooperative_actions": self.settings.get("cooperative_actions"),
        }
        if sample := self.sample:
            entries |= {
                "standard_errors": self.standard_errors,
                "takeovers": self.takeovers,
                "takeover_errors": self.takeover_errors,
                "runs": sample.runs,
                "steps": sample.steps,
            }
        if part := self.portrait or self.rare_mutation:
            entries |= part.content()
        return entries

    def heading(self) -> str:
        return f"Evolution by {self.dynamics.replace('moran', 'Moran')} dynamics"

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self._summary(), "lead"), Text(self.setting)]
        if self.stopped:
            blocks.append(
                Text(f"Stopped early ({self.stopped}). This is what was done.", "warning")
            )
        if self.sampled_payoffs:
            note = "Some payoffs are means of sampled matches, and are taken as if they were exact."
            blocks.append(Text(note, "warning"))
        if self.dynamics != ALPHA_RANK or not self.rare_mutation:
            blocks.append(self._table())
        if self.portrait:
            blocks += [Text(self.portrait.summary()), self.portrait.table()]
        if self.rare_mutation:
            blocks.append(self.rare_mutation.table())
        return [*blocks, *(Text(omission, "note") for omission in self.omissions)]

    def figures(self) -> Sequence[Figure]:
        flows = flow_charts(self.portrait, self.history) if self.portrait else []
        if len(self.history) == 1:
            return flows
        game = self.populations.game
        titles = [""] if self.populations.single else game.players
        labels = dict(zip(titles, game.actions, strict=False))
        return [stacked(labels, self.generations, self.history), *flows]

    def _summary(self) -> str:
        if self.dynamics == ALPHA_RANK and self.rare_mutation:
            best, share = self.rare_mutation.favourites, self.rare_mutation.stationary.max()
            each = " each" * (len(best) > 1)
            names = abridged(best, _MAX_NAMED, rest="others")
            return f"Ranked first: {names}, with {100 * share:.3g}% of the time{each}."
        average = "On average, after" if self.sample and self.sample.runs > 1 else "After"
        span = counted(int(self.generations[-1]), "generation")
        return f"{average} {span} {listed(list(self._leaders()))}."

    def _leaders(self) -> Iterator[str]:
        for part in self.populations.parts:
            shares = self.history[-1, part] / self.history[-1, part].sum()
            best = [self.names[part][k] for k in np.flatnonzero(shares >= shares.max() - 1e-9)]
            verb = "each hold" if best[1:] else "leads with"
            error = self._errors()[-1, part][shares.argmax()] / self.history[-1, part].sum()
            share = f"{shares.max():.{0 if error >= 0.01 else 1}%}"
            yield f"{abridged(best, _MAX_NAMED, rest='others')} {verb} {share}"

    def _errors(self) -> Floats:
        """The standard errors of `history`, and 0 where there are none."""
        errors = self.sample.standard_errors if self.sample else np.zeros(self.history.shape[1])
        return np.broadcast_to(np.nan_to_num(errors), self.history.shape)

    def _table(self) -> Table:
        last, sample = len(self.history) - 1, self.sample
        shown = sorted({0, min(1, last), last // 10, last // 2, last})
        errors = self._errors()
        order = np.lexsort((-self.history[-1], self.populations.owners))
        columns = ["Generation", *(f"{self.generations[row]:,}" for row in shown)]
        rows = [
            [self.names[k], *map(_count_text, self.history[shown, k], errors[shown, k])]
            for k in order[:_MAX_ROWS]
        ]
        notes = [f"The JSON has {len(order) - len(rows):,} more."] * (len(order) > len(rows))
        if sample and sample.runs > 1:
            columns += ["Standard error", "Took over"]
            places = 0 if sample.runs <= 100 or sample.takeover_errors.max() >= 0.01 else 1
            for row, k in zip(rows, order, strict=False):
                taken = f"{sample.takeovers[k]:.{places}%} ± {sample.takeover_errors[k]:.{places}%}"
                row += [f"{sample.standard_errors[-1, k]:.2g}", taken]
            notes.append(f"Means of {sample.runs:,} runs, with seed {self.seed}.")
        elif sample:
            notes.append(f"One run, with seed {self.seed}.")
        return Table("Counts", columns, rows, note=" ".join(notes))


def _count_text(count: float, error: float) -> str:
    count = float(estimate_text(count, error)) if error else count
    return f"{count:,.0f}" if count >= 1e4 else f"{count:.4g}" if count >= 1e-3 else f"{count:.2g}"
