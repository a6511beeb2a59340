"""Agents for the empty seats. In a game of real numbers they choose from a `Situation`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.equilibria.continuous.records import Distribution
from ludens.games.auctions.rules import SECOND_PRICE
from ludens.games.environments import Environment, Monitoring
from ludens.games.formulas import Formula, rounded, substituted
from ludens.games.formulas.evaluation import floats
from ludens.games.real_play import RealAuctionPlay, Situation, readable
from ludens.library.strategies import load_agent
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.streams import pick
from ludens.strategies.adapters import admitted
from ludens.strategies.agents import Agent
from ludens.strategies.stationary import Stationary

EQUILIBRIUM, RANDOM = "equilibrium", "random"
# How far a random choice goes where the range has no end.
_REACH = 10
_HALVINGS = 30


def agents_for(environment: Environment, name: str, policy: Any) -> list[Agent]:
    """One for each seat of a finite game. `policy` has the equilibrium's mixtures."""
    agent = Stationary(lambda _: policy, name) if name == EQUILIBRIUM else load_agent(name)
    if agent.needs is Monitoring.MIXTURES:
        raise InputError(f"{quoted(name)} needs the probabilities behind people's moves.")
    seats = range(len(environment.players))
    return [admitted(agent, environment, seat, Monitoring.PERFECT) for seat in seats]


def random_action(seen: Situation, draw: float) -> Any:
    if seen.actions:
        return int(draw * len(seen.actions))
    top = seen.facts.get("value") if "quantile" in seen.facts else seen.high
    low = seen.low if seen.low is not None else (top or 0) - _REACH
    span = float((low + _REACH if top is None else top) - low)
    return _within(seen, readable(float(low) + span * draw, span))


def equilibrium_action(
    environment: Environment, equilibrium: Any, seat: int, seen: Situation, draw: float
) -> Any:
    """None where the equilibrium was not worked out, as it may not be far off the path of play."""
    if isinstance(environment, RealAuctionPlay):
        return _bid(environment, equilibrium, seat, seen)
    with suppress(InputError, LookupError, ValueError):
        choice = _settled(equilibrium.strategies[seat][seen.move], seen, draw)
        if isinstance(choice, str):
            return seen.actions.index(choice)
        if choice is not None and seen.actions:
            return [Fraction(label) for label in seen.actions].index(choice)
        if choice is not None:
            return _within(seen, choice)
    return None


def _within(seen: Situation, amount: Fraction) -> Fraction:
    amount = amount if seen.low is None else max(amount, seen.low)
    return amount if seen.high is None else min(amount, seen.high)


def _settled(choice: Any, seen: Situation, draw: float) -> Fraction | str | None:
    if isinstance(choice, Mapping):
        cases = {f"{name} = {value}" for name, value in seen.facts.items()}
        return _settled(next((choice[own] for own in choice if own in cases), None), seen, draw)
    if isinstance(choice, Distribution):
        return _settled(_sampled(choice, draw), seen, draw)
    if isinstance(choice, Formula):
        value = substituted(choice, seen.facts)
        if value.names or value.operation in ("unmade", "undefined"):
            return None
        return value.value if value.operation == "label" else rounded(value)
    return Fraction(f"{choice:.6g}") if isinstance(choice, float) else choice


def _sampled(mixed: Distribution, draw: float) -> Any:
    if (cdf := mixed.cdf) is None:
        return mixed.atoms[pick([float(chance) for _, chance in mixed.atoms], draw)][0]

    def reached(amount: float) -> bool:
        return floats([cdf], {mixed.move: amount})[0] >= draw

    low = float(mixed.low)
    high = low + 1 if mixed.high is None else float(mixed.high)
    for _ in range(_HALVINGS * (mixed.high is None)):
        if reached(high):
            break
        high = 2 * high - low
    # The atoms outside the range of the distribution function take what it leaves.
    below = 0.0
    for atom, chance in sorted(mixed.atoms):
        if atom <= low and draw < (below := below + float(chance)):
            return atom
    if mixed.atoms and not reached(high):
        return max(mixed.atoms)[0]
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if reached(middle) else (middle, high)
    return high


def _bid(environment: RealAuctionPlay, equilibrium: Any, seat: int, seen: Situation) -> Any:
    game, value = environment.game, seen.facts["value"]
    grid: Sequence[Any] = [*environment.bids.values()]
    if not hasattr(equilibrium, "bid"):
        return Fraction(equilibrium.bids[seat])
    if game.rules.format == SECOND_PRICE and not grid:
        return max(value, Fraction(0))
    if grid or not game.priors[game.kinds[seat]].discrete:
        bid = float(equilibrium.bid(float(value), seat))
    else:  # A value that has a chance of its own mixes, by where its quantile falls.
        own = equilibrium.strategies[seat]
        bid = float(np.interp(seen.facts["quantile"], own["quantiles"], own["bids"]))
    if np.isnan(bid):  # It stays out.
        return 0 if grid else Fraction(0)
    if grid:
        return min(range(len(grid)), key=lambda k: abs(grid[k] - bid))
    return max(readable(bid, game.span), Fraction(game.rules.reserve))
