"""What regret minimisation arrived at, and how it got there."""

from collections.abc import Sequence

from ludens.results import Figure
from ludens.results.charts.lines import LineChart, Panel, Series

History = Sequence[tuple[int, float]]


def convergence(history: History, measure: str) -> Figure:
    """The figures of a run's checks, on logarithmic axes."""
    points = [point for point in history if point[1] > 0]
    series = Series("", [point[0] for point in points], [point[1] for point in points])
    panel = Panel("", "Iterations", measure, [series], log_x=True, log_y=True)
    return LineChart(name="convergence", title="Convergence", panels=[panel])
