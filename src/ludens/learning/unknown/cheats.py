"""Agents that do not follow the policy. Unlike honest ones they may know the game."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ludens.games import NormalForm
from ludens.learning.job import independent
from ludens.learning.motion import shortfalls
from ludens.learning.unknown.seating import Entrant
from ludens.planners.agents import (
    IMPERFECT,
    Agent,
    Move,
    Observation,
    mixture,
)
from ludens.planners.catalogue import Policy
from ludens.runtime.limits import learning as limits

# Makes the cheat from the honest agents of a run, and a number for any dice of its own.
Cheat = Callable[[Sequence[Agent], int], Agent]

_TIE = 1e-12


class Impostor(Agent):
    """Passes everything on to an honest agent. Subclasses tamper with one thing each."""

    def __init__(self, honest: Agent) -> None:
        self.honest, self.monitoring, self.pays = honest, honest.monitoring, honest.pays

    def act(self) -> Move:
        return self.honest.act()

    def observe(self, seen: Observation) -> None:
        self.honest.observe(seen)

    def pay(self) -> float:
        return self.honest.pay()

    def receive(self, amount: float) -> None:
        self.honest.receive(amount)


class Leaver(Impostor):
    """Is honest before round `leaves`, and from then on moves by `choose` and pays nothing."""

    def __init__(self, honest: Agent, leaves: int, choose: Callable[[], Move]) -> None:
        super().__init__(honest)
        self._left, self._choose = leaves - 1, choose

    def act(self) -> Move:
        return super().act() if self._left > 0 else self._choose()

    def observe(self, seen: Observation) -> None:
        if self._left > 0:
            super().observe(seen)
        self._left -= 1

    def pay(self) -> float:
        return super().pay() if self._left >= 0 else 0.0


class Debtor(Impostor):
    """Moves as the policy says, and pays a part of what it owes."""

    def __init__(self, honest: Agent, part: float) -> None:
        super().__init__(honest)
        self._part = part

    def pay(self) -> float:
        return self._part * super().pay()


class Imitator(Impostor):
    """Follows the policy as it would if it were paid as in another game."""

    def __init__(self, policy: Policy, pretended: NormalForm, player: int) -> None:
        super().__init__(policy.agent(pretended, player))
        self.monitoring, self._game, self._player = IMPERFECT, pretended, player

    def observe(self, seen: Observation) -> None:
        shown = self.honest.monitoring
        super().observe(Observation.of(self._game, seen.actions, self._player, shown))


def _best_replies(game: NormalForm, player: int, agents: Sequence[Agent]) -> Callable[[], Move]:
    """The best action against the very mixtures that the others are about to play."""
    known: list[Move] = []
    reply, losses = 0, shortfalls(game, player)

    def choose() -> Move:
        nonlocal known, reply
        moves = [0 if other == player else agent.act() for other, agent in enumerate(agents)]
        if moves != known:
            mixtures = [np.array(each) for each in map(mixture, moves, game.shape)]
            expected = independent(mixtures, player) @ losses
            known, reply = moves, int(np.argmax(expected <= expected.min() * (1 + _TIE)))
        return reply

    return choose


def cheats_of(
    game: NormalForm,
    policy: Policy,
    player: int,
    pretended: Sequence[NormalForm],
    named: Sequence[Entrant],
) -> Iterator[tuple[str, Cheat]]:
    """The family of cheats that a player is tested with, each under a description."""
    length = policy.agent(game, player).length

    def replying(leaves: int, agents: Sequence[Agent], _: int) -> Agent:
        return Leaver(agents[player], leaves, _best_replies(game, player, agents))

    def insisting(leaves: int, action: int, agents: Sequence[Agent], _: int) -> Agent:
        return Leaver(agents[player], leaves, lambda: action)

    def withholding(part: float, agents: Sequence[Agent], _: int) -> Agent:
        return Debtor(agents[player], part)

    def imitating(other: NormalForm, *_: object) -> Agent:
        return Imitator(policy, other, player)

    def seating(guest: Entrant, _: Sequence[Agent], seed: int) -> Agent:
        return guest.agent(seed)

    for leaves in sorted({1, length // 2 + 1, length, length + 1, length + 2}):
        yield f"best replies from round {leaves}", partial(replying, leaves)
    peaks = np.moveaxis(game.normalized[player], player, 0).reshape(game.shape[player], -1).max(1)
    tempting = sorted(np.argsort(-peaks, kind="stable")[: limits.MAX_COMMITMENTS].tolist())
    for leaves in (1, length + 1):
        for action in tempting:
            label = game.actions[player][action]
            yield f"always {label} from round {leaves}", partial(insisting, leaves, action)
    if policy.kind.pays:
        yield "refuses to pay", partial(withholding, 0.0)
        yield "pays half", partial(withholding, 0.5)
    for number, other in enumerate(pretended, 1):
        yield f"plays as in {other.title or f'other game {number}'}", partial(imitating, other)
    for guest in named:
        yield guest.name, partial(seating, guest)
