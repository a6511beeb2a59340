"""Which strategies are Nash reversion, and in which games."""

from dataclasses import dataclass, replace
from typing import Any

from ludens.catalog.strategies import STRATEGIES
from ludens.games.continuous import ContinuousGame
from ludens.games.letters import GameWithLetters
from ludens.library.strategies import load_strategy
from ludens.repeated.replies.rationals import meant
from ludens.repeated.sustaining.finite_stages import on_finite_stage
from ludens.repeated.sustaining.reversion import Reversion
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError
from ludens.runtime.names import split_parameters

_TO_A_TABLE = "For two players, put :grid=11 or :step=1 after the game's name to get a table."


@dataclass(frozen=True)
class Trigger:
    """A strategy for all the players, which any player's straying sets off.

    Attributes:
        agreement: As the user named it, or None. So is `punishment`.
        length: The rounds of punishment, or None for ever.
    """

    name: str
    agreement: Any
    punishment: str | None
    length: int | None

    @classmethod
    def of(cls, game: Any, first: Any, second: Any, collude: Any, noise: float) -> "Trigger":
        """Check users' options."""
        setting, advice = _setting(game)
        names = ["grim"] if isinstance(game, GameWithLetters) else ["grim", "limited-punishment"]
        strategies = list[tuple[str, dict[str, Any]]]()
        for source in first, first if second is None else second:
            load_strategy(source)  # A mistyped name is told so.
            entry = STRATEGIES.entry(source) if isinstance(source, str) else None
            if entry is None or entry.name not in names:
                raise InputError(f"{setting}, only {' or '.join(names)} can be judged. {advice}")
            given = split_parameters(source)[1]
            strategies.append((entry.name, entry.values(given) | _watching(entry, given)))
        name, values = strategies[0]
        if strategies[0] != strategies[1]:
            raise InputError(f"{setting}, all follow one strategy. Name only that one.")
        if noise:
            raise InputError(f"{setting}, play under noise cannot be judged. {advice}")
        if values.get("expect") or values["watch"] != "both":
            raise InputError(
                f"{setting}, grim punishes whoever deviates, so it takes neither expect nor "
                "watch=other. Name the agreement with --collude."
            )
        cooperate, punish = values.get("cooperate"), values.get("punish")
        if isinstance(game, ContinuousGame) and (cooperate or punish):
            raise InputError(
                f"{setting}, grim takes no parameters. Name the agreement with --collude."
            )
        if cooperate and collude is not None:
            raise InputError("Name the agreement with cooperate= or --collude, not both.")
        return cls(name, [cooperate] if cooperate else collude, punish, values.get("length"))


def _watching(entry: Any, given: Any) -> dict[str, str]:
    """Unlike the machine for two players, this grim watches everyone unless it is told not to."""
    is_given = any(entry.parameter(key).name == "watch" for key in given)
    return {} if is_given else {"watch": "both"}


def _setting(game: Any) -> tuple[str, str]:
    if isinstance(game, GameWithLetters):
        return "With free letters", "Give the letters values, or use `ludens sweep`."
    if isinstance(game, ContinuousGame):
        return "With real numbers to choose", _TO_A_TABLE
    if len(game.players) <= 2:
        return "With Nash reversion", "Name two strategies in full, without --collude."
    return "With more than two players", "The other strategies, and noise, are defined for two."


def reversion(
    game: Any,
    trigger: Trigger,
    ending: tuple[int | None, float] | None,
    assume: str | None,
    *,
    steps: bool,
) -> Reversion:
    """The answer of `sustain`, under the current budget."""
    rounds, continuation = ending or (None, None)
    result = Reversion(
        game=game,
        names=(trigger.name, trigger.name),
        length=trigger.length,
        is_named=trigger.agreement is not None,
        ending=ending and (meant(ending[1]), rounds),
        settings={
            "game": game.heading(),
            "rounds": rounds,
            "continuation": None if rounds else continuation,
        },
    )
    try:
        if isinstance(game, GameWithLetters):
            from ludens.repeated.sustaining.letters import with_letters

            result = with_letters(result, trigger.agreement, trigger.punishment, assume)
        elif isinstance(game, ContinuousGame):
            from ludens.repeated.sustaining.real_choices import on_real_choices

            result = on_real_choices(result, trigger.agreement)
        else:
            result = on_finite_stage(result, trigger.agreement, trigger.punishment)
        if steps:
            from ludens.repeated.sustaining.reversion_steps import reversion_steps

            result = replace(result, working=reversion_steps(result))
    except Stopped as stop:
        return replace(result, stopped=str(stop))
    return result
