"""The values of a zero-sum stochastic game, and security levels."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.equilibria.stochastic.minimax import SecurityLevels, StateValues
from ludens.equilibria.stochastic.stationary import Policy
from ludens.games.stochastic import StochasticGame
from ludens.results import Block, Figure, Solution, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import counted, estimate_text, listed, number_text
from ludens.views import SolutionView
from ludens.views.equilibria.wording import strategy_text

_MAX_STATES_SHOWN = 12
_NO_POLICY = " Under average reward, there may be no stationary policy that comes near the value."


def shown_plays(
    game: StochasticGame, policies: Sequence[Policy]
) -> Iterator[tuple[int, list[str]]]:
    """The start and the first of the other states, each with the players' mixtures there."""
    order = sorted(range(len(game.states)), key=lambda state: state != game.start)
    for state in order[:_MAX_STATES_SHOWN]:
        name, table = game.states[state], game.tables[state]
        yield state, [strategy_text(table, at, own[name]) for at, own in enumerate(policies)]


def states_note(game: StochasticGame) -> str:
    count = len(game.states)
    return f" The JSON form has all {count:,} states." if count > _MAX_STATES_SHOWN else ""


def listing(solution: Solution[Any], keys: str) -> dict[str, Any]:
    """The equilibria, and these attributes of the details."""
    return {
        **{key: getattr(solution.details, key) for key in keys.split()},
        "complete": solution.complete,
        "gap": solution.gap,
        "equilibria": [vars(each) for each in solution.equilibria],
    }


def _estimate(value: float, bounds: tuple[float, float], converged: bool) -> str:
    error = max(value - bounds[0], bounds[1] - value)
    if not converged:
        return estimate_text(value, error)
    # It is shown without its bounds, so even its last digit should be nearly right.
    return estimate_text(0.0 if abs(value) <= error else value, 5 * error)


def _interval(bounds: tuple[float, float]) -> str:
    return " to ".join(dict.fromkeys(map(number_text, bounds)))


class StateValuesView(SolutionView[StateValues]):
    def content(self) -> Mapping[str, Any]:
        keys = "value values bounds policies error_bound exploitability converged sweeps"
        return listing(self.shown, keys)

    def describe(self) -> Sequence[Block]:
        game, found = self.shown.game, self.details
        rows = []
        for state, plays in shown_plays(game, found.policies):
            value, bounds = found.values[name := game.states[state]], found.bounds[name]
            worth = _estimate(value, bounds, True) if found.converged else _interval(bounds)
            rows.append([name, worth, *plays])
        sweeps = counted(found.sweeps, "sweep")
        note = (
            f"After {sweeps} of value iteration, the error in each value is at most "
            f"{found.error_bound:.2g}."
        )
        if found.exploitability is not None:
            note += f" Best replies to these policies gain {found.exploitability:.2g} in all."
        columns = ["State", "Value", *game.players]
        table = Table("Values and policies", columns, rows, 1, note + states_note(game))
        return [self._lead(), *game.describe(), table]

    def _lead(self) -> Text:
        game, found, stopped = self.shown.game, self.details, self.shown.stopped
        bounds, unit = found.bounds[game.states[game.start]], " a step" * (game.discount is None)
        value = _estimate(found.value, bounds, found.converged) + unit
        if found.converged:
            return Text(f"The game is worth {value} to {game.players[0]}.", "lead")
        cause = f" ({stopped})" if stopped else ""
        text = (
            f"Not converged{cause}. The estimate for {game.players[0]} is {value}, but the proved "
            f"bounds are {_interval(bounds)}."
        )
        return Text(text + _NO_POLICY * (game.discount is None and not stopped), "warning")

    def summary(self) -> str:
        return self._lead().text

    def figures(self) -> Sequence[Figure]:
        if not self.details.history:
            return ()
        sweeps, widths = zip(*self.details.history, strict=True)
        series = [Series("", sweeps, widths), Series("", sweeps, widths, "dots", 0)]
        panel = Panel("", "Sweeps", "Width of the bounds", series, True, min(widths) > 0)
        return [LineChart(name="convergence", title="The bounds closing", panels=[panel])]


class SecurityLevelsView(SolutionView[SecurityLevels]):
    def content(self) -> Mapping[str, Any]:
        return listing(self.shown, "values bounds strategies converged")

    def describe(self) -> Sequence[Block]:
        game, found = self.shown.game, self.details
        unit = " a step" * (game.discount is None)
        levels = []
        for name, value, ends in zip(game.players, found.values, found.bounds, strict=True):
            level = _estimate(value, ends, True) if found.converged else _interval(ends)
            levels.append(f"{level}{unit} for {name}")
        text = f"The maximin values are {listed(levels)}."
        if not found.converged:
            text = f"Not converged. {text}{_NO_POLICY * (game.discount is None)}"
        rows = [
            [game.states[state], *plays] for state, plays in shown_plays(game, found.strategies)
        ]
        table = Table(
            "Maximin policies", ["State", *game.players], rows, 3, states_note(game).strip()
        )
        return [Text(text, "lead"), *game.describe(), table]
