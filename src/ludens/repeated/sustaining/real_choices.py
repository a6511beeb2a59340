"""The agreement, the temptation and the punishment where players choose real numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ludens.equilibria.continuous.grids import check_ends
from ludens.equilibria.continuous.groups import Flat, like_twins
from ludens.equilibria.continuous.joint import Joint, best_choices, typed_choices
from ludens.equilibria.continuous.nash import continuous_equilibria
from ludens.equilibria.continuous.notation import assess_strategies, read_strategies
from ludens.equilibria.continuous.records import ContinuousEquilibrium, Recorder
from ludens.games.continuous import ContinuousGame
from ludens.games.description import Description, Move
from ludens.games.formulas import Formula, name, substituted
from ludens.numerics.real_algebra.formulas import Exactly
from ludens.numerics.real_algebra.reals import exactly
from ludens.repeated.sustaining.reversion import Reversion, mildest, with_incentives
from ludens.runtime.errors import InputError


def on_real_choices(result: Reversion, collude: Any) -> Reversion:
    game, whole = result.game, result.game.description
    check_ends(whole)
    check_simultaneous(game)
    agreed = _greatest_total(whole) if collude is None else collude
    flat, strategies = read_strategies(game, agreed)
    if not all(isinstance(own, Formula) for own in strategies.values()):
        raise InputError(
            "A deviation from a mixed strategy cannot be seen. Name one value for each move."
        )
    assessed, equilibria = assess_strategies(game, agreed), _stage_equilibria(game)
    if float("inf") in assessed.gains:
        raise InputError("A player can earn any amount by deviating, so nothing deters it.")
    equilibrium = mildest(sorted(equilibria, key=lambda own: bool(own.continuum)))
    with exactly():
        values = {move: Exactly({})(own) for move, own in strategies.items()}
        choices = Recorder(flat, is_exact=_is_exact(agreed)).choices(
            values | {twin: values[own] for twin, own in flat.twins.items()}
        )
    result = replace(
        result,
        players=game.players,
        collusion=choices,
        is_named=collude is not None,
        is_alike=bool(whole.groups or like_twins(whole)),
        payoffs=assessed.payoffs,
        punishment=equilibrium.choices,
        equilibrium=equilibrium,
    )
    owners = [owner for owner in whole.payoffs for _ in range(whole.size(owner))]
    punishments = [own.payoffs for own in (equilibrium, *equilibria)]
    result = with_incentives(result, owners, assessed.gains, punishments)
    return _with_temptation(result, flat, strategies)


def check_simultaneous(game: ContinuousGame) -> None:
    if not game.is_simultaneous:
        raise InputError(
            "Nash reversion on real choices needs a game without chance in which all choose at "
            "once. For two players, put :grid=3 after the game's name to repeat its table of plans."
        )


def _is_exact(agreed: Any) -> bool:
    return not isinstance(agreed, dict) or not any(type(own) is float for own in agreed.values())


def _greatest_total(whole: Description) -> dict[str, Any]:
    joint = Joint.alike(whole)
    best = best_choices(joint.moves, joint.total)
    if not best:
        example = ",".join(f"{move.name}=1" for move in whole.moves[:3])
        raise InputError(
            "ludens found no play at which the total payoff is greatest. Name the play to keep "
            f"up, as in --collude {example}."
        )
    return typed_choices(joint.spelled(best))


def _with_temptation(result: Reversion, flat: Flat, strategies: Mapping[str, Any]) -> Reversion:
    assert result.tempted
    player = result.players[result.tempted.player]
    moves, facing = alone_against(flat, strategies, player)
    best = best_choices(moves, facing) if moves else {}
    return replace(result, temptation=best, facing=facing)


def alone_against(
    flat: Flat, strategies: Mapping[str, Any], player: str
) -> tuple[list[Move], Formula]:
    """A player's moves, under the names that the user gave them, and its payoff from them."""
    moves, values = [], {}
    for move in flat.game.moves:
        if move.owner == player:
            moves.append(replace(move, name=move.name.partition(" ")[0]))
            values[move.name] = name(moves[-1].name)
        else:
            values[move.name] = strategies[flat.twins.get(move.name, move.name)]
    return moves, substituted(flat.game.payoffs[player], values)


def _stage_equilibria(game: ContinuousGame) -> Sequence[ContinuousEquilibrium]:
    """Members of a group play alike if they can, as they do when they collude."""
    for symmetric in dict.fromkeys([bool(game.description.groups), False]):
        solution = continuous_equilibria(game, symmetric=symmetric)
        if solution.equilibria and not solution.details.grid:
            return solution.equilibria
    raise InputError(
        "ludens found no stage-game equilibrium to revert to. For two players, put :grid=11 "
        "after the game's name and name the actions, as in grim:cooperate=A,punish=B."
    )
