"""`design`: the power of an experiment, and random games screened for those that test a model."""

import math
import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np

from ludens.formats.experiments import ROLES, File, games_text
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.library.saving import save
from ludens.people.first_play.batches import Batch, greatest
from ludens.people.first_play.calibration import Family, calibrated, entrant
from ludens.people.first_play.data import copy_key
from ludens.people.first_play.estimator import Model, log_chances
from ludens.people.first_play.parametric import Parametric
from ludens.people.first_play.power import (
    FEWEST_PAIRED,
    USUAL_SESSIONS,
    Plan,
    Power,
    check_stands_for_people,
    of_games,
    of_models,
    of_shares,
    positions_in,
)
from ludens.people.first_play.sessions import (
    SESSION_CORRELATION,
    SIMULATED,
    SUBJECT_CORRELATION,
    Decision,
    Laboratory,
)
from ludens.results import Result
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import in_order
from ludens.runtime.limits.first_play import (
    MAX_DESIGNED_ACTIONS,
    MAX_DESIGNED_GAMES,
    MAX_DESIGNED_PAYOFF,
    MAX_SCREENED_GAMES,
    MAX_SUBJECTS,
)
from ludens.runtime.limits.fitting import MAX_SESSION_CHOICES, MAX_SESSIONS
from ludens.runtime.options import one_or_several, probability, refuse_options, whole_number
from ludens.runtime.outputs import Output, expanded, overwriting
from ludens.runtime.streams import settled_seed, stream
from ludens.verbs import args, verb

# A model fails where more than this share of choices is predicted to go against it.
FAILURE = 0.5
_USUAL_SUBJECTS = 12


@dataclass(frozen=True)
class DesignedGame:
    """A game, with each model's chances by role. A symmetric game has one role.

    Attributes:
        merit: The predicted share of choices that miss the first model's likeliest action, or the
            total variation distance between the two models, averaged over roles.
        subjects: How many in each role tell the models apart on this game alone.
    """

    game: NormalForm
    merit: float
    first: Sequence[Floats]
    second: Sequence[Floats]
    subjects: int | None


@dataclass(frozen=True, kw_only=True)
class Design(Result):
    """Games for an experiment, best first.

    Attributes:
        names: The model under test, and its rival or the model that stands in for people.
        qualified: How many of the screened games met the aim at all.
        subjects: How many in each role, playing all the games, tell the two models apart.
    """

    names: Sequence[str]
    parameters: Sequence[Mapping[str, float]]
    aim: Literal["failure", "disagreement"]
    found: Sequence[DesignedGame]
    screened: int
    qualified: int
    subjects: int | None

    @property
    def games(self) -> list[NormalForm]:
        return [each.game for each in self.found]

    def write(self, folder: File, *, overwrite: bool = False) -> None:
        """Fill a new or empty folder with each table, ``games.csv`` and a blank ``choices.csv``."""
        path = EXPERIMENT.check(folder, overwrite=overwrite)
        try:
            path.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make {path}: {error.strerror}.") from None
        lines = ["game_id,role,action,count\n"]
        for each in self.found:
            game = each.game
            save(NormalForm(game.numerators), path / f"{game.title}.csv", overwrite=overwrite)
            for role in range(len(each.first)):
                lines += [f"{game.title},{ROLES[role]},{label},0\n" for label in game.actions[role]]
        _TABLE.write(path / "games.csv", games_text(self.games), overwrite=overwrite)
        _TABLE.write(path / "choices.csv", "".join(lines), overwrite=overwrite)


class _Folder(Output):
    """A folder in use may hold recorded choices, so only a new or empty one is filled unasked."""

    def check(self, file: File, *, overwrite: bool = False) -> Path:
        path = expanded(file)
        if path.is_file():
            raise InputError(f"{path} is a file. Name a new or empty folder.")
        if any(path.glob("[!.]*")) and not (overwrite or overwriting()):
            raise InputError(
                f"{path} is already in use. Name a new or empty folder, or add --overwrite to "
                "replace the files of the same names in it."
            )
        if not path.resolve().parent.is_dir():
            raise InputError(f"Cannot make {path}: there is no folder {path.parent}.")
        return path


EXPERIMENT, _TABLE = _Folder("an experiment"), Output("a table")


ERROR_RATE = 0.05
_SUBJECTS_SIMULATED = 300
_NORMAL_QUANTILE = 1.645


def subjects_needed(
    first: list[Floats], second: list[Floats], seed: int, correlation: float = SUBJECT_CORRELATION
) -> int | None:
    """How many make the likelier model the wrong one at most `ERROR_RATE` of the time.

    One subject's choices in many games are not so many independent ones, and however plainly two
    models differ, a few people can be unlike the rest. So subjects are the units, and the answer is
    never below the fewest with which a sign test can be significant. It is None if the models are
    too alike for any number that could be recruited.
    """
    leads = [log_chances(a) - log_chances(b) for a, b in zip(first, second, strict=True)]
    random, needed = stream(seed, "power"), FEWEST_PAIRED
    for sign, truth in (1, first), (-1, second):
        decisions = list(map(Decision, truth, leads))
        choices = Laboratory(1, 0, correlation).sessions(decisions, random)
        evidence = sign * choices @ np.concatenate(leads)
        if evidence.mean() * math.sqrt(MAX_SUBJECTS) <= _NORMAL_QUANTILE * evidence.std() + 1e-6:
            return None
        enough = math.ceil((_NORMAL_QUANTILE * evidence.std() / evidence.mean()) ** 2)
        if enough <= _SUBJECTS_SIMULATED:  # Too few for the normal approximation.
            totals = random.choice(evidence, (2 * enough + FEWEST_PAIRED, SIMULATED)).cumsum(axis=0)
            failing = np.flatnonzero((totals <= 1e-9).mean(axis=1) > ERROR_RATE)
            enough = int(failing.max(initial=-1)) + 2
        needed = max(needed, enough)
    return needed


@verb(
    "experiments",
    writes={"out": EXPERIMENT},
    measures=("needed.*.sessions", "power.*.power", "games.*.merit", "games.*.subjects"),
)
def design(
    model: args.Name = "level-1",
    against: args.Name = None,
    *,
    game: args.Games = None,
    shares: args.Numbers = None,
    sessions: args.Numbers = None,
    subjects: args.Numbers = None,
    rounds: int | None = None,
    within: bool = False,
    role: args.Player = None,
    action: args.Name = None,
    session_correlation: args.Probability | None = None,
    subject_correlation: args.Probability | None = None,
    people: args.Name = "default",
    games: int = 10,
    candidates: int = 100_000,
    shape: Any = "3x3",
    payoffs: Any = "10..90",
    asymmetric: bool = False,
    out: args.Folder | None = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Any:
    """Find how many sessions an experiment needs, or find games that test a model of play.

    To compare two treatments, give two games or two shares. To tell two models apart, give both
    models and the games. With no game and no shares, it searches random games for good tests.

    Args:
        model: The model to test: a name, or a file from `ludens fit --save`. Parameters that you
            leave out are fitted to the predictions of `--people`.
        against: The rival model. Without one, the search keeps games in which under half of the
            people are predicted to take the first model's likeliest action.
        game: A game of the experiment. Repeat it for several, or give a file of games as for `fit`.
        shares: The shares who take some action in two treatments, such as `0.5,0.3`.
        sessions: The numbers of sessions to try, of each treatment; by default from 2 to 32.
        subjects: The numbers of subjects in a session to try; by default 12. They are divided
            evenly among the roles.
        rounds: How often each subject plays each game; by default once.
        within: Every subject plays both treatments.
        role: The player whose choices are compared; by default the first.
        action: The action whose share is compared. By default the mean of a number that is chosen,
            or else the first action.
        session_correlation: The correlation between the choices of two subjects in a session, as a
            pilot's intraclass correlation gives it; by default 0.05.
        subject_correlation: The correlation between two choices of one subject; by default 0.5,
            or the session's if that is greater.
        people: The fitted model that predicts how people play.
        games: How many games to keep. No two are copies of one another.
        candidates: How many random games to screen.
        shape: The numbers of rows and columns.
        payoffs: The whole numbers from which payoffs are drawn.
        asymmetric: Draw both players' payoffs even in a square game.
        out: A new or empty folder for the tables, and for the files that `ludens fit` reads.

    Returns:
        For an experiment, the sessions `needed` for 80% power and the simulated `trials`. For a
        search, the `games`, best first.

    Example:
        $ ludens design --shares 0.5,0.3 --subjects 16
        $ ludens design level-1 --games 2 --candidates 200

        >>> design(shares=[0.5, 0.3], subjects=16, seed=1).needed
        {16: 11}

    References:
        Fudenberg and Liang (2019), for the search; Vuong (1989), for the test between models.
    """
    seed = settled_seed(seed)
    sizes = {"sessions": sessions, "subjects": subjects, "rounds": rounds}
    sizes |= {
        "session_correlation": session_correlation,
        "subject_correlation": subject_correlation,
    }
    outcome = {"within": within or None, "role": role, "action": action}
    if game is not None or shares is not None:
        refuse_options(
            "does not apply to the power of an experiment", out=out, asymmetric=asymmetric or None
        )
        plan = _plan(seed, **sizes)
        with limited(time_limit, workers):
            try:
                return _power([model, against], game, shares, people, plan, **outcome)
            except Stopped as stop:
                aim: Any = "treatments" if against is None else "models"
                return Power(aim=aim, laboratory=plan.laboratory, seed=seed, stopped=str(stop))
    refuse_options("needs --game or --shares", **sizes, **outcome)
    family = _family(shape, payoffs, asymmetric)
    result = _screening(
        [model, against], people, family, games, candidates, seed, time_limit, workers
    )
    if out is not None and result.found:
        result.write(out)
    return replace(result, settings={**result.settings, "out": out if result.found else None})


def _plan(
    seed: int,
    sessions: Any,
    subjects: Any,
    rounds: Any,
    session_correlation: Any,
    subject_correlation: Any,
) -> Plan:
    def numbers(what: str, given: Any, usual: Sequence[int], least: int, most: int) -> list[int]:
        listed = usual if given is None else one_or_several(given) or usual
        whole = (int(n) if isinstance(n, float) and n.is_integer() else n for n in listed)
        return sorted({whole_number(f"A number of {what}", n, least, most) for n in whole})

    shared = SESSION_CORRELATION if session_correlation is None else session_correlation
    shared = probability("The correlation within a session", shared)
    personal = (
        max(SUBJECT_CORRELATION, shared) if subject_correlation is None else subject_correlation
    )
    if probability("The correlation within a subject", personal) < shared:
        raise InputError(
            "One subject's choices are in one session, so their correlation is at least "
            f"{shared:g}. Lower --session-correlation too."
        )
    rounds = whole_number("The number of rounds", 1 if rounds is None else rounds, 1)
    return Plan(
        numbers("sessions", sessions, USUAL_SESSIONS, 2, MAX_SESSIONS),
        numbers("subjects", subjects, [_USUAL_SUBJECTS], 1, MAX_SESSION_CHOICES),
        Laboratory(rounds, shared, float(personal)),
        seed,
    )


def _power(
    models: Sequence[Any], game: Any, shares: Any, people: Any, plan: Plan, **outcome: Any
) -> Power:
    is_paired = bool(outcome.pop("within"))
    if models[1] is None and models[0] != "level-1":
        raise InputError(
            "One model has nothing to be compared with. Name a second model, or give this one as "
            "--people to predict the play in two treatments."
        )
    if shares is not None:
        refuse_options("does not apply to --shares", game=game, against=models[1], **outcome)
        if len(shares := one_or_several(shares)) != 2:
            raise InputError("Give the share in each of two treatments, as in --shares 0.5,0.3.")
        return of_shares([probability("A share", own) for own in shares], plan, is_paired=is_paired)
    games = positions_in(one_or_several(game))
    if models[1] is not None:
        refuse_options("does not apply to telling two models apart", **outcome)
        return of_models(models, games, people, plan)
    role, action = ("" if own is None else str(own) for own in outcome.values())
    return of_games(games, people, role, action, plan, is_paired=is_paired)


def _screening(
    sources: Sequence[Any],
    people: Any,
    family: Family,
    games: int,
    candidates: int,
    seed: int,
    time_limit: float | None,
    workers: int | None,
) -> Design:
    model, against = sources
    games = whole_number("The number of games", games, 1, MAX_DESIGNED_GAMES)
    candidates = whole_number("The number of candidates", candidates, 1, MAX_SCREENED_GAMES)
    judge = entrant(people)
    check_stands_for_people(*judge)
    entrants = [entrant(model), judge if against is None else entrant(against)]
    models: list[Model] = []
    shortlist, stopped = _Shortlist(games, FAILURE if against is None else 1e-9), None

    def merit(batch: Batch) -> Floats:
        first, second = (each.respond(batch) for each in models)
        if against is None:
            return (second * ~greatest(first)).sum(axis=1)
        return np.abs(first - second).sum(axis=1) / 2

    with limited(time_limit, workers):
        try:
            models = [calibrated(each, judge[1], family, seed) for _, each in entrants]
            for batch, merits in _screened(family, merit, candidates, seed):
                shortlist.screen(batch, merits)
        except Stopped as stop:
            stopped = str(stop)
    kept = shortlist.games()
    positions = [(game, role) for _, game in kept for role in family.roles]
    first, second = [each.predict_proba(positions) for each in models] or [[], []]
    step = len(family.roles)
    found = [
        DesignedGame(game, score, ours, theirs, subjects_needed(ours, theirs, seed))
        for at, (score, game) in enumerate(kept)
        for ours, theirs in [(first[at * step :][:step], second[at * step :][:step])]
    ]
    return Design(
        names=[name for name, _ in entrants],
        parameters=[each.parameters if isinstance(each, Parametric) else {} for each in models],
        aim="failure" if against is None else "disagreement",
        found=found,
        screened=shortlist.screened,
        qualified=shortlist.qualified,
        subjects=subjects_needed(first, second, seed) if found else None,
        settings={
            "people": judge[0],
            "games": games,
            "candidates": candidates,
            "shape": family.shape,
            "payoffs": [family.low, family.high],
            "symmetric": family.symmetric,
        },
        seed=seed,
        stopped=stopped,
    )


def _screened(
    family: Family, merit: Callable[[Batch], Floats], candidates: int, seed: int
) -> Iterator[tuple[Batch, Floats]]:
    """The candidates with their merits, in an order that the workers do not affect."""
    chunks, budget = family.chunks(candidates), current_budget()

    def work(start: int) -> tuple[Batch, Floats]:
        batch = family.draw(stream(seed, "candidates", start), min(chunks.step, candidates - start))
        merits = [merit(batch.swapped if role else batch) for role in family.roles]
        return batch, np.mean(merits, axis=0).round(12)

    for start, outcome in zip(chunks, in_order(work, chunks), strict=True):
        budget.report(f"Screened {start:,} games")
        yield outcome


class _Shortlist:
    """The best games so far whose merit is over `bar`, without copies."""

    def __init__(self, size: int, bar: float) -> None:
        self._size, self._bar = size, bar
        self._kept: dict[Hashable, tuple[float, Floats]] = {}
        self.screened = self.qualified = 0

    def screen(self, batch: Batch, merits: Floats) -> None:
        kept = self._kept
        for at in np.argsort(-merits, kind="stable"):
            worst = min(reversed(kept), key=lambda key: kept[key][0], default=None)
            if merits[at] <= (kept[worst][0] if len(kept) == self._size else self._bar):
                break
            current_budget().check()
            payoffs = np.array([batch.mine[at], batch.theirs[at].T])
            key = copy_key(batch.own[at], batch.other[at].T)
            kept.setdefault(key, (float(merits[at]), payoffs))
            if len(kept) > self._size:
                del kept[worst]
        self.screened += len(merits)
        self.qualified += int((merits > self._bar).sum())

    def games(self) -> list[tuple[float, NormalForm]]:
        ranked = sorted(self._kept.values(), key=lambda entry: -entry[0])
        return [
            (merit, NormalForm(payoffs.astype(int), title=f"game-{number}"))
            for number, (merit, payoffs) in enumerate(ranked, 1)
        ]


def _family(shape: str, payoffs: str, asymmetric: bool) -> Family:
    if not (sizes := re.fullmatch(r"\s*(\d{1,9})\s*[x×X]\s*(\d{1,9})\s*", str(shape))):
        raise InputError(f"Write the shape as in 3x3, not as {quoted(shape)}.")
    rows, columns = (
        whole_number("A number of actions", int(size), 2, MAX_DESIGNED_ACTIONS)
        for size in sizes.groups()
    )
    if not (ends := re.fullmatch(r"\s*(-?\d{1,18})\s*\.\.\s*(-?\d{1,18})\s*", str(payoffs))):
        raise InputError(f"Write the range of payoffs as in 10..90, not as {quoted(payoffs)}.")
    most = MAX_DESIGNED_PAYOFF
    low = whole_number("The least payoff", int(ends[1]), -most, most - 1)
    high = whole_number("The greatest payoff", int(ends[2]), low + 1, most)
    return Family((rows, columns), low, high, rows == columns and not asymmetric)
