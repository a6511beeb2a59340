"""Hand after hand against a solution, with a running total."""

import os
import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from itertools import accumulate, count
from typing import Any

from ludens.equilibria.cfr.solving import minimise_regret
from ludens.games.trees import Tree
from ludens.games.trees.policies import Policy, assess_policy
from ludens.games.trees.sequences import ImperfectRecall, recall_fault
from ludens.library.policies import load_policy, tree_policy
from ludens.playing.dialogue import Dialogue, Left
from ludens.playing.hands import Dealer, Hand
from ludens.results import Block, Figure, Result, Text
from ludens.results.charts.lines import LineChart, Panel, Series
from ludens.results.values import counted, number_text
from ludens.runtime.budget import INTERRUPTED, Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose
from ludens.runtime.options import whole_number
from ludens.solving.solve import solve

# Below this many hands, a standard error says little.
_ENOUGH_HANDS = 10


@dataclass(frozen=True, kw_only=True)
class Sitting(Result):
    """The hands that a person finished.

    Attributes:
        seat: The person's position among the players, from 0.
        value: What the policy itself earns per hand in that seat, or None if there is no policy.
        regret: The most that any player gains per hand by deviating from the policy.
    """

    game: Tree
    seat: int
    hands: tuple[Hand, ...] = ()
    value: float | None = None
    regret: float | None = None

    @property
    def winnings(self) -> list[Fraction]:
        return [hand.payoffs[self.seat] for hand in self.hands]

    @property
    def total(self) -> Fraction:
        return sum(self.winnings, Fraction(0))

    @property
    def mean(self) -> float | None:
        return float(self.total / len(self.hands)) if self.hands else None

    @property
    def standard_error(self) -> float | None:
        if len(self.hands) < _ENOUGH_HANDS:
            return None
        return statistics.stdev(map(float, self.winnings)) / len(self.hands) ** 0.5

    def content(self) -> dict[str, Any]:
        figures = ("total", "mean", "standard_error", "value", "regret")
        return {
            "players": self.game.players,
            "seat": self.game.players[self.seat],
            "hands": [asdict(hand) for hand in self.hands],
            **{name: getattr(self, name) for name in figures},
        }

    def heading(self) -> str:
        return self.game.heading()

    def describe(self) -> Sequence[Block]:
        if not self.hands:
            return [Text("No hand was finished.", "lead")]
        spread = "" if self.standard_error is None else f" ± {self.standard_error:.2g}"
        lead = (
            f"In {counted(len(self.hands), 'hand')} as {self.game.players[self.seat]} you made "
            f"{_signed(self.total)}, or {self.mean:+.3g}{spread} a hand. The policy makes "
            f"{self.value:+.3g} a hand in your seat."
        )
        return [Text(lead, "lead"), Text(f"The seed was {self.seed}.", "note")]

    def figures(self) -> Sequence[Figure]:
        if not self.hands or self.value is None:
            return []
        numbers = list(range(len(self.hands) + 1))
        series = [
            Series("You", numbers, list(accumulate(map(float, self.winnings), initial=0.0))),
            Series("The policy, on average", numbers, [self.value * n for n in numbers]),
        ]
        panel = Panel("", "Hands", "Total", series)
        return [LineChart(name="winnings", title="Winnings", panels=[panel])]


def _signed(amount: Fraction) -> str:
    return "+" * (amount > 0) + number_text(amount, decimal=True)


def play_hands(
    tree: Tree,
    policy: Any,
    seat: int | str,
    hands: int | None,
    seed: int,
    talk: Dialogue,
    *,
    time_limit: float | None,
    workers: int | None,
) -> Sitting:
    """Solve the game within the time limit, unless there is a policy, and deal until the end."""
    most = None if hands is None else whole_number("The number of hands", hands, 1)
    own = seat_position(tree.players, seat)
    if not tree.sets_of(own):
        raise InputError(f"{quoted(tree.players[own])} never moves. Take another seat.")
    if fault := recall_fault(tree):
        raise ImperfectRecall(fault)
    sitting = Sitting(game=tree, seat=own, seed=seed, settings={"hands": most})
    try:
        with limited(time_limit, workers) as budget:
            chosen = _solved(tree) if policy is None else _given(tree, policy)
            if budget.stopped == INTERRUPTED:
                raise Stopped(INTERRUPTED)
    except Stopped as stop:
        sitting = replace(sitting, stopped=str(stop))
    else:
        worth = assess_policy(tree, chosen.astype(float))
        sitting = replace(sitting, value=float(worth.payoffs[own]), regret=float(worth.regret))
        sitting = _sit(sitting, Dealer(tree, chosen, own, seed, talk), talk, most)
    return sitting


def seat_position(players: Sequence[str], seat: int | str) -> int:
    """The position of a player, given by name or by number from 1."""
    if seat in players:
        return players.index(seat)
    known = [*(str(number + 1) for number in range(len(players))), *players]
    return known.index(choose("seat", seat, known)) % len(players)


def _solved(tree: Tree) -> Policy:
    solution: Any
    if (len(tree.players) > 2 or tree.is_constant_sum) and not tree.has_perfect_information:
        solution = minimise_regret(tree)
    else:
        # A person strays from the equilibrium's path, and the replies there should be sensible.
        solution = solve(tree, concept="subgame-perfect")
    if not solution.equilibria:
        if solution.stopped:
            raise Stopped(solution.stopped)
        raise InputError("No equilibrium was found to play against. Give a policy.")
    return solution.equilibria[0].policy


def _given(tree: Tree, policy: Any) -> Policy:
    if isinstance(policy, str | os.PathLike):
        return load_policy(policy, tree).policy
    if (chosen := tree_policy(policy)).game is not tree and chosen.game != tree:
        raise InputError("The policy is for another game.")
    return chosen.policy


def _sit(sitting: Sitting, dealer: Dealer, talk: Dialogue, most: int | None) -> Sitting:
    name, hands, total, stopped = sitting.game.players[sitting.seat], [], Fraction(0), None
    try:
        talk.say(f"{sitting.heading()}. You are {name}; q quits.")
        talk.say(f"No player can gain more than {sitting.regret:.2g} a hand on the policy.")
        for number in count(1) if most is None else range(1, most + 1):
            talk.say()
            talk.say(f"Hand {number:,}")
            hands.append(hand := dealer.deal(number))
            total += (won := hand.payoffs[sitting.seat])
            talk.say(
                f"  You get {_signed(won)}. Total {_signed(total)}, or {float(total / number):+.3g}"
                f" a hand; your seat's value is {sitting.value:+.3g}."
            )
            # Others may end every hand before the person's turn, who could then never leave.
            if most is None and all(mover != name for mover, _ in hand.moves):
                talk.choose(["Another hand"])
    except Left:
        pass
    except KeyboardInterrupt:
        stopped = INTERRUPTED
    talk.say()
    return replace(sitting, hands=tuple(hands), stopped=stopped)
