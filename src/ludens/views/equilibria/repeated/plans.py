"""Words and JSON for plans, whether the game ends or not."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, TypeVar

from ludens.equilibria.repeated.plans import Plan, RepeatedEquilibrium
from ludens.games import NormalForm
from ludens.games.profiles import Position
from ludens.numerics.polytopes import Lottery, Point
from ludens.results import Block, Table, Text
from ludens.results.charts import Series
from ludens.results.values import counted, number_text, payoff_text
from ludens.views import SolutionView
from ludens.views.equilibria.wording import cell_text, few

Details = TypeVar("Details")

MAX_ROWS = 16
_MAX_RUNS = 6


class RepetitionView(SolutionView[Details]):
    def content(self) -> Mapping[str, Any]:
        equilibria = self.shown.equilibria
        return {
            "complete": self.shown.complete,
            "gap": self.shown.gap,
            "exact": self.shown.exact,
            "players": self.shown.game.players,
            "payoff_set": self.shown.payoff_set,
            "stage_equilibria": self.shown.stage_equilibria,
            "hides_plans": self.shown.hides_plans,
            "equilibria": list(map(equilibrium_content, equilibria)),
            "phases": phases_content(equilibria[0].plan) if equilibria else [],
        }

    def warnings(self) -> list[Block]:
        if not self.shown.hides_plans:
            return []
        text = (
            "This is the answer for the game's table: in each round the players choose whole plans "
            "at once, and then see each other's plans in full. Where they see only the moves that "
            "were made, or can change their minds within a round, the equilibria may differ."
        )
        return [Text(text, "warning")]


def point_text(point: Point) -> str:
    return f"({payoff_text(*point)})"


def stage_sentence(game: NormalForm, cells: Sequence[Position]) -> str:
    """Which pure Nash equilibria one round has."""
    if not cells:
        return "The stage game has no Nash equilibrium in pure actions."
    names = few([cell_text(game, cell) for cell in cells])
    if len(cells) == 1:
        return f"The stage game's only pure Nash equilibrium is {names}."
    return f"The stage game's pure Nash equilibria are {names}."


def path_text(plan: Plan, start: int) -> str:
    """What is played from a phase on if nobody deviates, in a plan that tosses no coin."""
    path = plan.path(start)
    if not plan.endless:
        return _runs(plan, path)
    again = path.index(plan.phases[path[-1]].then[0][0])
    cells = [cell_text(plan.game, plan.phases[phase].cell) for phase in path[again:]]
    cycle = f"{', '.join(cells)} in turn for ever" if cells[1:] else f"{cells[0]} for ever"
    return f"{_runs(plan, path[:again])}, then {cycle}" if again else cycle


def _runs(plan: Plan, path: Sequence[int]) -> str:
    runs = [(cell, len(list(own))) for cell, own in groupby(plan.phases[k].cell for k in path)]
    texts = [
        cell_text(plan.game, cell) + f" for {length:,} rounds" * (length > 1)
        for cell, length in runs[:_MAX_RUNS]
    ]
    if rest := sum(length for _, length in runs[_MAX_RUNS:]):
        texts.append(f"{counted(rest, 'more round')} that --json lists")
    return ", then ".join(texts)


def phases_table(title: str, found: RepeatedEquilibrium) -> Table:
    """An endless plan, with a row for each phase that it can reach."""
    plan, order = found.plan, found.plan.reached(found.start)

    def drawn(lottery: Lottery) -> str:
        if len(lottery) == 1:
            return f"phase {order.index(lottery[0][0]) + 1}"
        chance = (lambda own: number_text(float(own))) if plan.regret else number_text
        return ", ".join(f"phase {order.index(k) + 1} with chance {chance(p)}" for k, p in lottery)

    rows = []
    for label, phase in enumerate(map(plan.phases.__getitem__, order[:MAX_ROWS]), 1):
        threats = [
            f"{name}: phase {order.index(threat) + 1}"
            for name, threat in zip(plan.game.players, phase.threats, strict=True)
            if threat is not None
        ]
        if len(set(phase.threats)) == 1 and (threat := phase.threats[0]) is not None:
            threats = [f"anyone: phase {order.index(threat) + 1}"]
        worth = point_text(tuple(map(float, phase.payoffs)) if plan.regret else phase.payoffs)
        play = cell_text(plan.game, phase.cell)
        rows.append(
            [str(label), play, drawn(phase.then), "; ".join(threats) or "nobody gains", worth]
        )
    note = f"Start in {drawn(found.start)}."
    if any(len(own) > 1 for own in (found.start, *(plan.phases[k].then for k in order))):
        note += " The public coin makes each draw."
    if len(order) > MAX_ROWS:
        note += f" These are the first {MAX_ROWS} of {len(order)} phases; --json has them all."
    return Table(title, ["Phase", "Play", "Then", "If one deviates", "Worth"], rows, 4, note)


def equilibrium_content(found: RepeatedEquilibrium) -> dict[str, Any]:
    return {
        "strategies": found.strategies,
        "payoffs": found.payoffs,
        "regret": found.regret,
        "start": _lottery_content(found.plan, found.start),
    }


def phases_content(plan: Plan) -> list[dict[str, Any]]:
    return [
        {
            "play": [own[k] for own, k in zip(plan.game.actions, phase.cell, strict=True)],
            "payoffs": list(map(float, phase.payoffs)) if plan.regret else phase.payoffs,
            "then": _lottery_content(plan, phase.then),
            "threats": phase.threats,
        }
        for phase in plan.phases
    ]


def _lottery_content(plan: Plan, lottery: Lottery) -> list[dict[str, Any]]:
    return [{"phase": k, "chance": float(p) if plan.regret else p} for k, p in lottery]


def series(label: str, points: Sequence[Point], **look: Any) -> Series:
    """The first two players' payoffs, to draw."""
    return Series(
        label, [float(own[0]) for own in points], [float(own[1]) for own in points], **look
    )
