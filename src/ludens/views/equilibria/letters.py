"""The cases of a game with letters, and the picture of their regions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ludens.equilibria.letters.cases import STABLE, Cases, FormulaEquilibrium, LetterCase
from ludens.games.formulas.evaluation import floats
from ludens.games.written import FormulaTable
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import RegionMap
from ludens.results.phrases import Phrase, phrase_of
from ludens.results.values import listed
from ludens.views import SolutionView
from ludens.views.equilibria.continuous.nash import ADJECTIVES, alike_clause
from ludens.views.equilibria.continuous.records import (
    MAX_ROWS,
    amount_text,
    condition_text,
    equilibria_table,
    equilibrium_content,
    plain,
)

_PIXELS = 400
_STABLE = "evolutionarily stable strategy"


def _mixture_text(actions: Sequence[str], chances: Sequence[Any]) -> str:
    played = [(action, own) for action, own in zip(actions, chances, strict=True) if own != 0]
    return (
        played[0][0]
        if len(played) == 1
        else phrase_of(", ", (Phrase(action, " with ", amount_text(own)) for action, own in played))
    )


def _title(position: int, case: LetterCase) -> str:
    return Phrase(f"Case {position}: ", condition_text(case.when))


class CasesView(SolutionView[Cases]):
    @property
    def _players(self) -> Sequence[str]:
        form, written = self.details.form, self.shown.game.written
        if form is None:
            return [
                own
                for who in written.payoffs
                for own in (
                    [f"each of the {who}"]
                    if who in written.groups and written.groups[who].names
                    else written.members(who)
                )
            ]
        if not isinstance(form, FormulaTable):
            return form.shape.players
        return form.players or (
            ["Row", "Column"]
            if len(form.actions) == 2
            else [f"Player {k + 1}" for k in range(len(form.actions))]
        )

    def summary(self) -> str:
        found = self.details
        scope = "evolutionarily stable strategies"
        if self.shown.concept != STABLE:
            scope = f"{ADJECTIVES[self.shown.concept]} equilibria{alike_clause(found.alike)}"
        cases = f"there are {len(found.cases)} cases" if found.cases[1:] else "there is one case"
        given = (
            Phrase("Assuming that ", condition_text(found.assumed))
            if found.assumed.names
            else f"For any {listed(self.shown.game.letters)}"
        )
        return Phrase(given, f", {cases} of {scope}.")

    def describe(self) -> Sequence[Block]:
        found = self.details
        blocks: list[Block] = [Text(self.summary(), "lead")]
        for position, case in enumerate(found.cases, 1):
            title = _title(position, case)
            blocks.append(self._case("Equilibria" if case.when is found.assumed else title, case))
        what = "extreme equilibrium" if found.form else "equilibrium in pure strategies"
        what = _STABLE if self.shown.concept == STABLE else what
        unsure = [str(k) for k, case in enumerate(found.cases, 1) if not case.complete]
        note = f"Every {what}{alike_clause(found.alike)} is listed."
        if unsure:
            where = f" in case{'s' * (len(unsure) > 1)} {listed(unsure)}" * (
                len(unsure) < len(found.cases)
            )
            note = f"There may be other equilibria{where}."
        return [*blocks, Text(f"{note} The formulas were checked with numbers.", "note")]

    def _case(self, title: str, case: LetterCase) -> Block:
        if not case.equilibria:
            what = _STABLE if self.shown.concept == STABLE else "equilibrium in pure strategies"
            return Section(title, [Text(f"There is no {what}.")])
        if not self.details.form:
            game, concept = self.shown.game.written, self.shown.concept
            return equilibria_table(title, case.equilibria, game, concept)
        rows = [
            [str(k), *self._strategies(own), amount_text(own.payoffs)]
            for k, own in enumerate(case.equilibria[:MAX_ROWS], 1)
        ]
        more = f"{len(case.equilibria) - len(rows):,} more are in the JSON." * (
            len(case.equilibria) > len(rows)
        )
        more += (
            " If one player has the same strategy in two equilibria, every mixture of those two "
            "is an equilibrium too." * case.connected
        )
        return Table(
            title, ["#", *self._players, "Payoffs"], rows, 1 + len(self._players), more.strip()
        )

    def _strategies(self, found: FormulaEquilibrium) -> Iterator[str]:
        form = self.details.form
        assert form
        if isinstance(form, FormulaTable):
            yield from map(_mixture_text, form.actions, found.strategies)
            return
        tree = form.shape
        for player, plan in enumerate(found.strategies):
            sets, plays = tree.sets_of(player), plan.values() if isinstance(plan, Mapping) else plan
            texts = (
                Phrase(
                    f"{tree.set_name(s)}: " * (len(sets) > 1), _mixture_text(tree.actions(s), own)
                )
                for s, own in zip(sets, plays, strict=True)
            )
            yield phrase_of("; ", texts)

    def figures(self) -> Sequence[Figure]:
        letters, cases = self.shown.game.letters, self.details.cases
        if len(letters) > 2 or len(cases) < 2:
            return ()
        values = [float(own) for case in cases for own in case.example.values()]
        ends = [min(0, 1.5 * min(values)), max(0, 1.25 * max(values)) or 1] * len(letters)
        if letters[1:]:
            tops = [1.25 * max(float(case.example[own]) for case in cases) for own in letters]
            # Letters of a like size share a scale, and a probability keeps its own.
            ends[1::2] = [own if 0 < own < max(ends[1] / 5, 1) else ends[1] for own in tops]
        # Unlike offsets keep the pixels off a diagonal.
        axes = [
            low + (high - low) * (np.arange(_PIXELS) + offset) / _PIXELS
            for low, high, offset in zip(ends[::2], ends[1::2], (0.5, 0.4999), strict=False)
        ]
        grid = dict(
            zip(letters, np.meshgrid(axes[0], axes[1] if letters[1:] else [0.0]), strict=False)
        )
        assumed, *holds = floats([self.details.assumed, *(case.when for case in cases)], grid)
        regions = np.full(grid[letters[0]].shape, -1)
        for position, own in enumerate(holds):
            regions[(own * assumed + 0 * regions) > 0] = position
        hidden = [str(k + 1) for k in range(len(cases)) if k not in regions]
        caption = (
            f"Case{'s' * (len(hidden) > 1)} {listed(hidden)} {'have' if hidden[1:] else 'has'} no "
            "area here, as on a boundary." * bool(hidden)
        )
        labels = [_title(k, case) for k, case in enumerate(cases, 1)]
        names = (letters[0], letters[1] if letters[1:] else "")
        extent = (*ends, 0.0, 1.0)[:4]
        return [
            RegionMap(
                name="regions",
                title="Where each case holds",
                caption=caption,
                axes=names,
                extent=extent,
                labels=labels,
                regions=regions,
            )
        ]

    def content(self) -> Mapping[str, Any]:
        def equilibrium(own: Any) -> Any:
            return (
                plain(vars(own))
                if isinstance(own, FormulaEquilibrium)
                else equilibrium_content(own)
            )

        def in_formulas(value: Any) -> Any:
            """With letters, a root is its formula and not a float."""
            if isinstance(value, Mapping):
                return {key: in_formulas(own) for key, own in value.items()}
            return (
                list(map(in_formulas, value))
                if isinstance(value, list)
                else str(getattr(value, "formula", "") or "") or value
            )

        cases = [
            {
                "when": str(case.when),
                "equilibria": in_formulas(list(map(equilibrium, case.equilibria))),
                "complete": case.complete,
                "example": case.example,
            }
            for case in self.details.cases
        ]
        return {
            "concept": self.shown.concept,
            "complete": self.shown.complete,
            "equilibria": [],
            "letters": self.shown.game.letters,
            "assumed": str(self.details.assumed),
            "players": self._players,
            "cases": cases,
        }
