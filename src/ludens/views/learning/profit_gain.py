"""The profit gain, in the answers that have one."""

from typing import Any

import numpy as np

from ludens.catalog.pricing import PricingGame
from ludens.games import NormalForm
from ludens.learning.profit_gain import ProfitGain
from ludens.results.charts import LineChart, Panel, Series


def gain_text(gain: ProfitGain, of: str = "") -> str:
    text = f"The profit gain{of} is {gain.mean:.3f}"
    if len(gain.by_run) == 1:
        return f"{text}."
    return (
        f"{text}, with a standard deviation of {gain.standard_deviation:.3f} over runs and a "
        f"standard error of {gain.standard_error:.3f}."
    )


def scale_text(game: NormalForm, gain: ProfitGain | None) -> str:
    if gain is None:
        return (
            "This game has no profit gain, since it has no pure equilibrium, or has one that "
            "already makes the total payoff greatest."
        )
    if isinstance(game, PricingGame):
        return (
            f"A gain of 0 is the Nash profit of {gain.nash:.4g}, at a price of "
            f"{game.prices[0]:.4g}. A gain of 1 is the monopoly profit of {gain.monopoly:.4g}, at "
            f"{game.prices[1]:.4g}."
        )
    return (
        f"A gain of 0 is a mean payoff of {gain.nash:.6g}, as in the best pure equilibrium of one "
        f"round. A gain of 1 is {gain.monopoly:.6g}, the most that is possible."
    )


def gain_content(gain: ProfitGain | None) -> dict[str, Any] | None:
    keys = "mean", "standard_deviation", "standard_error", "nash", "monopoly", "by_run"
    return {key: getattr(gain, key) for key in keys} if gain else None


def gain_chart(gain: ProfitGain) -> LineChart:
    """The distribution function over runs."""
    runs = len(gain.by_run)
    gains, shares = np.sort(gain.by_run).repeat(2), np.arange(runs + 1).repeat(2)[1:-1] / runs
    lines = [
        Series("", gains.tolist(), shares.tolist()),
        Series("", [0, 1], [0, 0], "dots", notes=["Nash", "Monopoly"]),
    ]
    panel = Panel("", "Profit gain", "Share of runs with at most this gain", lines)
    return LineChart(name="profit-gain", title="The profit gain over runs", panels=[panel])
