"""Inference about an opponent while the match goes on.

With two actions the default candidates are those in `_AMONG_PEOPLE`. With more they are each
constant action, `cycle`, `random`, and where they apply `tit-for-tat` and `myopic-best-reply`.
"""

from collections.abc import Mapping
from typing import Any

from ludens.catalog.strategies.inference import USUAL_TREMBLE, usual_candidates
from ludens.games import NormalForm
from ludens.library.strategies import load_strategies
from ludens.people.inference.individual.families import check_names, log_weights
from ludens.people.inference.individual.scoring import ranked, stage_game
from ludens.runtime.errors import InputError
from ludens.runtime.options import real_number, whole_number
from ludens.strategies import Seat
from ludens.strategies.inferring import Belief, Suspects, normalised, opposite
from ludens.strategies.seat import action_position

# Percentages fitted by maximum likelihood to the repeated prisoner's dilemmas that Nay and
# Vorobeychik (2016) collected, with at least 1 for each.
_AMONG_PEOPLE = {
    "always-defect": 37,
    "grim": 15,
    "tit-for-tat": 12,
    "random": 12,
    "tit-for-two-tats": 10,
    "suspicious-tit-for-tat": 10,
    "always-cooperate": 3,
    "win-stay-lose-shift": 2,
    "alternator": 1,
}


def _is_dilemma(game: NormalForm) -> bool:
    if game.shape != (2, 2) or not game.is_symmetric:
        return False
    reward, sucker, temptation, punishment = game.floats[0].ravel()
    return bool(temptation > reward > punishment > sucker)


class Tracker:
    """Follows an opponent move by move, predicts the next move and recommends a reply.

    Args:
        strategies: The candidates, which must be finite automata. By default some well-known ones.
        tremble: The chance of a move that a candidate rules out.
        weights: The prior over candidates. Those that are not named weigh 1. For the default
            candidates in a prisoner's dilemma, or without a game, the default is fitted to people,
            and ``{}`` makes it equal.
        game: The stage game. Without one the moves are C and D, and there is no `reply`.
        player: Your position in the game, 1 or 2.
        rounds: The length of a match, if it is known.

    Example:
        >>> tracker = Tracker(["tit-for-tat", "always-cooperate"], tremble=0.1)
        >>> tracker.observe("D", "C")
        >>> tracker.observe("C", "D")
        >>> round(tracker.posterior["tit-for-tat"], 3)
        0.9

    References:
        Littman, Cassandra and Kaelbling (1995), for the reply; Nay and Vorobeychik (2016), for the
        data behind the prior.
    """

    def __init__(
        self,
        strategies: Any = None,
        *,
        tremble: float = USUAL_TREMBLE,
        weights: Mapping[str, float] | None = None,
        game: Any = None,
        player: int = 1,
        rounds: int | None = None,
    ) -> None:
        own = whole_number("The player", player, 1, 2) - 1
        rounds = None if rounds is None else whole_number("The number of rounds", rounds, 1)
        stage = stage_game(game)
        self._seat = seat = Seat() if stage is None else Seat.at(stage, own, rounds=rounds)
        usual = usual_candidates(opposite(seat))
        candidates = load_strategies(usual if strategies is None else strategies)
        check_names(names := [candidate.name for candidate in candidates])
        if strategies is None and weights is None and (stage is None or _is_dilemma(stage)):
            weights = _AMONG_PEOPLE
        suspects = Suspects(candidates, real_number("The tremble", tremble, 1e-12, 0.5), seat)
        self._belief = Belief(suspects, suspects.starts, log_weights(names, weights))

    def observe(self, own: str, other: str, *, played: str | None = None) -> None:
        """Take in a round: your move, the opponent's choice, and what noise made of it if known."""
        seat, moves = self._seat, (other if played is None else played, other)
        theirs = (action_position(move, seat.other_actions) for move in moves)
        self._belief = self._belief.after(action_position(own, seat.actions), *theirs)

    def new_match(self) -> None:
        """Begin another match with the same opponent, keeping what has been learned."""
        self._belief = self._belief._replace(states=self._belief.suspects.starts, played=0)

    @property
    def posterior(self) -> dict[str, float]:
        """Each candidate's probability, the likeliest first."""
        return ranked(self._belief.suspects.names, normalised(self._belief.evidence))

    def predict(self) -> dict[str, float]:
        """The chance of each of the opponent's actions in the next round."""
        suspects, states, evidence, _ = self._belief
        chances = normalised(evidence) @ suspects.chances[states]
        return dict(zip(self._seat.other_actions, chances.tolist(), strict=True))

    def reply(self) -> str:
        """The action that does best against the posterior, counting the rounds that follow.

        It looks 100 rounds ahead, or to a known end, with a discount factor of 0.95. Once one
        candidate is certain this is a best reply to it. It never defects just to find out more.
        """
        if self._seat.game is None:
            raise InputError("A reply needs payoffs. Give the tracker a game.")
        return self._seat.actions[self._belief.reply()]
