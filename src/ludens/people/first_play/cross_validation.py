"""`fit`: models of first play estimated, and scored on games that they have not seen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, Unpack

import numpy as np

from ludens.formats.choices import Choice
from ludens.formats.experiments import is_games_file
from ludens.formats.records import heading
from ludens.games.numbers import Floats, Integers
from ludens.people.first_play.bagged_trees import BaggedTrees, DecisionTree, readable_tree
from ludens.people.first_play.clusters import Clusters, clusterings
from ludens.people.first_play.data import Experiment, Observation, read_experiment, table_of
from ludens.people.first_play.estimator import Model, floor_losses
from ludens.people.first_play.model_files import MODEL, is_saved, named_model, save_model
from ludens.people.first_play.parametric import Parametric
from ludens.people.first_play.scores import ModelFit, PairedTest, assessed, paired_test, ranked
from ludens.people.first_play.type_mixture import Persons, TypeMixture, study_persons
from ludens.people.first_play.yardsticks import SHIPPED, Shipped, Yardsticks, yardsticks
from ludens.people.tabulated import TABLE, Tabulated
from ludens.results.values import listed
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_COUNT
from ludens.runtime.limits.fitting import MAX_TREATMENTS
from ludens.runtime.names import choose, plain_name
from ludens.runtime.options import one_or_several, whole_number
from ludens.runtime.streams import settled_seed, stream
from ludens.verbs import args, verb


@dataclass(frozen=True, kw_only=True)
class Comparison(Tabulated):
    """Models of first play on one experiment.

    In the JSON, `fits` is ``models``, `persons` is ``types`` and `beside` is ``shares``.

    Attributes:
        fits: For each model by name, a `ModelFit` with its parameters, intervals and scores.
        noise_floor: The estimated log loss of a perfect model: the entropy of each game's choices,
            with the Miller–Madow correction.
        unfinished: The models that a time limit or an interruption left out.
        left_out: The usual models that these data do not suit, each with the reason.
        clusterings: The ways of dividing the choices of which the widest error is given.
        tests: One for each pair of models, with the better ranked first.
        small_tree: One that is small enough to read, if bagged trees were among the models.
        persons: The mixture of types, if subjects are known and played several games.
        beside: Equilibrium and the prediction, if the games are few enough to show.
        groups: The same models in each treatment, fitted and scored in sample.
        saved: The name of the model that was written to a file.
    """

    experiment: Experiment
    fits: Mapping[str, ModelFit]
    unfinished: Sequence[str]
    left_out: Mapping[str, str]
    clusterings: Sequence[Clusters]
    tests: Sequence[PairedTest]
    notes: Sequence[str]
    noise_floor: float
    distinct_games: int
    compared: Sequence[str] = ()
    small_tree: DecisionTree | None = None
    persons: Persons | None = None
    beside: Yardsticks | None = None
    groups: Mapping[str, "Comparison"] = field(default_factory=dict)
    saved: str | None = None

    @property
    def tree(self) -> list[str]:
        """The outline of the `small_tree`."""
        return self._view.outline()

    def only_right(self, first: str, second: str) -> list[Observation]:
        """Where the first model names the most frequent action, held out, and the second misses it.

        A model whose likeliest actions are tied is right only if they all are most frequent.
        """
        for name in first, second:
            if name not in self.fits:
                raise InputError(f"{quoted(name)} is not among {listed([*self.fits])}.")
        ours, theirs = self.fits[first].hits, self.fits[second].hits
        rows = zip(self.experiment, ours, theirs, strict=True)
        return [each for each, our, their in rows if their < 1 - 1e-9 < our]


USUAL_MODELS = (
    "uniform",
    "uniform-nash",
    "pareto-nash",
    "level-1",
    "level-2",
    "level-1-alpha",
    "quantal-level-1",
    "cognitive-hierarchy",
    "quantal-hierarchy",
    "quantal-response",
    "bagged-trees",
    "hybrid",
)
MODELS_FOR_ANY_GAME = (
    "uniform",
    "level-1",
    "level-2",
    "cognitive-hierarchy",
    "quantal-hierarchy",
    "quantal-response",
    "fehr-schmidt",
    SHIPPED,
)


@dataclass(frozen=True)
class _Entrant:
    """A model that the user did not ask for gives way where it does not suit the data."""

    model: Model
    refit: bool
    asked: bool


@verb(
    "experiments",
    flags={"models": "--model", "columns": "--column", "actions": "--action"},
    writes={"save": MODEL, "table": TABLE},
    measures=("models.*.log_loss", "models.*.accuracy"),
)
def fit(
    games: args.Game,
    choices: args.Names,
    *,
    models: args.Names = None,
    by: args.Column = None,
    unit: args.Unit = None,
    select: args.Texts = None,
    columns: args.Columns = None,
    actions: args.Pairs | None = None,
    subjects: int | None = None,
    scale: str | None = None,
    folds: int = 10,
    split: str = "grouped",
    index: args.File | None = None,
    compare: args.TwoNames | None = None,
    save: args.File | None = None,
    table: args.File | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Comparison:
    """Fit models of how people play to the choices made in one game or several, and compare them.

    With several games, each model is scored on games that it was not fitted to.

    Args:
        games: Any game but a stochastic one, or a file of two-player tables. In a game's name,
            `{size}` is replaced by each row's value in the column `size` of the choices.
        choices: A CSV, TSV or Excel file with the column action, a classroom's log, or an export of
            oTree, z-Tree or an online form. Several files are joined. In Python, also a data frame.
        models: A name such as `quantal-response`, which is fitted; or `shipped` or a saved file,
            which is only scored. By default several standard models. In Python, also an estimator.
        by: The column that names the treatments. Each is then also fitted separately.
        select: Keep only the games or choices that meet a condition such as `round=1`.
        actions: What the choices call an action, as in `Volunteer=1`. In Python, a mapping.
        subjects: The number of people in each role, if the file gives only shares.
        scale: With `payoffs`, one `lambda` is fitted to the payoffs as they are. With `range`, one
            `precision` is fitted to each player's payoffs divided by their range in each game. The
            default is `range` for a file of tables, and otherwise `payoffs`.
        folds: The number of folds of cross-validation. With fewer games, each is a fold.
        split: With `grouped`, games that differ only in units or the order of actions or players
            share a fold. With `random` they need not. A game's roles always stay together.
        index: A file with game_id and further columns about the games, for `--select`.
        compare: List the games in which only one of these two models predicts the most frequent
            action. Without `--model`, only these two are fitted.
        save: Write the best of the fitted models as JSON. `predict` can use it in tables for
            two players.
        table: Also write the estimates side by side, for a paper, as .tex or .csv.

    Returns:
        A comparison. Its `fits` has each model's `parameters`, `intervals`, `log_loss` and fitted
        `model`, and its `tests` compare each pair. A time limit starts once the files are read.

    Example:
        $ ludens fit stag-hunt examples/class-choices.csv --model level-1 --model level-2

        >>> found = fit("stag-hunt", "examples/class-choices.csv", models="quantal-response")
        >>> round(found.fits["quantal-response"].parameters["lambda"], 2)
        0.51

    References:
        Wright and Leyton-Brown (2017); Fudenberg and Liang (2019); Vuong (1989).
    """
    seed, folds = settled_seed(seed), whole_number("The number of folds", folds, 2)
    split = choose("split", split, ("grouped", "random"))
    if compare is not None and not (isinstance(compare, list | tuple) and len(compare) == 2):
        raise InputError("Give two models to compare.")
    if not all(own is None or isinstance(own, Mapping) for own in (columns, actions)):
        raise InputError("Give columns and actions as mappings from our names to the file's.")
    asked = [*([] if models is None else one_or_several(models)), *(compare or ())]
    usual = USUAL_MODELS if is_games_file(games) else MODELS_FOR_ANY_GAME
    entrants = dict(_entrant(source, bool(asked)) for source in asked or usual)
    treatments, units = _columns_in(by), _columns_in(unit)
    experiment = read_experiment(
        games,
        choices,
        select=select,
        index=index,
        scale=None if scale is None else choose("scale", scale, ("payoffs", "range")),
        kind=kind,
        columns=columns,
        actions=actions,
        wanted=[*treatments, *units],
        subjects=None if subjects is None else whole_number("--subjects", subjects, 1, MAX_COUNT),
    )
    parts = _treatments(experiment, treatments)
    if save is not None and set(entrants) == {SHIPPED}:
        raise InputError("The shipped model needs no saving. Name another with --model.")
    fold_of = assigned_folds(experiment, folds, split, seed)
    with limited(time_limit, workers):
        result = _compared(entrants, experiment, units, fold_of if fold_of.any() else None)
        try:
            if not result.stopped:
                result = _with_details(result, folds, seed)
            for name, part in {} if result.stopped else parts.items():
                own = _compared({n: entrants[n] for n in result.fits}, part, units, None)
                if own.stopped:
                    raise Stopped(own.stopped)
                result = replace(result, groups={**result.groups, name: own})
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
    settings = {"folds": int(fold_of.max()) + 1, "split": split, "select": select, "save": save}
    result = replace(
        result,
        compared=[_entrant(source, True)[0] for source in compare or ()],
        saved=None if save is None or result.stopped else _save_best(result, save),
        settings=settings | {"by": ", ".join(treatments) or None},
        seed=seed if fold_of.any() else None,
    )
    if table is not None and not result.stopped:
        result.to_table(table)
    return result


def assigned_folds(experiment: Experiment, folds: int, split: str, seed: int) -> Integers:
    """Each observation's fold. The two roles of a game are never parted."""
    ids = [each.game_id for each in experiment]
    units = experiment.groups if split == "grouped" else np.unique(ids, return_inverse=True)[1]
    count = int(units.max()) + 1
    return stream(seed, "folds").permutation(count)[units] % min(folds, count)


def _entrant(source: Any, asked: bool) -> tuple[str, _Entrant]:
    if isinstance(source, str) and plain_name(source) == SHIPPED:
        return SHIPPED, _Entrant(Shipped(), False, asked)
    name, model = named_model(source)
    return name, _Entrant(model, not is_saved(source), asked)


def _columns_in(given: Any) -> list[str]:
    if given is None:
        return []
    from ludens.formats.lab_logs import names_in  # Loads Polars.

    return [heading(name) for name in names_in(given)]


def _treatments(experiment: Experiment, columns: Sequence[str]) -> dict[str, Experiment]:
    """In the order in which the file first has them."""
    rows: dict[str, list[Choice]] = defaultdict(list)
    for row in experiment.rows if columns else ():
        rows[", ".join(row.cells[column] or "blank" for column in columns)].append(row)
    MAX_TREATMENTS.require(len(rows))
    return {name: experiment.of_rows(own) for name, own in rows.items()}


def _compared(
    entrants: Mapping[str, _Entrant],
    experiment: Experiment,
    units: Sequence[str],
    fold_of: Integers | None,
) -> Comparison:
    clusters, notes = clusterings(experiment, units or None)
    fits, left_out, stopped = dict[str, ModelFit](), dict[str, str](), None
    try:
        for number, (name, own) in enumerate(entrants.items(), 1):
            current_budget().report(f"Fitting model {number} of {len(entrants)}")
            current_budget().check()
            try:
                _check_suited(name, own, experiment)
                fits[name] = assessed(own.model, experiment, clusters, fold_of, refit=own.refit)
            except InputError as refusal:
                if own.asked:
                    raise
                left_out[name] = str(refusal)
    except Stopped as stop:
        stopped = str(stop)
    counts: Floats = np.concatenate(experiment.y)
    return Comparison(
        experiment=experiment,
        fits=fits,
        unfinished=[name for name in entrants if name not in fits | left_out],
        left_out=left_out,
        clusterings=clusters,
        tests=[paired_test(pair, fits, counts, clusters) for pair in combinations(ranked(fits), 2)],
        notes=[*experiment.notes, *notes],
        noise_floor=float(floor_losses(experiment.y).sum() / counts.sum()),
        distinct_games=int(experiment.groups.max()) + 1,
        stopped=stopped,
    )


def _check_suited(name: str, entrant: _Entrant, experiment: Experiment) -> None:
    model = entrant.model
    if not model.takes(experiment.X):
        raise InputError(
            f"The model {quoted(name)} is for two-player tables. These are for any game: "
            f"{listed(MODELS_FOR_ANY_GAME)}."
        )
    shares = sum(len(counts) - 1 for counts in experiment.y)
    if not entrant.asked and isinstance(model, Parametric) and len(model.free) > shares:
        raise InputError("The data have fewer independent shares than there are parameters to fit.")


def _with_details(result: Comparison, folds: int, seed: int) -> Comparison:
    experiment, tree, persons = result.experiment, None, None
    if any(isinstance(own.model, BaggedTrees) for own in result.fits.values()):
        tree = readable_tree(experiment.X, experiment.y)
    if result.distinct_games > 1 and all(table_of(game) for game, _ in experiment.X):
        persons = study_persons(experiment, folds, seed)
    shipped = result.fits[SHIPPED].chances if SHIPPED in result.fits else None
    return replace(result, small_tree=tree, persons=persons, beside=yardsticks(experiment, shipped))


def _save_best(result: Comparison, path: args.File) -> str:
    name = next(name for name in ranked(result.fits) if name != SHIPPED)
    best = result.fits[name]
    by_subject = isinstance(best.model, TypeMixture) and best.refitted
    save_model(result.persons.model if result.persons and by_subject else best.model, path)
    return name
