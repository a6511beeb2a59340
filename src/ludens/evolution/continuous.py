"""How a game with real numbers evolves: by adaptive dynamics if it can, or else on a grid."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ludens.equilibria.continuous.adjustment import JUMPS, why_no_terrain
from ludens.equilibria.continuous.grids import check_ends
from ludens.evolution.adaptive import ADAPTIVE, Adaptation, adapt, populations_of
from ludens.games.continuous import ContinuousGame
from ludens.library.grids import OnGrid
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.evolution import MAX_RECORDED_COUNTS
from ludens.runtime.options import real_number, refuse_options


def adaptation_or_grid(
    game: ContinuousGame,
    counts: Any,
    dynamics: str | None,
    generations: int,
    selection: float | None,
    finite: Mapping[str, Any],
) -> Adaptation | OnGrid:
    """`finite` has the options that need a list of actions, with None for those not given."""
    check_ends(game.description)
    moves = {move.name for move in game.description.moves}
    start = dict(counts) if isinstance(counts, Mapping) else {counts: None}
    is_asked = dynamics == ADAPTIVE or (not dynamics and not moves.isdisjoint(start))
    if not is_asked and (dynamics or start or any(own is not None for own in finite.values())):
        return OnGrid.of(game)
    terrain = populations_of(game)
    if not terrain or terrain.has_jumps():
        why = JUMPS if terrain else why_no_terrain(game.description)
        if is_asked:
            raise InputError(
                f"Adaptive dynamics have no meaning here, since {why}. Leave out the traits and "
                "the dynamics to follow counts on a grid."
            )
        return OnGrid.of(game, why)
    refuse_options("is for counts on a grid, not for adaptive dynamics", **finite)
    traits = [own.partition(" ")[0] for own in terrain.game.names]
    MAX_RECORDED_COUNTS.require((generations + 1) * len(traits))
    first: dict[str, float] = {}
    for name, value in start.items():
        if (trait := terrain.flat.twins.get(name, name)) not in traits:
            raise InputError(
                f"{quoted(name)} is not a trait. The traits are {', '.join(traits[:9])}."
            )
        if first.setdefault(trait, own := real_number(f"The start of {name}", value)) != own:
            raise InputError(
                f"Identical players form one population, so {name} starts where {trait} does. "
                f"Give only {trait}."
            )
    pace = 1.0 if selection is None else real_number("Selection", selection, 0)
    settings = {"game": game.heading(), "generations": generations, "selection": selection}
    return replace(adapt(game, terrain, first, generations, pace), settings=settings)
