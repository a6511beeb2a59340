"""What each later mover would choose after any earlier choices, as formulas."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cmp_to_key
from itertools import product
from typing import Any

from ludens.equilibria.continuous.best_replies import NoEquilibrium
from ludens.equilibria.continuous.deviations import best_payoff, deviators
from ludens.equilibria.continuous.groups import Flat
from ludens.equilibria.continuous.induction import Induction
from ludens.equilibria.continuous.plays import Known, Play, ends_of, options_of, representative
from ludens.equilibria.continuous.records import Recorder
from ludens.equilibria.continuous.stationary import with_continuations
from ludens.equilibria.continuous.subgames import Subgame
from ludens.games.description import Move
from ludens.games.formulas import ONE, UNMADE, Formula, make, name, substituted
from ludens.numerics.real_algebra.cases import Leaf, as_cases, decomposed
from ludens.numerics.real_algebra.cells import End
from ludens.numerics.real_algebra.formulas import Unmade
from ludens.numerics.real_algebra.reals import Intractable, Undefined, compare, exactly
from ludens.runtime.limits.language import MAX_SIGNS

_MAX_SUBGAMES = 24
_MAX_SEEN = 3
_EFFORT = MAX_SIGNS // 20


@dataclass(frozen=True)
class Reply:
    """A move's equilibrium choice as a formula in the earlier real moves.

    Attributes:
        after: The finite moves that come before, with their values.
    """

    move: str
    owner: str
    after: Mapping[str, Any]
    choice: Formula


class Supporter:
    """Finds replies with which an equilibrium play is one from which no player gains by leaving.

    Args:
        is_only: Whether the game has no other such play, so that the check may be left out.
    """

    def __init__(self, induction: Induction, flat: Flat, *, is_only: bool) -> None:
        self.induction, self.flat, self.is_only = induction, flat, is_only
        self._known: dict[tuple[Subgame, int], list[Reply]] = {}

    def __call__(self, play: Play) -> tuple[list[Reply], dict[str, Formula]]:
        """The replies, and each later move's whole plan; or nothing if none are found."""
        game = self.flat.subgame
        for favour in (1, -1):
            with suppress(Intractable, Undefined, Unmade), exactly(_EFFORT):
                if self.flat.whole.is_endless:
                    game = with_continuations(
                        self.flat.subgame, list(map(Recorder().formula, play.payoffs))
                    )
                if (game, favour) not in self._known:
                    self._known[game, favour] = []
                    self._known[game, favour] = list(reply_functions(self.induction, game, favour))
                replies = self._known[game, favour]
                plans = {own.move: _plan(own.move, replies, play) for own in replies}
                if replies and self._keeps(play, plans):
                    # Where the play settles a tie in its own way, the replies alone would mislead.
                    is_told = all(
                        _plan(move, replies, Play()) is own for move, own in plans.items()
                    )
                    return replies * is_told, plans
        return [], {}

    def _keeps(self, play: Play, plans: Mapping[str, Formula]) -> bool:
        flat = self.flat
        if self.is_only and (
            flat.whole.is_endless
            or flat.subgame.draws
            or flat.twins
            or len(flat.subgame.stage) == 1
        ):
            return True
        chosen = {
            move.name: Recorder().formula(play.choices.get(move.name))
            for move in flat.subgame.choices
        }
        payoffs = dict(zip(flat.game.payoffs, play.payoffs, strict=True))
        return not flat.whole.is_endless and all(
            (best := best_payoff(flat, chosen | dict(plans), player)) is not None
            and not compare(best, payoffs[player])
            for player in deviators(flat)
        )


def _plan(move: str, replies: Sequence[Reply], play: Play) -> Formula:
    """The reply function, with ties on the path of play settled as the play has them."""
    recorder, plan = Recorder(), None
    for reply in reversed([own for own in replies if own.move == move]):
        history = make(
            "and", *(make("==", name(k), recorder.formula(v)) for k, v in reply.after.items())
        )
        plan = make("if", history, reply.choice, plan or reply.choice)
    assert plan
    if play.choices.get(move) is None:
        return plan
    path = {
        own: recorder.formula(play.choices.get(own)) for own in plan.names if own in play.choices
    }
    chosen = recorder.formula(play.choices[move])
    if chosen.names or make("==", substituted(plan, path), chosen).value != 0:
        return plan
    return make(
        "if",
        make("and", *(make("==", name(k), v) for k, v in sorted(path.items()) if v is not UNMADE)),
        chosen,
        plan,
    )


def reply_functions(induction: Induction, game: Subgame, favour: int) -> Iterator[Reply]:
    """Raises `Intractable` if there are too many subgames, or their play is too tangled.

    Args:
        favour: 1 to settle ties for whoever moved before, and -1 to settle them against it.
    """
    waiting: list[tuple[Subgame, dict[str, Any], tuple[Move, ...]]] = [(game, {}, ())]
    for position, (own, history, past) in enumerate(waiting):
        if position == _MAX_SUBGAMES:
            raise Intractable("there are too many subgames")
        if not own.choices:
            continue
        pending = {turn.move.name for turn in own.turns}
        informed = {
            d: [own.informed(d)[own.choices.index(move)] for move in own.stage] for d in own.draws
        }
        drawn = [
            draw for draw, knows in informed.items() if all(knows) and not draw.needs & pending
        ]
        if not drawn and any(map(any, informed.values())):
            continue
        made = drawn[:1] or own.stage
        if not drawn and any(not move.is_draw for move in past):
            yield from _stage_replies(induction, own, history, past, favour)
        finite = [move for move in made if not move.is_real]
        if any(move.needs - history.keys() for move in finite):
            raise Intractable("a set of choices depends on a real number")
        for values in product(*(options_of(move, history) for move in finite)):
            chosen = {move.name: value for move, (value, _) in zip(finite, values, strict=True)}
            rest = induction.after(own, made, {move.name: ONE for move in made} | chosen)
            waiting.append((rest, history | chosen, (*past, *made)))


def _stage_replies(
    induction: Induction, game: Subgame, history: dict[str, Any], past: Sequence[Move], favour: int
) -> Iterator[Reply]:
    needed = set(game.live)
    for move in reversed(past):
        needed |= move.needs if move.name in needed else set()
    seen = [replace(move, when=ONE) for move in past if move.name in needed and move.is_real]
    if len(seen) > _MAX_SEEN:
        raise Intractable("too many earlier choices matter")
    before = game.players.index(
        str(next(move for move in reversed(past) if not move.is_draw).owner)
    )

    def choices(known: Known) -> Known | None:
        try:
            plays = list(map(representative, induction.plays(game, known)))
        except (Undefined, NoEquilibrium):
            return None
        by_value = cmp_to_key(compare)
        return (
            max(plays, key=lambda own: by_value(favour * own.payoffs[before])).choices
            if plays
            else None
        )

    def domain(position: int, known: Known) -> tuple[End, End]:
        return ends_of(seen[position], {**history, **known})

    leaves = list(
        decomposed([move.name for move in seen], domain, lambda own: choices({**history, **own}))
    )
    for move in (own for own in game.stage if leaves and own.name not in dict(game.twins)):
        own = [Leaf(leaf.letters, leaf.places, leaf.result.get(move.name)) for leaf in leaves]
        yield Reply(move.name, str(move.owner), history, piecewise(own))


def piecewise(leaves: Sequence[Leaf[Any]]) -> Formula:
    """One formula, case by case, for the choices in these cells."""
    *cases, last = sorted(as_cases(leaves), key=lambda case: len(str(case.when)))
    formula = Recorder().formula(last.result)
    for case in reversed(cases):
        formula = make("if", case.when, Recorder().formula(case.result), formula)
    return formula
