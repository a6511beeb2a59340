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
_ENTRIES_AT_ONCE = 500_000


@dataclass(frozen=True)
class Cases:
    """What a model is asked about.

    Attributes:
        amounts: ``[row of Outcomes.amounts, outcome, case]``, in units of the mover's span.
        bounds: ``[least or greatest, set, case]``, in the same units.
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
        """The utility sign(x)·|x|^α, scaled to have the same range as the payoffs."""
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
    """

    agents: Agents
    amounts: Floats
    bounds: Floats
    games: Integers
    sets: Integers

    @classmethod
    def of(cls, positions: Sequence[tuple[AgentForm, int]]) -> "Stack":
        numbers: dict[AgentForm, int] = {}
        games = [numbers.setdefault(form, len(numbers)) for form, _ in positions]
        agents = positions[0][0].agents
        movers = agents.sets[agents.outcomes.moves]
        return cls(
            agents,
            np.stack(
                [form.agents.outcomes.amounts / form.spans[movers] for form in numbers], axis=-1
            ),
            np.stack([form.bounds.T / form.spans for form in numbers], axis=-1),
            np.array(games),
            np.array([own for _, own in positions]),
        )

    @classmethod
    def of_tables(cls, batch: Batch) -> "Stack":
        """The same observations as a batch of two-player tables."""
        agents, count = Agents(of_table(np.zeros((2, *batch.mine.shape[1:])))), len(batch.mine)
        amounts, bounds = [], []
        for own, other in (batch.mine, batch.theirs), (batch.theirs, batch.mine):
            own, other = own.reshape(count, -1).T, other.swapaxes(1, 2).reshape(count, -1).T
            spans = np.where(np.ptp(own, axis=0) > 0, np.ptp(own, axis=0), 1.0)
            amounts.append(amounts_of(own, other[None], 1, 0) / spans)
            bounds.append([own.min(axis=0), own.max(axis=0)] / spans)
        places = np.arange(count), np.zeros(count, int)
        return cls(agents, np.concatenate(amounts, axis=1), np.stack(bounds, axis=1), *places)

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


def stacks(positions: Mapping[int, tuple[AgentForm, int]]) -> Iterator[tuple[list[int], Stack]]:
    """Stacks, each with the keys of its positions."""
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for place, (form, _) in positions.items():
        alike[form if form.is_simulated else form.agents.outcomes.key].append(place)
    for places in alike.values():
        yield places, Stack.of([positions[place] for place in places])
