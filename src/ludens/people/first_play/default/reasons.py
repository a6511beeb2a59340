"""What each way of reasoning makes of each move of any game, in numbers free of labels and units.

Payoffs are measured against the range of those that a decision can still lead to. Beliefs have
round constants that are not fitted, so all of this is worked out once before any fitting.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.people.first_play.default.features import utility
from ludens.people.first_play.default.situations import Outcomes, Runs, Situation
from ludens.runtime.budget import current_budget

CONTEXTS = (
    "always",
    "three or more",
    "crowd",
    "many actions",
    "leads",
    "follows",
    "treated well",
    "treated badly",
)
# The others are all zero in a two-player table.
TABLE_CONTEXTS = ("always", "many actions")

_TIE, _TIE_BREAK = 1e-9, 1e-3
# Between two moves, a gap of this share of the range has half the effect of the largest. Among
# more, values lie closer together, and smaller gaps are noticed.
_NOTICED = 0.1
_PRECISION = 8.0
_SLIP = 1e-6
# Fehr and Schmidt's dislike of being behind and of being ahead, as it is expected of others.
_ENVY, _GUILT = 0.5, 0.3
_LARGEST_CROWD, _FEW_ACTIONS, _MANY_ACTIONS = 20, 3, 30


@dataclass(frozen=True, eq=False)
class Reasons:
    """``values[name][move]`` and ``context[decision, context]``.

    Attributes:
        pointless: The moves that can only lose, and that neither help nor answer anybody.
    """

    decisions: Runs
    values: dict[str, Floats]
    context: Floats
    pointless: NDArray[np.bool_]


def reasons(
    situation: Situation, salience: dict[str, Floats] | None = None, *, tempered: bool = True
) -> Reasons:
    """Each scale gives a move's gap to the best move, that gap as it is noticed, and a mark.

    Unless `tempered`, hopes and fears count in full, as they always do in a two-player table.
    """
    judge, moves = _Judge(situation), situation.decisions
    considerate = judge.beliefs(judge.considerate, 3)[-1]
    scales = {**judge.alone(), **judge.strategic(), **judge.social(considerate)}
    if tempered:
        scales |= judge.tempered(scales)
    kindness = judge.kindness(scales["kindness"])
    scales["reward"] = scales["kindness"] * moves.spread(np.maximum(kindness, 0))
    scales["punishment"] = scales["kindness"] * moves.spread(np.minimum(kindness, 0))
    hopeless = judge.hopeless()
    kindest = moves.over(np.maximum, np.where(hopeless, -np.inf, scales["kindness"]))
    unprovoked = moves.spread(situation.answered < 0)
    pointless = hopeless & unprovoked & (scales["kindness"] <= kindest + _TIE)
    values: dict[str, Floats] = {"hopeless": -hopeless.astype(float), **(salience or {})}
    noticed = _NOTICED * moves.spread(np.sqrt(2 / moves.sizes))
    for name, scale in scales.items():
        gaps = scale - moves.over(np.maximum, scale)
        values[name] = gaps
        values[f"{name}, noticed"] = gaps / (noticed - moves.over(np.minimum, gaps))
        values[f"{name}, best"] = judge.best(scale) * np.log(moves.spread(moves.sizes))
    return Reasons(moves, values, _context(situation, kindness, tempered), pointless)


def _context(situation: Situation, kindness: Floats, tempered: bool) -> Floats:
    moves, answered = situation.decisions, situation.answered
    is_answered = np.isin(np.arange(moves.sizes.sum()), answered)
    others = min(max(situation.players - 1, 1), _LARGEST_CROWD)
    many = np.log(situation.most_actions / _FEW_ACTIONS) / np.log(_MANY_ACTIONS / _FEW_ACTIONS)
    columns = (
        1.0,
        1 - 1 / others if tempered else others > 1,
        np.log(others) / np.log(_LARGEST_CROWD),
        many.clip(0, 1),
        moves.each(np.logical_or, is_answered),
        answered >= 0,
        np.maximum(kindness, 0),
        np.maximum(-kindness, 0),
    )
    return np.stack(np.broadcast_arrays(*columns), axis=1)


class _Judge:
    """Values of moves. `own` payoffs are on the mover's scale, and the rest on one for all."""

    def __init__(self, situation: Situation) -> None:
        self.situation, self.moves = situation, situation.decisions
        self.blind = blind = situation.against(situation.uniform)
        lows, highs = (
            [self.moves.over(f, blind.by_move.each(f, own)) for own in (blind.mine, blind.theirs)]
            for f in (np.minimum, np.maximum)
        )
        span = np.maximum(*highs) - np.minimum(*lows)
        self.span = np.where(span > 0, span, 1.0)
        # Payoffs that were worked out in floats may differ by rounding alone.
        stake = highs[0] - lows[0]
        self.low, self.stake = lows[0], np.where(stake > 1e-13 * np.abs(highs[0]), stake, np.inf)
        own = self.own(blind)
        self.worst, self.top = (blind.by_move.each(f, own) for f in (np.minimum, np.maximum))
        self.secure = self.moves.over(np.maximum, self.worst)

    def own(self, seen: Outcomes) -> Floats:
        scaled = (seen.mine - seen.by_move.spread(self.low)) / seen.by_move.spread(self.stake)
        return scaled.clip(0, 1)

    def selfish(self, seen: Outcomes) -> Floats:
        return (seen.expected(seen.mine) - self.low) / self.stake

    def cautious(self, seen: Outcomes) -> Floats:
        return seen.expected(utility(self.own(seen)))

    def considerate(self, seen: Outcomes) -> Floats:
        lead = seen.mine - seen.theirs
        felt = seen.mine + np.minimum(_ENVY * lead, -_GUILT * lead)
        return seen.expected(felt) / self.span

    def best(self, values: Floats) -> Floats:
        return (values >= self.moves.over(np.maximum, values) - _TIE).astype(float)

    def hopeless(self) -> NDArray[np.bool_]:
        """Whether a move can do worse than another is sure to, and never better."""
        return (self.top <= self.secure + _TIE) & (self.worst < self.secure - _TIE)

    def beliefs(self, value: Callable[[Outcomes], Floats], steps: int) -> list[Outcomes]:
        """Play after each step, in which half of the people make a noisy reply to the last."""
        found, profile = [self.blind], self.situation.uniform
        for step in range(steps):
            current_budget().check()
            reply = self.moves.logit(_PRECISION * value(found[-1]))
            profile = (profile + reply) / 2 if step else reply
            found.append(self.situation.against(profile + _SLIP * self.situation.uniform))
        return found[1:]

    def alone(self) -> dict[str, Floats]:
        """A loss is a payoff below the most that the mover could have made sure of."""
        blind = self.blind
        losses = np.minimum(self.own(blind) - blind.by_move.spread(self.secure), 0)
        return {
            "cautious level 1": self.cautious(blind),
            "loss": blind.expected(losses),
            "maximin": self.worst,
            "max-max": self.top,
        }

    def tempered(self, scales: dict[str, Floats]) -> dict[str, Floats]:
        """The best, the worst and the even outcome may need all the others to act alike.

        So each counts for one part in as many as there are others, and a mean payoff for the rest.
        """
        heed, mean = 1 / max(self.situation.players - 1, 1), self.selfish(self.blind)
        return {
            "max-max": heed * self._hopes() + (1 - heed) * mean,
            "maximin": heed * self.worst + (1 - heed) * mean,
            "even best": heed * scales["even best"] + (1 - heed) * scales["earnings"],
        }

    def _hopes(self) -> Floats:
        """The best payoff, discounted as far as those who answer a move would shun its outcome."""
        blind, uniform = self.blind, self.situation.uniform
        follows = self.moves.spread(self.situation.answered >= 0)
        if not follows.any():
            return self.top
        replies = self.moves.logit(_PRECISION * self.considerate(blind)) + _SLIP * uniform
        seen = self.situation.against(np.where(follows, replies, uniform))
        likely, at_random = (own.by_move.shares(own.weights) for own in (seen, blind))
        return blind.by_move.each(np.maximum, self.own(blind) * np.minimum(likely / at_random, 1))

    def strategic(self) -> dict[str, Floats]:
        noisy = self.beliefs(self.cautious, 4)
        return {
            **dict(zip(("level 1", "level 2", "level 3"), self._levels(), strict=False)),
            "noisy level 2": self.cautious(noisy[0]),
            "noisy level 3": self.cautious(noisy[1]),
            "worldly": self.cautious(noisy[-1]),
        }

    def _levels(self) -> Iterator[Floats]:
        """Each level expects the one below, when that is indifferent, to take the safer move."""
        seen = self.blind
        while True:
            yield (values := self.selfish(seen))
            profile = self.moves.shares(self.best(values + _TIE_BREAK * self.cautious(seen)))
            seen = self.situation.against(profile + _SLIP * self.situation.uniform)

    def social(self, seen: Outcomes) -> dict[str, Floats]:
        """Given the outcomes among people who dislike inequality."""
        blind, lead, players = self.blind, seen.mine - seen.theirs, max(self.situation.players, 2)

        def hoped(values: Floats) -> Floats:
            return blind.by_move.each(np.maximum, values)

        is_even = np.maximum(blind.mine, blind.theirs) - blind.least <= _TIE * blind.by_move.spread(
            self.span
        )
        shared = {
            "earnings": seen.expected(seen.mine),
            "kindness": seen.expected(seen.theirs),
            "envy": seen.expected(np.minimum(lead, 0)),
            "guilt": seen.expected(np.minimum(-lead, 0)),
            "welfare": seen.expected(seen.mine + (players - 1) * seen.theirs) / 2,
            "joint best": hoped(blind.mine + (players - 1) * blind.theirs) / 2,
            "fair best": hoped(blind.least),
            "even best": hoped(np.where(is_even, blind.mine, blind.by_move.spread(self.low))),
        }
        scaled = {name: values / self.span for name, values in shared.items()}
        for name in "welfare", "joint best":
            # In a large group the total can move by many times the range of one payoff.
            spread = self.moves.over(np.maximum, scaled[name]) - self.moves.over(
                np.minimum, scaled[name]
            )
            scaled[name] /= np.maximum(spread, 1)
        return {**scaled, "wary": self.cautious(seen)}

    def kindness(self, given: Floats) -> Floats:
        """For each decision, from -1 to 1, how generous the move that it answers was.

        As in Rabin (1993), that is measured from halfway between the most and the least generous.
        """
        least, most = (self.moves.over(f, given) for f in (np.minimum, np.maximum))
        generosity = (2 * given - least - most) / (most - least + _NOTICED)
        return np.append(generosity, 0.0)[self.situation.answered]
