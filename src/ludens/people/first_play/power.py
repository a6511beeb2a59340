"""The power of an experiment, by simulating it and testing with sessions as the units.

Treatments are compared by a t test on the sessions' means, and a late move in a tree is seen only
when play reaches it. Models are fitted afresh in every simulated experiment, on a grid of
parameters, and compared by the test that `fit` uses. The advice is never below `FEWEST_APART`
sessions of each treatment, or `FEWEST_PAIRED` of both, since an exact test on fewer cannot be
significant.
"""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Literal

import numpy as np
from scipy.optimize import brentq
from sklearn.base import clone

from ludens.formats.experiments import is_games_file, read_games
from ludens.games.labels import amounts_in
from ludens.games.numbers import Floats, Integers
from ludens.library.loading import load
from ludens.numerics.statistics import student
from ludens.people.first_play.agent_form import AgentForm
from ludens.people.first_play.calibration import is_fitted
from ludens.people.first_play.data import Position, form_of, measured
from ludens.people.first_play.estimator import Model, log_chances
from ludens.people.first_play.model_files import is_saved, named_model
from ludens.people.first_play.parametric import LAMBDA, PRECISION, Parametric, mesh
from ludens.people.first_play.sessions import SIMULATED, Decision, Laboratory
from ludens.people.first_play.yardsticks import SHIPPED, Shipped
from ludens.results import Result
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.fitting import MAX_SESSION_CHOICES, MAX_SESSIONS
from ludens.runtime.names import plain_name
from ludens.runtime.streams import stream

LEVEL, WANTED_POWER = 0.05, 0.8
# With fewer units than these, no outcome at all is significant in an exact two-sided test: the
# least p-values are 2/70 for four against four, and 2/64 for six pairs.
FEWEST_APART, FEWEST_PAIRED = 4, 6
USUAL_SESSIONS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
_SETTINGS = 300
# A smaller lead in log likelihood, for each subject, is the rounding of a fit.
_ALIKE = 1e-6


@dataclass(frozen=True)
class Trial:
    """How often simulated experiments of one size gave a significant result.

    Attributes:
        powers: In the right direction. With two models, one for each as the truth, or None if
            the other model can play just as that one does.
        size: When there was nothing to find.
        naive_size: The same for a test that takes all choices as independent.
    """

    sessions: int
    subjects: int
    powers: Sequence[float | None]
    size: float
    naive_size: float

    @property
    def power(self) -> float:
        """The lesser, where there are two."""
        return min((own for own in self.powers if own is not None), default=0.0)


@dataclass(frozen=True, kw_only=True)
class Power(Result):
    """The power of an experiment to tell apart two treatments or two models.

    Attributes:
        names: The treatments, or the models.
        outcome: What is compared between treatments: the role, and an action or None for an amount.
        means: That outcome in each treatment.
        parameters: Those of each model where it is the truth.
        trials: None at all if the work was stopped.
        needed: For each number of subjects in a session, the fewest sessions with enough power.
        is_paired: Whether every session has everything, or else one treatment.
    """

    aim: Literal["treatments", "models"]
    names: Sequence[str] = ()
    outcome: tuple[str, str | None] | None = None
    means: Sequence[float] = ()
    parameters: Sequence[Mapping[str, float]] = ()
    grids: Sequence[str] = ()
    laboratory: Laboratory
    is_paired: bool = False
    trials: Sequence[Trial] = ()
    needed: Mapping[int, int | None] = field(default_factory=dict)


# From the sessions that each simulated experiment draws, as ``[2, session, experiment]``, to the
# powers, the size and the naive size.
Rates = tuple[Sequence[float | None], float, float]
Test = Callable[[Integers], Rates]


@dataclass(frozen=True)
class Plan:
    """The sizes of experiment to try. `subjects` are those of one session."""

    sessions: Sequence[int]
    subjects: Sequence[int]
    laboratory: Laboratory
    seed: int

    def tried(self, test_for: Callable[[int], Test], *, is_paired: bool) -> dict[str, Any]:
        """The fields of a `Power` that the simulation fills."""
        draws = stream(self.seed, "experiments").integers(
            SIMULATED, size=(2, MAX_SESSIONS, SIMULATED), dtype=np.int16
        )
        trials, needed = list[Trial](), {}
        for subjects in self.subjects:
            trial = cache(partial(_trial, test_for(subjects), draws, subjects))
            trials += map(trial, self.sessions)
            needed[subjects] = _fewest(trial, FEWEST_PAIRED if is_paired else FEWEST_APART)
        fields = {"laboratory": self.laboratory, "is_paired": is_paired, "seed": self.seed}
        return {"trials": trials, "needed": needed, **fields}

    def sessions_of(self, decisions: Sequence[Decision], *task: Any) -> Floats:
        choices = sum(own.people for own in decisions) * self.laboratory.rounds
        MAX_SESSION_CHOICES.require(choices, "Take fewer games, subjects or rounds.")
        return self.laboratory.sessions(decisions, stream(self.seed, "sessions", *task))


def _trial(test: Test, draws: Integers, subjects: int, sessions: int) -> Trial:
    current_budget().check()
    return Trial(sessions, subjects, *test(draws[:, :sessions]))


def _fewest(trial: Callable[[int], Trial], least: int) -> int | None:
    def suffices(sessions: int) -> bool:
        return trial(sessions).power >= WANTED_POWER

    enough = least
    while not suffices(enough):
        if enough == MAX_SESSIONS:
            return None
        least, enough = enough + 1, min(2 * enough, MAX_SESSIONS)
    return least + bisect_left(range(least, enough), True, key=suffices)


def _critical(freedom: int) -> float:
    return student(freedom, 1 - LEVEL)


def positions_in(games: Sequence[Any]) -> dict[str, list[Position]]:
    """Each game's information sets, measured as `fit` would. Of like players, the first will do."""
    if len(games) == 1 and is_games_file(games[0]):
        forms = {name: AgentForm(own, own) for name, own in read_games(games[0]).items()}
        scale = "range"
    else:
        names = [own if isinstance(own, str) and "\n" not in own else "" for own in games]
        names = [
            own if own and names.count(own) == 1 else f"Game {k}" for k, own in enumerate(names, 1)
        ]
        forms = {name: AgentForm.of(load(own)) for name, own in zip(names, games, strict=True)}
        scale = "payoffs"
    return {
        name: [
            (game, place)
            for place, (player, _) in enumerate(forms[name].seats)
            if not (player and forms[name].moves.are_alike)
        ]
        for name, game in measured(forms, scale).items()
    }


def _entrant(source: Any, X: Sequence[Position]) -> tuple[str, Model]:
    if isinstance(source, str) and plain_name(source) in ("default", SHIPPED):
        return SHIPPED, Shipped()
    name, model = named_model(source)
    if not model.takes(X):
        raise InputError(f"The model {quoted(name)} is for two-player tables.")
    return name, model


def _is_ready(model: Model) -> bool:
    return isinstance(model, Shipped) or is_fitted(model)


def check_stands_for_people(name: str, model: Model) -> None:
    if not _is_ready(model):
        raise InputError(
            f"To stand in for people, {quoted(name)} needs all its parameters. "
            "Give them, or give a file from `ludens fit --save`."
        )


def _peoples_play(source: Any, X: Sequence[Position]) -> list[Floats]:
    name, model = _entrant(source, X)
    check_stands_for_people(name, model)
    return model.predict_proba(X)


def decisions_in(
    X: Sequence[Position], chances: Sequence[Floats], scores: Sequence[Floats], subjects: int
) -> list[Decision]:
    """Every set of each game, with a session's subjects divided evenly among its players."""
    found = []
    for (game, place), own, score in zip(X, chances, scores, strict=True):
        form, reach = form_of(game), 1.0
        players, player = len(form.game.players), form.seats[place][0]
        if subjects < players:
            raise InputError(f"A session needs a subject for each of the {players:,} players.")
        if form.seats[place][1] is not None:
            policy = [each for (other, _), each in zip(X, chances, strict=True) if other is game]
            policy *= len(form.seats) // len(policy)
            agents = form.agents
            reach = float(agents.reach(np.concatenate(policy)[:, None])[agents.starts[place], 0])
        people = subjects * form.stands_for(place) // players
        found.append(Decision(own, score, player, people, reach))
    return found


def of_shares(shares: Sequence[float], plan: Plan, *, is_paired: bool) -> Power:
    """Two treatments in which these shares of the subjects take some action."""
    scores = np.array([0.0, 1.0])

    def decisions(subjects: int) -> list[Decision]:
        return [Decision(np.array([1 - own, own]), scores, people=subjects) for own in shares]

    return _of_treatments(["First", "Second"], decisions, plan, is_paired)


def of_games(
    games: Mapping[str, Sequence[Position]],
    people: Any,
    role: str,
    action: str,
    plan: Plan,
    *,
    is_paired: bool,
) -> Power:
    """Two games as treatments, in which play is as `people` predicts."""
    if len(games) != 2:
        raise InputError(
            "Give two games to compare as treatments, or two models to tell apart in the games, as "
            "in `ludens design level-1 quantal-response --game GAME`."
        )
    X = [position for own in games.values() for position in own]
    chances, scores = _peoples_play(people, X), [np.zeros(0)] * len(X)
    places, names = [], []
    for own in games.values():
        place, marks, (name, label) = _outcome(form_of(own[0][0]), role, action)
        places.append(X.index(own[place]))
        names.append(name)
        scores[places[-1]], action = marks, label or ""

    def decisions(subjects: int) -> list[Decision]:
        every = decisions_in(X, chances, scores, subjects)
        return [every[place] for place in places]

    found = _of_treatments(list(games), decisions, plan, is_paired)
    # Each game has its own name for the player, and the answer must suit both.
    who = " or ".join(dict.fromkeys(names))
    return replace(found, outcome=(who, action or None), grids=_grids(X))


def _outcome(form: AgentForm, role: str, action: str) -> tuple[int, Floats, tuple[str, str | None]]:
    """The first set that fits, and each action's score: its amount, or 1 for the action named."""
    try:
        place, position = form.moves.first(role, action)
    except InputError as error:
        raise InputError(f"In {form.game.title or 'one game'}, {error}.") from None
    own = form.moves.sets[place]
    moves_once = sum(other.roles == own.roles for other in form.moves.sets) == 1
    name = own.roles[0] if moves_once else own.name
    name = "Everybody" if form.moves.are_alike and not own.labels else name
    if not action and (amounts := amounts_in(own.actions)):
        return place, np.array(amounts), (name, None)
    return place, np.eye(len(own.actions))[position], (name, own.actions[position])


def _of_treatments(
    names: Sequence[str], decisions: Callable[[int], list[Decision]], plan: Plan, is_paired: bool
) -> Power:
    """Student's t test on the sessions' means."""

    def test_for(subjects: int) -> Test:
        first, second = decisions(subjects)
        # With no effect, both treatments are like the mixture of the two.
        chances = np.concatenate([first.chances, second.chances]) / 2
        scores = np.concatenate([first.scores, second.scores])
        nothing = [replace(own, chances=chances, scores=scores) for own in (first, second)]
        effect, null = (
            _session_means(own, plan.sessions_of(own, subjects, k), plan.laboratory.rounds)
            for k, own in enumerate(([first, second], nothing))
        )
        direction = 1 if first.chances @ first.scores >= second.chances @ second.scores else -1
        spread = chances @ (scores - chances @ scores) ** 2
        naive = sum(spread / (own.people * own.reach * plan.laboratory.rounds) for own in nothing)

        def test(draws: Integers) -> Rates:
            found, none = (_t_test(own, draws, is_paired) for own in (effect, null))
            gaps = (null[0][draws[0]] - null[1][draws[0 if is_paired else 1]]).mean(axis=0)
            rash = np.abs(gaps) > 1.96 * np.sqrt(naive / draws.shape[1]) + 1e-9
            return (
                [float(np.mean(found == direction))],
                float(np.mean(none != 0)),
                float(rash.mean()),
            )

        return test

    means = [float(own.chances @ own.scores) for own in decisions(plan.subjects[0])]
    return Power(
        aim="treatments", names=names, means=means, **plan.tried(test_for, is_paired=is_paired)
    )


def _session_means(decisions: Sequence[Decision], counts: Floats, rounds: int) -> list[Floats]:
    """Each treatment's mean in each session. Where numbers vary, it is the linearised ratio."""
    found = []
    for own, part in zip(decisions, np.split(counts, [len(decisions[0].chances)], 1), strict=True):
        mean = own.chances @ own.scores
        found.append(mean + part @ (own.scores - mean) / max(own.people * rounds * own.reach, 1e-9))
    return found


def _t_test(means: Sequence[Floats], draws: Integers, is_paired: bool) -> Floats:
    """For each experiment, the sign of a significant difference, or 0."""
    sessions = draws.shape[1]
    first, second = means[0][draws[0]], means[1][draws[0 if is_paired else 1]]
    parts = [first - second] if is_paired else [first, second]
    errors = np.sqrt(sum(own.var(axis=0, ddof=1) for own in parts) / sessions)
    # Sessions that agree exactly show no error, and then only a plain gap counts.
    errors = np.maximum(errors, np.std(means[0] - means[1]) / 10 / np.sqrt(sessions) + 1e-9)
    gaps = (first - second).mean(axis=0)
    return np.sign(gaps) * (np.abs(gaps) > _critical(len(parts) * (sessions - 1)) * errors)


def of_models(
    sources: Sequence[Any], games: Mapping[str, Sequence[Position]], people: Any, plan: Plan
) -> Power:
    """Every subject plays all the games. Both models are fitted afresh in every experiment."""
    X = [position for own in games.values() for position in own]
    names, models = zip(*(_entrant(source, X) for source in sources), strict=True)
    truths = [
        own if _is_ready(own) else clone(own).fit(X, _peoples_play(people, X)) for own in models
    ]
    chances = [own.predict_proba(X) for own in truths]
    logs = [
        _at_settings(own, X, chances[1 - k], refit=not is_saved(sources[k]))
        for k, own in enumerate(truths)
    ]
    counts = [len(own.ranges) if isinstance(own, Parametric) else 0 for own in truths]
    price = sum(
        sign * n * (own.shape[1] > 1) for sign, n, own in zip((1, -1), counts, logs, strict=True)
    )
    cuts = np.cumsum(list(map(len, chances[0])))[:-1]

    def test_for(subjects: int) -> Test:
        def decisions(weight: float, scores: Sequence[Floats] = chances[0]) -> list[Decision]:
            mixed = [weight * a + (1 - weight) * b for a, b in zip(*chances, strict=True)]
            return decisions_in(X, mixed, scores, subjects)

        def leads(weight: float) -> tuple[float, Floats]:
            """The first model's expected lead when both fit as well as they can, and by cell."""
            cells = np.concatenate([d.chances * d.people * d.reach for d in decisions(weight)])
            first, second = (own[:, (cells @ own).argmax()] for own in logs)
            return float(cells @ (first - second)), first - second

        # With no effect, play is the mixture to which the two models come equally near.
        gaps = leads(1)[0] / subjects, -leads(0)[0] / subjects
        is_apart = min(gaps) > _ALIKE
        even = brentq(lambda w: leads(w)[0], 0, 1) if is_apart else float(gaps[0] <= _ALIKE)
        pools = [
            plan.sessions_of(decisions(weight, np.split(leads(weight)[1], cuts)), subjects, k)
            for k, weight in enumerate((1.0, 0.0, even))
        ]

        def test(draws: Integers) -> Rates:
            first, second, none = (_vuong(pool, logs, price, draws[0]) for pool in pools)
            rates = float(np.mean(first[0] > 0)), float(np.mean(second[0] < 0))
            powers = [own if gap > _ALIKE else None for own, gap in zip(rates, gaps, strict=True)]
            return powers, float(np.mean(none[0] != 0)), float(np.mean(none[1] != 0))

        return test

    return Power(
        aim="models",
        names=names,
        parameters=[own.parameters if isinstance(own, Parametric) else {} for own in truths],
        grids=_grids(X),
        **plan.tried(test_for, is_paired=True),
    )


def _at_settings(
    model: Model, X: Sequence[Position], rival: Sequence[Floats], *, refit: bool
) -> Floats:
    """``[cell, setting]``: the logarithms of the chances at the settings among which a fit picks.

    They include the model's own, and those that come nearest to its rival's play.
    """
    if not (refit and isinstance(model, Parametric) and model.ranges):
        return log_chances(np.concatenate(model.predict_proba(X)))[:, None]
    truth = model.parameters
    # The model is refitted on the scale on which it is true.
    forms = measured({id(g): form_of(g) for g, _ in X}, "payoffs" if LAMBDA in truth else "range")
    X = [(forms[id(game)], place) for game, place in X]
    opened = [name for name in model.get_params() if name in (*model.ranges, "lambda_")]
    nearest = clone(model).set_params(**dict.fromkeys(opened)).fit(X, rival)
    if LAMBDA in truth:
        truth[PRECISION] = truth[LAMBDA] * model.utility_range(X[0][0].span, truth)
    points = np.linspace(0, 1, max(2, min(60, round(_SETTINGS ** (1 / len(model.ranges))) - 3)))
    axes = {}
    for name, own in model.ranges.items():
        (low, high), ours, theirs = own.ends, truth[name], nearest.estimates_[name]
        spread = low + np.expm1(points * np.log1p(high - low))
        axes[name] = np.unique([*spread, ours, theirs, (ours + theirs) / 2]).tolist()
    return log_chances(np.concatenate(nearest.at_settings(X, mesh(axes))))


def _vuong(pool: Floats, logs: Sequence[Floats], price: int, draws: Integers) -> Floats:
    """Each experiment's verdict as a sign, or 0: as `fit` tests, and then unclustered."""
    current_budget().check()
    totals = sum((pool[own] for own in draws[1:]), pool[draws[0]])
    first, second = (own.T[(totals @ own).argmax(axis=1)] for own in logs)
    leads, sessions = first - second, len(draws)
    by_session = np.array([np.einsum("ec,ec->e", pool[own], leads) for own in draws])
    total = by_session.sum(axis=0)
    lead = np.median([0 * total, total, total - price], axis=0)
    squares = (totals * leads**2).sum(axis=1) - total**2 / totals.sum(axis=1)
    independent = np.sqrt(squares.clip(min=0)) + 1e-9
    clustered = np.maximum(by_session.std(axis=0, ddof=1) * np.sqrt(sessions), independent)
    bars = np.array([_critical(sessions - 1) * clustered, 1.96 * independent])
    return np.sign(lead) * (np.abs(lead) > bars) * (np.abs(leads).max(axis=1) > 1e-4)


def _grids(X: Sequence[Position]) -> list[str]:
    forms = (form_of(game) for game, _ in X)
    return list(dict.fromkeys(form.game.title for form in forms if form.moves.is_grid))
