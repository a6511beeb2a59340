"""The Nash product, and why no other agreement makes it greater."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.equilibria.steps.bargaining import NashProduct, Tangent
from ludens.equilibria.steps.choices import TIED
from ludens.games.formulas import name
from ludens.results import Block, Equations, Math, Text
from ludens.views.equilibria.steps.choices import play_text
from ludens.views.equilibria.wording import cell_text
from ludens.views.mathematics import mathematics
from ludens.views.working import StepView


class NashProductView(StepView[NashProduct]):
    def heading(self) -> str:
        return "The Nash product"

    def describe(self) -> Sequence[Block]:
        step = self.shown
        opening = "A player's gain is its payoff from the agreement less its disagreement payoff."
        if step.lottery:
            payoffs, chances = zip(*step.lottery, strict=True)
            outcomes = [f"({', '.join(map(mathematics, own))})" for own in payoffs]
            opening = f"Suppose that the agreement pays {play_text(outcomes, chances)}. {opening}"
        if step.root is not step.product:
            opening += " Identical players agree on the same choices, and so gain the same."
        lines = [(f"Gain of {player}", mathematics(line)) for player, line in step.gains]
        lines.append(("Nash product", mathematics(step.product)))
        return [Text(opening), Equations([*lines, *self._maximum()]), *self._corners()]

    def _maximum(self) -> Iterator[tuple[str, Math]]:
        step = self.shown
        if step.root is not step.product:
            yield "So maximise", mathematics(step.root)
        for move, line in step.slopes:
            what = "First-order condition" if line.relations[-1] in TIED else "Derivative"
            yield f"{what} in {mathematics(name(move))}", mathematics(line)
        for position, line in enumerate(step.solution):
            yield "and" if position else "The solution is", mathematics(line)
        if step.root is step.product and step.value is not step.product:
            yield "The product is then", mathematics(step.value)

    def _corners(self) -> Iterator[Text]:
        for move, line in self.shown.slopes:
            if line.relations[-1] not in TIED:
                falls = line.relations[-1].startswith("<")
                way, end = ("falls", "least") if falls else ("rises", "greatest")
                own = mathematics(name(move))
                yield Text(
                    f"The product {way} with {own}, so the {end} {own} is a corner solution."
                )

    def content(self) -> Mapping[str, Any]:
        step = self.shown
        return {
            "product": str(step.product),
            "derivatives": {move: str(line.terms[0]) for move, line in step.slopes},
            "solution": {str(own.terms[0]): str(own.terms[-1]) for own in step.solution},
        }


class TangentView(StepView[Tangent]):
    def heading(self) -> str:
        return "No other lottery does better"

    def describe(self) -> Sequence[Block]:
        step = self.shown
        text = (
            "Moving some probability to a cell raises the product only if the cell's gains, each "
            f"divided by the same player's gain in the agreement, add up to more than "
            f"{step.parties}. No Pareto-efficient cell does that."
        )
        lines = [(f"{cell_text(step.game, cell)}:", mathematics(own)) for cell, own in step.lines]
        return [Text(text), Equations(lines)]
