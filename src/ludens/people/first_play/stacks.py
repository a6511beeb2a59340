"""Games that differ only in their payoffs, solved together for many settings of a model.

A *case* is one game at one setting.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ludens.games.numbers import Floats, Integers
from ludens.people.first_play.agent_form import AgentForm
from ludens.people.first_play.agents import Agents
from ludens.people.first_play.batches import Batch
from ludens.people.first_play.outcomes import amounts_of, of_table
from ludens.runtime.budget import current_budget

Values = Mapping[str, Floats]
# The least and the greatest payoff of a scale that all players share.
Span = tuple[float, float]
_ENTRIES_AT_ONCE = 500_000


@dataclass(frozen=True)
class Cases:
    """What a model is asked about.

    Attributes:
        amounts: ``[row of Outcomes.amounts, outcome, case]``, in units of the mover's span.
        bounds: ``[least or greatest, set, case]``: the ends of that span, in the same units.
        values: Each parameter's value in each case.
    """

    agents: Agents
    amounts: Floats
    bounds: Floats
    values: Values

    @property
    def payoffs(self) -> Floats:
        return self.amounts[0]

    def logit(self, values: Floats) -> Floats:
        """The logit choice at each case's precision."""
        return np.exp(self.agents.log_logit(self.values["precision"] * values))

    def risk_averse(self, alphas: Floats) -> Floats:
        """The utility sign(x)·|x|^α, scaled to rise as much as the payoff over the span."""
        low, high = np.sign(self.bounds) * np.abs(self.bounds) ** alphas
        scales = np.ptp(self.bounds, axis=0) / np.where(high > low, high - low, 1.0)
        scales = scales[self.agents.sets][self.agents.outcomes.moves]
        return np.sign(self.payoffs) * np.abs(self.payoffs) ** alphas * scales


@dataclass(frozen=True)
class Stack:
    """Observations in games that differ only in their payoffs.

    Attributes:
        amounts: As in `Cases`, with a game in place of a case. So are `bounds`.
        games: Each observation's game.
        sets: Each observation's information set.
        span: None if each player's payoffs in each game are measured against their own range.
    """

    agents: Agents
    amounts: Floats
    bounds: Floats
    games: Integers
    sets: Integers
    span: Span | None

    @classmethod
    def of(cls, positions: Sequence[tuple[AgentForm, int]], span: Span | None) -> "Stack":
        numbers: dict[AgentForm, int] = {}
        games = [numbers.setdefault(form, len(numbers)) for form, _ in positions]
        amounts = np.stack([form.agents.outcomes.amounts for form in numbers], axis=-1)
        bounds = np.stack([form.bounds.T for form in numbers], axis=-1)
        places = np.array(games), np.array([own for _, own in positions])
        return cls._measured(positions[0][0].agents, amounts, bounds, places, span)

    @classmethod
    def of_tables(cls, batch: Batch, span: Span | None = None) -> "Stack":
        """The same observations as a batch of two-player tables."""
        agents, count = Agents(of_table(np.zeros((2, *batch.mine.shape[1:])))), len(batch.mine)
        amounts, bounds = [], []
        for own, other in (batch.mine, batch.theirs), (batch.theirs, batch.mine):
            own, other = own.reshape(count, -1).T, other.swapaxes(1, 2).reshape(count, -1).T
            amounts.append(amounts_of(own, other[None], 1, 0))
            bounds.append([own.min(axis=0), own.max(axis=0)])
        places = np.arange(count), np.zeros(count, int)
        return cls._measured(
            agents, np.concatenate(amounts, axis=1), np.stack(bounds, axis=1), places, span
        )

    @classmethod
    def _measured(
        cls,
        agents: Agents,
        amounts: Floats,
        bounds: Floats,
        places: tuple[Integers, Integers],
        span: Span | None,
    ) -> "Stack":
        if span:
            bounds = np.broadcast_to(np.reshape(span, (2, 1, 1)), bounds.shape)
        ranges = np.where(bounds[1] > bounds[0], bounds[1] - bounds[0], 1.0)
        movers = agents.sets[agents.outcomes.moves]
        return cls(agents, amounts / ranges[movers], bounds / ranges, *places, span)

    @property
    def widths(self) -> Integers:
        """Each observation's number of actions."""
        return np.array(self.agents.outcomes.shape)[self.sets]

    def chances(self, policy: Callable[[Cases], Floats], values: Values) -> Floats:
        """``[observation, action, setting]``, with zeros after an observation's last action."""
        settings, agents = max(map(len, values.values()), default=1), self.agents
        games, setting = np.divmod(np.arange(self.amounts.shape[-1] * settings), settings)
        step = 1 + _ENTRIES_AT_ONCE // max(self.amounts.shape[1], agents.size**2)
        policies = np.empty((agents.size, len(games)))
        for start in range(0, len(games), step):
            current_budget().check()
            part = slice(start, start + step)
            own = {name: each[setting[part]] for name, each in values.items()}
            amounts, bounds = (each.take(games[part], -1) for each in (self.amounts, self.bounds))
            policies[:, part] = policy(Cases(agents, amounts, bounds, own))
        actions = np.arange(self.widths.max())
        exists = actions < self.widths[:, None]
        moves = agents.starts[self.sets, None] + actions * exists
        found = policies.reshape(agents.size, -1, settings)[moves, self.games[:, None]]
        return found * exists[:, :, None]


def stacks(
    positions: Mapping[int, tuple[AgentForm, int]], span: Span | None
) -> Iterator[tuple[list[int], Stack]]:
    """Stacks, each with the keys of its positions."""
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for place, (form, _) in positions.items():
        alike[form if form.is_simulated else form.agents.outcomes.key].append(place)
    for places in alike.values():
        yield places, Stack.of([positions[place] for place in places], span)
