"""Plans for a repeated game, and their check by the one-shot deviation principle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from ludens.games import NormalForm
from ludens.games.numbers import Number
from ludens.games.profiles import Position, Profile, cell_payoffs
from ludens.numerics.polytopes import Lottery, Point, mean
from ludens.runtime.budget import current_budget


def surely(phase: int) -> Lottery:
    return ((phase, Fraction(1)),)


def best_deviation(game: NormalForm, cell: Position, player: int) -> tuple[int, Fraction]:
    """The player's best reply to the others' actions in the cell, and what it earns."""
    line = game.numerators[player][*cell[:player], :, *cell[player + 1 :]]
    best = int(line.argmax())
    return best, Fraction(int(line[best]), game.denominator)


@dataclass(frozen=True)
class Phase:
    """One round of a plan.

    Attributes:
        cell: What is played.
        payoffs: What the plan is worth from this round on.
        then: The phases that may follow, with their chances. It is empty in the last round.
        threats: For each player, the phase that follows if that player alone deviates. None means
            that the deviation is ignored, as is one by several players at once.
    """

    cell: Position
    payoffs: Point
    then: Lottery
    threats: tuple[int | None, ...]


@dataclass(frozen=True)
class Choice:
    """What a player gets in a phase, in this round and afterwards, by conforming and deviating."""

    player: int
    now: Fraction
    later: Fraction
    deviation: int
    now_deviating: Fraction
    later_deviating: Fraction


@dataclass(frozen=True, repr=False)
class Plan:
    """Phases that lead to each other. Payoffs are averages if it is endless, and else totals."""

    game: NormalForm
    discount: Fraction
    endless: bool
    phases: Sequence[Phase]

    def __repr__(self) -> str:
        return f"<Plan with {len(self.phases)} phase{'s' * (len(self.phases) != 1)}>"

    @cached_property
    def values(self) -> list[Point]:
        return [phase.payoffs for phase in self.phases]

    @cached_property
    def weight(self) -> Fraction:
        """How much this round counts, where the rest of the game counts for the discount."""
        return 1 - self.discount if self.endless else Fraction(1)

    def choices(self, phase: Phase) -> Iterator[Choice]:
        """Each player's choice between the plan and the best one-shot deviation."""
        now = cell_payoffs(self.game, phase.cell)
        later = mean(self.values, phase.then) if phase.then else (Fraction(0),) * len(now)
        for player, threat in enumerate(phase.threats):
            best, tempting = best_deviation(self.game, phase.cell, player)
            punished = later[player] if threat is None else self.values[threat][player]
            yield Choice(player, now[player], later[player], best, tempting, punished)

    @cached_property
    def regret(self) -> Fraction:
        """A bound on what any one-shot deviation gains, after any history, from the game alone.

        It is 0 only if the plan is subgame perfect and each phase is worth what it says.
        """
        gain = error = Fraction(0)
        for phase in self.phases:
            current_budget().check()
            for own in self.choices(phase):
                kept = self.weight * own.now + self.discount * own.later
                broken = self.weight * own.now_deviating + self.discount * own.later_deviating
                gain, error = (
                    max(gain, broken - kept),
                    max(error, abs(kept - phase.payoffs[own.player])),
                )
        return gain + 2 * error * (1 / self.weight if self.endless else len(self.phases))

    def path(self, start: int) -> list[int]:
        """The phases that follow if nobody deviates and no coin is tossed, each once."""
        visited = {start: None}
        while (then := self.phases[start].then) and (start := then[0][0]) not in visited:
            visited[start] = None
        return list(visited)

    def reached(self, start: Lottery) -> list[int]:
        """The phases that some history leads to, the nearest first."""
        order = [phase for phase, _ in start]
        for phase in order:
            following = [*dict(self.phases[phase].then), *self.phases[phase].threats]
            order += [k for k in dict.fromkeys(following) if k is not None and k not in order]
        return order

    def equilibrium(self, start: Lottery) -> "RepeatedEquilibrium":
        strategies = [[Fraction(0)] * size for size in self.game.shape]
        for phase, chance in start:
            for own, action in zip(strategies, self.phases[phase].cell, strict=True):
                own[action] += chance
        payoffs = mean(self.values, start)
        if self.regret:
            rounded = tuple(tuple(map(float, own)) for own in strategies)
            return RepeatedEquilibrium(
                rounded, tuple(map(float, payoffs)), float(self.regret), self, start
            )
        return RepeatedEquilibrium(tuple(map(tuple, strategies)), payoffs, self.regret, self, start)


@dataclass(frozen=True)
class RepeatedEquilibrium:
    """A plan and where it starts.

    In JSON, `start` points into the answer's `phases`. Each phase has what to `play`, the phases
    that come `then`, and the `threats` that follow each player's deviation. The answer is
    `complete` if every entry of its `payoff_set` has an equilibrium; if not, `gap` says why.

    Attributes:
        strategies: The chance of each action in the first round. The plan has the rest.
        regret: The most that a player gains by deviating once, after any history.
    """

    strategies: Profile
    payoffs: tuple[Number, ...]
    regret: Number
    plan: Plan
    start: Lottery
