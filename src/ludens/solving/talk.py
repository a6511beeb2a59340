"""Cheap talk before a table is played, and whether "I will play this" should be believed.

The two tests are those of Farrell and Rabin (1996). Listeners who believe a message play a best
reply to it or, if there are several listeners, an equilibrium among themselves. Where that leaves
them a choice, a test must hold whatever they choose.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.forbidden import allowed_actions
from ludens.equilibria.nash import nash_equilibria
from ludens.equilibria.records import mixture_text
from ludens.games import NormalForm
from ludens.games.signalling import player_position, talk_before
from ludens.games.trees import Tree
from ludens.library import load_table, saving
from ludens.library.saving import GAME
from ludens.results import Displayable, Result
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.beliefs import MAX_ANNOUNCEMENTS
from ludens.verbs import args, verb


def with_cheap_talk(
    game: Any,
    *,
    speaker: str | int = 0,
    messages: Iterable[object] | None = None,
    noise: Fraction | float | str = 0,
    kind: str | None = None,
) -> Tree:
    """Add a round of cheap talk before a payoff table is played.

    Args:
        game: Anything that `ludens.load` takes, for any number of players.
        speaker: A name, or a position from 0. All other players hear the same message.
        messages: What can be said; by default "I will play a" for each of the speaker's actions.
        noise: The chance that the listeners hear another message, without the speaker knowing.
        kind: ``"zero-sum"`` or ``"symmetric"``, for a table with one number per cell.

    Returns:
        The game with talk, as a `Tree`.

    Example:
        >>> with_cheap_talk("stag-hunt").labels[:2]
        ('Speaks', 'Said I will play Stag')
    """
    table = load_table(game, kind=kind)
    return talk_before(table, player_position(table.players, speaker), messages, noise)


@dataclass(frozen=True)
class Doubt(Displayable):
    """Why "I will play `action`" fails a test: the speaker can get the first of `payoffs` instead.

    Attributes:
        kind: It would ``"break"`` its word against `reply`, and play `other`; ``"lie"`` when it
            means to play `other`; ``"mislead"`` so as to be expected to play `other`; or it is
            ``"indifferent"`` to being believed. Only the first is about being self-committing.
    """

    kind: Literal["break", "lie", "mislead", "indifferent"]
    speaker: str
    action: str
    other: str | None = None
    payoffs: tuple[Fraction, ...] = ()
    reply: str | None = None

    @cached_property
    def reason(self) -> str:
        return self._view.summary()


@dataclass(frozen=True)
class Announcement:
    """The message "I will play `action`".

    A verdict is None if the listeners' equilibria could not all be found exactly.

    Attributes:
        replies: What listeners who believe it may play, in words.
        self_committing: If it is believed, `action` is the speaker's best action.
        self_signalling: When planning `action`, the speaker likes this message to be believed at
            least as well as any other, and better than some. When planning anything else, the
            speaker gains nothing by this message over the truth. Actions that are forbidden by a
            huge cost are left out of these comparisons.
        doubts: Why it fails a test, as data; `reasons` has the same in words.
    """

    action: str
    replies: tuple[str, ...]
    self_committing: bool | None
    self_signalling: bool | None
    doubts: tuple[Doubt, ...]

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why it fails a test, in words."""
        return tuple(doubt.reason for doubt in self.doubts)

    @property
    def credible(self) -> bool | None:
        """Whether it passes both tests."""
        verdicts = self.self_committing, self.self_signalling
        return False if False in verdicts else None if None in verdicts else True


@dataclass(frozen=True, kw_only=True)
class Credibility(Result):
    """Which announcements are credible.

    Attributes:
        messages: An `Announcement` for each of the speaker's actions, or none if the work was
            stopped.
    """

    game: NormalForm
    speaker: str
    messages: tuple[Announcement, ...] = ()

    def summary(self) -> str:
        """One sentence that says which messages are credible."""
        return self._view.summary()


@verb("studies", writes={"save": GAME})
def talk(
    game: args.Game,
    *,
    speaker: args.Player = 0,
    noise: args.ExactProbability = None,
    save: args.File | None = None,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Credibility:
    """Tell which announcements of a move are credible.

    The message "I will play a" is credible if the speaker would keep it when believed (it is
    self-committing), and wants it believed only when it is true (it is self-signalling).

    Args:
        speaker: Who speaks; by default the first player.
        noise: In the saved game, the chance that a message is heard as another.
        save: Also write the game with a round of talk before it, as .efg or .json.

    Returns:
        A `Credibility`, whose `messages` each have `self_committing`, `self_signalling` and
        `credible`.

    Example:
        $ ludens talk battle-of-the-sexes

        >>> [each.credible for each in talk("battle-of-the-sexes").messages]
        [True, True]

    References:
        Farrell and Rabin (1996).
    """
    if noise is not None and save is None:
        raise InputError("--noise changes only the tree that --save writes. Give both or neither.")
    table = load_table(game, kind=kind)
    position = player_position(table.players, speaker)
    if len(table.players) < 2:
        raise InputError("Talk needs a listener, and this game has one player.")
    MAX_ANNOUNCEMENTS.require(table.shape[position])
    result = Credibility(game=table, speaker=table.players[position])
    with limited(time_limit):
        try:
            result = replace(result, messages=_Judge(table, position).verdicts())
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
    if save is not None:
        saving.save(with_cheap_talk(table, speaker=position, noise=noise or 0), save)
    return result


@dataclass(frozen=True)
class _Believed:
    """The extreme ways to answer a message. ``worth[reply, action]`` is the speaker's numerator."""

    replies: tuple[str, ...]
    worth: NDArray[Any]
    complete: bool


class _Judge:
    def __init__(self, game: NormalForm, speaker: int) -> None:
        self._game, self._speaker, self._name = game, speaker, game.players[speaker]
        self._actions = game.actions[speaker]
        self._tables = np.moveaxis(game.numerators, 1 + speaker, 1)
        self._believed = [self._answers(action) for action in range(len(self._actions))]
        known = {a: own.worth for a, own in enumerate(self._believed) if own.replies}
        # Nobody would mean, or expect, a forbidden action.
        self._serious = set(allowed_actions(game).actions[speaker])
        self._least = {a: worth.min(axis=0) for a, worth in known.items()}
        self._most = {a: worth.max(axis=0) for a, worth in known.items()}

    def _answers(self, action: int) -> _Believed:
        current_budget().check()
        game, own = self._game, self._tables[self._speaker]
        others = [k for k in range(len(game.players)) if k != self._speaker]
        tables, labels = self._tables[others, action], [game.actions[k] for k in others]
        if len(others) == 1:
            best = np.flatnonzero(tables[0] == tables[0].max())
            return _Believed(tuple(labels[0][reply] for reply in best), own[:, best].T, True)
        solution = nash_equilibria(NormalForm.from_integers(tables, game.denominator), "auto", None)
        current_budget().check()
        replies, worth = [], []
        for profile in (each.strategies for each in solution.equilibria if each.exact):
            current_budget().check()
            replies.append(f"({'; '.join(map(mixture_text, labels, profile))})")
            values = own.astype(object)
            for strategy in reversed(profile):
                values = values @ np.array(strategy, dtype=object)
            worth.append(values)
        return _Believed(tuple(replies), np.array(worth), solution.complete and solution.exact)

    def verdicts(self) -> tuple[Announcement, ...]:
        all_known = all(self._believed[action].complete for action in self._serious)
        verdicts = []
        for action, own in enumerate(self._believed):
            current_budget().check()
            broken = self._broken(action)
            suspect = self._suspect(action, all_known and own.complete) if own.replies else None
            verdicts.append(
                Announcement(
                    self._actions[action],
                    own.replies,
                    False if broken else own.complete or None,
                    False if suspect else (all_known and own.complete) or None,
                    tuple(filter(None, (broken, suspect))),
                )
            )
        return tuple(verdicts)

    def _doubt(self, kind: Any, action: int, other: int, *worth: Any, reply: Any = None) -> Doubt:
        payoffs = tuple(Fraction(np.asarray(x).item(), self._game.denominator) for x in worth)
        return Doubt(kind, self._name, self._actions[action], self._actions[other], payoffs, reply)

    def _broken(self, action: int) -> Doubt | None:
        own = self._believed[action]
        for reply, worth in zip(own.replies, own.worth, strict=True):
            if worth[best := int(worth.argmax())] > worth[action]:
                return self._doubt("break", action, best, worth[best], worth[action], reply=reply)
        return None

    def _suspect(self, action: int, all_known: bool) -> Doubt | None:
        least, most = self._least, self._most
        others = [other for other in least if other != action and other in self._serious]
        for other in others:
            if (more := most[action][other]) > (less := least[other][other]):
                return self._doubt("lie", action, other, more, less)
        for other in others:
            if (more := most[other][action]) > (less := least[action][action]):
                return self._doubt("mislead", action, other, more, less)
        if all_known and all(most[other][action] == least[action][action] for other in others):
            return Doubt("indifferent", self._name, self._actions[action])
        return None
