"""The residents that mixed mutants bring."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ludens.evolution.mutants import Residents
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import counted
from ludens.views import View
from ludens.views.repeated.conditions import cooperation_note
from ludens.views.sentences import stop_warning

_MAX_ROWS = 12
_KEYS = ("dynamics", "generations", "traits", "cooperation", "invasions")


class ResidentsView(View[Residents]):
    def content(self) -> Mapping[str, Any]:
        keys = (*_KEYS, "mean_cooperation", "mean_cooperation_error")
        entries = {key: getattr(self.shown, key) for key in keys}
        return {"counts": {}, **entries, "runs": len(self.shown.means)}

    def heading(self) -> str:
        return f"Evolution among all {self.shown.settings['mutants']} strategies"

    def summary(self) -> str:
        result, error = self.shown, self.shown.mean_cooperation_error
        margin = "" if math.isnan(error) else f", with a standard error of {error:.1%}"
        span = counted(int(result.generations[-1]), "mutant")
        return f"Over {span} the mean rate of cooperation is {result.mean_cooperation:.1%}{margin}."

    def describe(self) -> Sequence[Block]:
        result, game = self.shown, self.shown.conditions.game
        setting = (
            f"Each mutant is drawn uniformly, and takes over {result.settings['size']:,} residents "
            f"or dies out. At each meeting the game is repeated {result.conditions.text()}: "
            f"{game.heading()}. {cooperation_note(game)}"
        )
        runs = zip(result.means, result.invasions, result.tables[:_MAX_ROWS, -1], strict=False)
        rows = [
            [str(number), f"{mean:.1%}", f"{invasions:,}", *(f"{own:.2f}" for own in table)]
            for number, (mean, invasions, table) in enumerate(runs, 1)
        ]
        note = (
            "The last columns are the final residents' chances of C. "
            f"{counted(len(result.means), 'run')}, with seed {result.seed}."
        )
        table = Table("Runs", ["Run", "Cooperation", "Takeovers", *result.traits], rows, note=note)
        return [Text(self.summary(), "lead"), Text(setting.rstrip()), *stop_warning(result), table]

    def figures(self) -> Sequence[Figure]:
        result, generations = self.shown, self.shown.generations.tolist()
        lines = [Series("The first run", generations, result.rates[0].tolist())]
        lines += [Series("Mean of the runs", generations, result.cooperation)] * (
            len(result.means) > 1
        )
        panel = Panel("", "Mutants", "Rate of cooperation", lines)
        return [LineChart(name="cooperation", title="Cooperation over time", panels=[panel])]
