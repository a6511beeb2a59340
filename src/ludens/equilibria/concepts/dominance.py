"""Iterated dominance as a solution concept."""

from dataclasses import dataclass

from ludens.equilibria.elimination import Actions, Elimination, eliminated
from ludens.equilibria.records import assessed
from ludens.games import NormalForm
from ludens.games.profiles import pure_profile
from ludens.results import Solution


@dataclass(frozen=True, kw_only=True)
class IteratedDominance:
    """The actions removed, in order, and the positions of each player's surviving actions."""

    weak: bool
    steps: tuple[Elimination, ...]
    surviving: Actions

    @property
    def solved(self) -> bool:
        """Whether one action survives for each player."""
        return all(len(own) == 1 for own in self.surviving)


def iterated_dominance(game: NormalForm, *, weak: bool = False) -> Solution[IteratedDominance]:
    """Remove every action that another action or a mixture dominates, and repeat.

    If one cell survives it is the solution's equilibrium, and if every step was strict it is the
    game's only Nash equilibrium.

    Args:
        weak: Also remove an action when its rival only ties against some of the others' choices.

    Example:
        >>> game = NormalForm([[[1, 1], [2.1, 0], [0, 2]], [[0, 0], [0, 0], [0, 0]]])
        >>> iterated_dominance(game).steps[0].margin
        Fraction(1, 41)
    """
    steps, surviving, stopped = eliminated(game, weak=weak)
    details = IteratedDominance(weak=weak, steps=steps, surviving=surviving)
    cells = [[own[0] for own in surviving]] if details.solved else []
    return Solution(
        game=game,
        concept="iterated-weak-dominance" if weak else "iterated-dominance",
        equilibria=tuple(assessed(game, pure_profile(game, cell)) for cell in cells),
        complete=details.solved and all(step.margin > 0 for step in steps),
        details=details,
        stopped=stopped,
    )
