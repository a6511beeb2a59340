"""What solvers hand back, and the checked equilibria that users receive."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import le
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ludens.games import NormalForm
from ludens.games.numbers import Number
from ludens.games.profiles import Profile, assess, support
from ludens.games.stakes import table_stakes
from ludens.results.values import number_text
from ludens.runtime.budget import current_budget

if TYPE_CHECKING:
    from ludens.games.trees import Tree

DEFAULT_RELATIVE_TOLERANCE = 1e-6
ONE_ONLY = "This method finds one equilibrium, and there may be others."
_MAX_ACTIONS_NAMED = 12
# Newton's method comes only this close to a singular root.
_NOISE = 1e-4
Item = TypeVar("Item")


def watched(items: Sequence[Item]) -> Iterator[Item]:
    """The items, for as long as the budget lasts."""
    budget = current_budget()
    for start in range(0, len(items), 64):
        budget.check()
        yield from items[start : start + 64]


class OutOfSteps(Exception):
    """A search of bounded effort used it up, or met margins too fine for floats to be quick."""


class Checked(Protocol):
    """An equilibrium of any kind of game."""

    @property
    def pure(self) -> bool: ...
    @property
    def exact(self) -> bool: ...
    @property
    def regret(self) -> Number: ...


@dataclass(frozen=True)
class Search:
    """A solver's claim, not yet checked against the game.

    Attributes:
        profiles: Equilibria of a table or a typed game, as Fractions where exact and as floats
            otherwise.
        complete: Whether it is proved that the game has no other (extreme) equilibrium.
        gap: A sentence saying why the list may be incomplete.
        stopped: The budget's reason, if it ended the search.
    """

    profiles: Sequence[Any]
    complete: bool = False
    gap: str = ""
    stopped: str | None = None


@dataclass(frozen=True)
class Equilibrium:
    """A strategy for each player, with payoffs and regret recomputed from the game.

    Attributes:
        strategies: ``[player][action]``. Probabilities are fractions, or floats if they are
            irrational, approximate, or fractions of more than about 600 digits.
        payoffs: Each player's expected payoff.
        regret: The most that any one player gains by deviating.
        tags: The refinements that it is proved to meet, such as ``"strict"``.
        undecided: The refinements that apply but were neither proved nor refuted.
    """

    strategies: Profile
    payoffs: tuple[Number, ...]
    regret: Number
    tags: tuple[str, ...] = ()
    undecided: tuple[str, ...] = ()

    @property
    def exact(self) -> bool:
        return not isinstance(self.regret, float)

    @property
    def pure(self) -> bool:
        return all(len(support(strategy)) == 1 for strategy in self.strategies)


def assessed(game: NormalForm, profile: Profile) -> Equilibrium:
    """The profile with its payoffs and regret, recomputed from the game."""
    worth = assess(game, profile)
    return Equilibrium(profile, worth.payoffs, worth.regret)


def is_same(first: Iterable[Iterable[Number]], second: Iterable[Iterable[Number]]) -> bool:
    """Whether two profiles are equal, or differ by no more than the noise of a numerical search."""
    for p, q in zip(chain(*first), chain(*second), strict=True):
        if p is q:
            continue
        if isinstance(p, float) or isinstance(q, float):
            if not abs(float(p) - float(q)) < _NOISE:
                return False
        elif p != q:
            return False
    return True


def allowed_gains(
    game: "NormalForm | Tree",
    tolerance: float | None,
    share: float = DEFAULT_RELATIVE_TOLERANCE,
    *,
    play: Any = None,
) -> list[float]:
    """What each player may gain by deviating: the tolerance, or else a share of their stakes.

    Args:
        play: The profile of a table, or the policy of a tree, that is being judged. Without it
            the stakes are the whole range of payoffs, which no play's stakes exceed.
    """
    if tolerance is not None:
        return [tolerance] * len(game.players)
    if play is None:
        return [share * float(high - low) for low, high in game.bounds]
    if isinstance(game, NormalForm):
        return [share * own for own in table_stakes(game, play)]
    from ludens.games.trees.policies import tree_stakes

    return [share * own for own in tree_stakes(game, play)]


def are_allowed(
    gains: Sequence[Number],
    game: "NormalForm | Tree",
    play: Any,
    tolerance: float | None,
    share: float = DEFAULT_RELATIVE_TOLERANCE,
) -> bool:
    """Whether the gains are within `allowed_gains` at the play, measured only if it matters."""
    return not any(gains) or all(
        all(map(le, gains, allowed_gains(game, tolerance, share, play=judged)))
        for judged in (None, play)
    )


def mixture_text(labels: Sequence[str], probabilities: Sequence[Number], unit: str = "") -> str:
    """``Fight``, or ``2/3 Fight, 1/3 Share``, or with many a count of them in some `unit`."""
    played = support(probabilities)
    if len(played) == 1:
        return labels[played[0]]
    if len(played) > _MAX_ACTIONS_NAMED:
        return f"a mix of {len(played)}{unit}"
    # After a probability, a label that is a number would read as part of it.
    numeric = any(labels[action].lstrip("-")[:1].isdigit() for action in played)
    joint = " on " if numeric else " "
    return ", ".join(number_text(probabilities[k]) + joint + labels[k] for k in played)
