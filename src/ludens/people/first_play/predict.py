"""`predict`: what people play the first time they meet a game."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from os import PathLike, fspath
from typing import Any, Unpack

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.games.validation import declared_shape, is_list
from ludens.library.loading import load
from ludens.people.first_play.batches import CELLS_AT_ONCE, Batch, greatest
from ludens.people.first_play.default.intervals import bounds, family
from ludens.people.first_play.default.network import oddities, shipped, shipped_data
from ludens.people.first_play.default.reasons import reasons
from ludens.people.first_play.default.salience import salience
from ludens.people.first_play.default.situations import Plays
from ludens.people.first_play.readings import reading
from ludens.people.first_play.readings.base import (
    Decision,
    Reading,
    amounts_in,
    arranged,
    strategies,
)
from ludens.people.first_play.readings.finite import on_scale, one_scale
from ludens.people.forbidden import open_actions
from ludens.results import Displayable, Result
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.first_play import MAX_PREDICTED_CELLS
from ludens.runtime.names import plain_name
from ludens.verbs import args, verb


@dataclass(frozen=True, kw_only=True)
class Prediction(Result):
    """The share of people who take each action.

    The JSON has `probabilities`, `intervals`, `expected_payoffs`, `best_replies` and the labels as
    ``actions``, all in the same layout. It also has `model`, `parameters`, `coverage` and
    `unfamiliar`. For models other than the default, `intervals` and `unfamiliar` are null.

    A player's entry in `probabilities` depends on the kind of game:

    - Table, group or congestion game: a list of shares.
    - Tree or hold'em spot: a list for each information set, by its label.
    - Game with types: a list for each type. Without a prior, the states count as equally likely.
    - Stochastic game: a list for each state, allowing for what people earn in the next 100 rounds.
    - Real choices: ``{"atoms": [[choice, share], ...]}`` for each move. A mover who knows something
      has one of these for each case, such as ``"lead = 6"``.
    - Auction: a list, or a list for each value. Real bids are atoms. With private values and a
      continuum of bids or values, it is the median bid at each quantile.
    - Road network: the share on each route.

    `verify` reads all of these, except atoms that differ by case and atoms of bids.

    Attributes:
        probabilities: An entry for each player, in the shape of an equilibrium's `strategies`. It
            is empty if the work was stopped.
        model: The name of the model.
        decisions: The choices that the players may face. The members of a group share theirs.
        chances: For each of the `decisions`, the share of each action.
        reached: For each of the `decisions`, the chance that people have to make it.
        oddities: The ways in which the game is unlike those that the default model was fitted
            on, or None for another model.
        parameters: The values used, if the model has named parameters.
        open_actions: In a two-player table, the positions of the actions that are not forbidden.
    """

    game: Any
    probabilities: tuple[Any, ...]
    model: str
    decisions: Sequence[Decision] = field(default=(), repr=False)
    chances: Sequence[Floats] = field(default=(), repr=False)
    reached: Sequence[float] = field(default=(1.0, 1.0), repr=False)
    oddities: tuple[str, ...] | None = None
    parameters: Mapping[str, float] = field(default_factory=dict)
    open_actions: Sequence[Sequence[int]] = ()
    _layout: Sequence[Any] = field(default=(), repr=False)
    _family: str = field(default="", repr=False)
    # What each action earns less a constant, and the constant. A table's are found on demand.
    _earned: tuple[Sequence[Floats], float] = field(default=((), 0.0), repr=False)

    @property
    def unfamiliar(self) -> tuple[str, ...] | None:
        """How the game is unlike the default model's data: a clause for each of the `oddities`."""
        return self._view.unfamiliar()

    def arranged(self, entries: Sequence[Any]) -> tuple[Any, ...]:
        """An entry for each of the `decisions`, put where `probabilities` has its mixture."""
        return arranged(self._layout, entries)

    @cached_property
    def bounds(self) -> list[Floats] | None:
        """For each of the `decisions`, ``[action, end]``. Only the default model has intervals."""
        if not self._family:
            return None
        width = shipped_data()["intervals"][self._family]["width"]
        return [bounds(own, width) for own in self.chances]

    @property
    def coverage(self) -> float | None:
        """How often such intervals held the share in a study that the model was not fitted on."""
        return shipped_data()["intervals"][self._family]["coverage"] if self._family else None

    @property
    def intervals(self) -> tuple[Any, ...] | None:
        """For each action, the ends between which its share in an experiment is likely to fall."""
        return None if self.bounds is None else self.arranged(self.bounds)

    @cached_property
    def earnings(self) -> Sequence[Floats]:
        """For each of the `decisions`, what each action earns if people make all other moves."""
        if self.open_actions:
            return _earnings(self.game.floats, self.chances)
        return [own + self._earned[1] for own in self._earned[0]]

    @property
    def expected_payoffs(self) -> tuple[Any, ...]:
        """What each action earns if people make all other moves, the player's later ones too."""
        return self.arranged(self.earnings)

    @cached_property
    def replies(self) -> list[list[int]]:
        """For each of the `decisions`, the positions of the actions that earn most."""
        if not (kept := self.open_actions):
            return [leaders(own / (np.abs(own).max() or 1)) for own in self._earned[0]]
        chances = [own[places] for own, places in zip(self.chances, kept, strict=True)]
        values = _earnings(self.game.restricted(kept).normalized, chances)
        return [[kept[player][at] for at in leaders(own)] for player, own in enumerate(values)]

    @property
    def best_replies(self) -> tuple[Any, ...]:
        """The positions of the actions that earn most against people, player by player."""
        return self.arranged(self.replies)

    @property
    def is_equilibrium(self) -> bool:
        """Whether people are known to play nothing but best replies to each other."""
        if "states" in (self.oddities or ()) or any(own.form == "atoms" for own in self.decisions):
            return False  # Only some rounds ahead, or some of the numbers, were looked at.
        pairs = zip(self.chances, self.replies, strict=True)
        return all(set(np.flatnonzero(chances)) <= set(best) for chances, best in pairs)


@dataclass(frozen=True, kw_only=True)
class Predictions(Result):
    """A `Prediction` for each of many games, as ``[k]``; none if the work was stopped."""

    each: Sequence[Prediction] = field(repr=False)

    def __len__(self) -> int:
        return len(self.each)

    def __getitem__(self, game: int) -> Prediction:
        return self.each[game]

    @property
    def probabilities(self) -> list[tuple[Any, ...]]:
        """``[game][player]``."""
        return [own.probabilities for own in self.each]


def _earnings(payoffs: Floats, chances: Sequence[Floats]) -> tuple[Floats, ...]:
    return payoffs[0] @ chances[1], chances[0] @ payoffs[1]


def leaders(values: Floats) -> list[int]:
    return np.flatnonzero(greatest(values[None])[0]).tolist()


DEFAULT = "default"
# Payoffs of which one player's range is a smaller part are in units that cannot be compared.
_LEAST_STAKE = 1e-3


@verb("main", measures=("probabilities",))
def predict(
    game: args.Game,
    *,
    model: args.Name = "default",
    rounds: int | None = None,
    partners: str | None = None,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Any:
    """Predict what people play the first time they meet a game.

    In Python, a list of games or an array ``[game, player, row, column]`` gives an answer for each.

    Args:
        model: For a two-player table, a name such as `level-1` or `quantal-response:precision=5`,
            or a file from `ludens fit --save`. In Python, also a fitted estimator.
        rounds: Predict the shares in each of this many rounds, as people learn.
        partners: Over those rounds, whether partners are `fixed` (the default) or `changing`.

    Returns:
        A prediction, with each player's `probabilities`, their likely ranges as `intervals`, and
        the `best_replies` to people. With `rounds`, it has `shares[player][round][action]`.

    Example:
        $ ludens predict stag-hunt

        >>> predict("matching-pennies").probabilities[0].round(3).tolist()
        [0.5, 0.5]

    References:
        Wright and Leyton-Brown (2017); Zhu, Peterson, Enke and Griffiths (2025). Over rounds,
        Camerer and Ho (1999).
    """
    is_batch = _is_batch(game)
    games = [load(own, kind=kind) for own in (game if is_batch else [game])]
    is_default = isinstance(model, str) and plain_name(model) == DEFAULT
    if rounds is not None or partners is not None:
        from ludens.people.course import course_of_play

        if rounds is None or is_batch or not is_default:
            raise InputError("The course of play needs --rounds, one game and the default model.")
        return course_of_play(games[0], default_predictions, rounds, partners, time_limit)
    for place, own in enumerate(games):
        if reason := _unpredictable(own, is_default):
            raise InputError(f"Game {place} of the list: {reason}" if is_batch else reason)
    work = default_predictions if is_default else partial(_in_tables, partial(_by_other, model))
    with limited(time_limit):
        try:
            found, stopped = interruptibly(lambda: work(games)), None
        except Stopped as stop:
            found, stopped = [], str(stop)
    name = found[0].model if found else fspath(model) if isinstance(model, PathLike) else str(model)
    if is_batch:
        return Predictions(each=found, stopped=stopped, settings={"model": name})
    return (
        found[0]
        if found
        else Prediction(
            game=games[0], probabilities=(), model=name, stopped=stopped, settings={"model": name}
        )
    )


def _is_batch(given: Any) -> bool:
    if not is_list(given) or not len(given):
        return False
    if isinstance(given[0], str | PathLike | Displayable):
        return True
    if len(shape := declared_shape(given)) == 4 and shape[:2] == (3, 2):
        raise InputError(
            "These payoffs may be one game of three players, or three games of two. If they are "
            "three games, give each as a NormalForm, and if they are one, give that as one."
        )
    # Tuples inside lists are the cells of one table.
    return len(shape) == 4 and shape[1] == 2 and not isinstance(given[0][0][0], tuple)


def is_pair_table(game: object) -> bool:
    return isinstance(game, NormalForm) and len(game.players) == 2


def _unpredictable(game: object, is_default: bool) -> str | None:
    """Why there is no prediction for a game, if that is plain from its kind and size."""
    if not is_default and not is_pair_table(game):
        return (
            "This model is for tables of two players, and not for trees or other kinds of game. "
            "The default model takes them all."
        )
    if isinstance(game, NormalForm) and (cells := math.prod(game.shape)) > MAX_PREDICTED_CELLS:
        return f"First play is predicted for up to {MAX_PREDICTED_CELLS:,} cells, not {cells:,}."
    return None


def default_predictions(games: Sequence[Any]) -> list[Prediction]:
    """The shipped model's predictions. Two-player tables are done together, which is quicker."""
    tables = iter(_in_tables(_by_default, [*filter(is_pair_table, games)]))
    return [next(tables) if is_pair_table(game) else _in_any_game(game) for game in games]


def _in_any_game(game: Any) -> Prediction:
    if isinstance(game, StochasticGame):
        from ludens.people.first_play.readings.states import read_states

        read, profile = read_states(game, shipped())
    else:
        read = reading(game)
        profile = _profile(read)
    situation, moves = read.situation, read.situation.decisions
    chances, seen = moves.split(profile), situation.against(profile)
    return Prediction(
        game=game,
        probabilities=strategies(read.layout, read.decisions, chances),
        model=DEFAULT,
        decisions=read.decisions,
        chances=chances,
        reached=situation.reached(profile).tolist(),
        oddities=read.oddities,
        settings={"model": DEFAULT},
        _layout=read.layout,
        _family=family(moves.sizes.max(initial=1), situation.table() is not None),
        _earned=(moves.split(read.unit * seen.expected(seen.mine)), read.zero),
    )


def _profile(read: Reading) -> Floats:
    """A game that is a two-player table in all but its writing is predicted as that table."""
    whole, people = read.situation, shipped().population
    assert people
    if not read.decisions:
        return np.zeros(0)
    if (table := whole.table()) is not None:
        labels = [read.decisions[0].actions, read.decisions[-1].actions]
        (found,) = _in_tables(_by_default, [NormalForm(table, labels)])
        return np.concatenate(found.chances[: len(read.decisions)])
    profile = people.respond(reasons(whole, read.salience))
    if isinstance(whole, Plays) and not (allowed := whole.allowed()).all():
        # What follows a forbidden move keeps the prediction that it has in the whole game.
        part, made = whole.restricted(allowed)
        profile[made] = people.respond(
            reasons(part, {k: v[made] for k, v in read.salience.items()})
        )
        profile = whole.decisions.shares(profile * allowed)
    return profile


# Each game's probabilities, and the fields of its prediction that depend on the model.
_Found = tuple[Sequence[Floats], Sequence[dict[str, Any]]]


def _in_tables(
    predictor: Callable[[list[NormalForm]], _Found], games: Sequence[NormalForm]
) -> list[Prediction]:
    """The model sees each game without its forbidden actions."""
    found, opened = [], list(map(open_actions, games))
    shares, fields = predictor(list(map(NormalForm.restricted, games, opened)))
    for place, (game, kept, own) in enumerate(zip(games, opened, fields, strict=True)):
        chances = tuple(map(np.zeros, game.shape))
        for player, whole in enumerate(chances):
            whole[kept[player]] = shares[2 * place + player]
        own |= {"chances": chances, "_layout": (0, 1), "settings": {"model": own["model"]}}
        own["decisions"] = list(map(Decision, game.players, (0, 1), game.actions))
        found.append(Prediction(game=game, probabilities=chances, open_actions=kept, **own))
    return found


def _by_default(games: list[NormalForm]) -> _Found:
    alike, shares, fields = defaultdict(list), list[Any]([None]) * 2 * len(games), []
    for place, game in enumerate(games):
        if place:
            current_budget().check()
        first, second = on_scale(game.normalized, game.bounds, scale := one_scale(game.bounds))
        odd, own = tuple(oddities(game, first, second)), family(max(game.shape), is_table=True)
        fields.append({"model": DEFAULT, "oddities": odd, "_family": own})
        if any(0 < (high - low) / scale[1] < _LEAST_STAKE for low, high in game.bounds):
            first, second = game.normalized
        amounts = tuple(map(amounts_in, game.actions))
        key = game.shape, amounts, place * first.size // CELLS_AT_ONCE
        alike[key].append((2 * place, first, second.T))
    for (shape, amounts, _), members in alike.items():
        places, mine, theirs = map(np.array, zip(*members, strict=True))
        each = [own for own in amounts for _ in places]
        marks = salience(each, np.repeat(shape, len(places))) if any(amounts) else None
        for player, side in enumerate(shipped().in_both_roles(Batch(mine, theirs), marks)):
            for place, chances in zip(places + player, side, strict=True):
                shares[place] = chances
    return shares, fields


def _by_other(source: Any, games: list[NormalForm]) -> _Found:
    from ludens.people.first_play.calibration import ready_model
    from ludens.people.first_play.parametric import Parametric

    name, model = ready_model(source)
    shares = model.predict_proba([(game, player) for game in games for player in (0, 1)])
    parameters = model.parameters if isinstance(model, Parametric) else {}
    return shares, [{"model": name, "parameters": parameters} for _ in games]
