"""`fit`: models of first play estimated, and scored on games that they have not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import clone

from ludens.games.numbers import Floats, Integers
from ludens.people.first_play.bagged_trees import BaggedTrees, DecisionTree, readable_tree
from ludens.people.first_play.data import Experiment, Observation, read_experiment
from ludens.people.first_play.estimator import Model, floor_losses, hits, log_chances, losses, ratio
from ludens.people.first_play.model_files import MODEL, is_saved, named_model, save_model
from ludens.people.first_play.parametric import Parametric
from ludens.people.first_play.type_mixture import Persons, TypeMixture, study_persons
from ludens.results import Result
from ludens.results.values import listed
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import Run
from ludens.runtime.names import choose
from ludens.runtime.options import one_or_several, whole_number
from ludens.runtime.streams import settled_seed, stream
from ludens.verbs import args, verb

Estimate = tuple[float, float]


@dataclass(frozen=True)
class ModelFit:
    """A model fitted to all the games, and its held-out scores, each with its standard error.

    Attributes:
        held_out: False for a saved model, which is scored as it is and may have seen these games.
        hits: For each observation, the chance that the predicted action is the most frequent.
        completeness: The share of the gap in log loss from guessing to the noise floor it closes.
        accuracy_completeness: The same for accuracy, from guessing to always being right.
        log_likelihood: The total over all the choices, in sample.
    """

    model: Model
    held_out: bool
    hits: Floats
    accuracy: Estimate
    log_loss: Estimate
    completeness: Estimate
    accuracy_completeness: Estimate
    log_likelihood: float
    intervals: Mapping[str, Sequence[float]]

    @property
    def parameters(self) -> dict[str, float]:
        return self.model.parameters if isinstance(self.model, Parametric) else {}


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """Models of first play on one experiment.

    Attributes:
        unfinished: The models that a time limit or an interruption left out.
        small_tree: One that is small enough to read, if bagged trees were among the models.
        persons: The mixture of types, if subjects are known and played several games.
        saved: The name of the model that was written to a file.
    """

    experiment: Experiment
    fits: Mapping[str, ModelFit]
    unfinished: Sequence[str]
    noise_floor: float
    distinct_games: int
    compared: Sequence[str]
    small_tree: DecisionTree | None
    persons: Persons | None
    saved: str | None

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


def ranked(fits: Mapping[str, ModelFit]) -> list[str]:
    """By log loss, except that models which may have seen the games come last."""
    return sorted(fits, key=lambda name: (not fits[name].held_out, fits[name].log_loss[0]))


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
_NO_FOLD = -1


@verb(
    "people",
    flags={"models": "--model"},
    writes={"save": MODEL},
    measures=("models.*.log_loss", "models.*.accuracy"),
)
def fit(
    games: args.File,
    choices: args.File,
    *,
    models: args.Names = None,
    folds: int = 10,
    split: str = "grouped",
    select: Any = None,
    index: args.File | None = None,
    compare: args.TwoNames | None = None,
    save: args.File | None = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> Comparison:
    """Fit models of first play to an experiment, and compare them on held-out games.

    Args:
        games: A file with the columns game_id, row, col, row_payoff and col_payoff.
        choices: A file with the columns game_id, role and action, and optionally count and subject.
        models: A name such as `level-1-alpha`, which is fitted, or a saved file, which is only
            scored. By default twelve standard models are fitted. In Python, also an estimator.
        folds: The number of folds of cross-validation. With fewer games, each is a fold.
        split: With `grouped`, copies of a game share a fold; with `random` they need not.
        select: Keep only the games that meet a condition such as `study=A,B`.
        index: A file with game_id and the condition's column, if the games' file lacks that.
        compare: List the games that only one of these two models gets right.
        save: Write the model of least held-out log loss, fitted to all the games, as JSON.

    Example:
        $ ludens fit games.csv choices.csv --model level-1 --model level-2
    """
    seed, folds = settled_seed(seed), whole_number("The number of folds", folds, 2)
    split = choose("split", split, ("grouped", "random"))
    if compare is not None and not (isinstance(compare, list | tuple) and len(compare) == 2):
        raise InputError("Give two models to compare.")
    sources = [] if models is None else one_or_several(models)
    sources = [*sources, *(compare or ())] or [*USUAL_MODELS]
    named = [named_model(source) for source in sources]
    entrants = {n: (m, is_saved(source)) for (n, m), source in zip(named, sources, strict=True)}
    fits: dict[str, ModelFit] = {}
    tree, persons, stopped = None, None, None
    experiment = read_experiment(games, choices, select=select, index=index)
    groups, fold_of = experiment.groups, assigned_folds(experiment, folds, split, seed)
    if not fold_of.any() and not all(saved for _, saved in entrants.values()):
        raise InputError("Cross-validation needs choices in at least two different games.")
    with limited(time_limit, workers) as budget:
        try:
            for number, (name, (model, saved)) in enumerate(entrants.items(), 1):
                budget.report(f"Fitting model {number} of {len(entrants)}")
                fits[name] = _assessed(model, experiment, groups, None if saved else fold_of)
            if any(isinstance(model, BaggedTrees) for model, _ in entrants.values()):
                tree = readable_tree(experiment.X, experiment.y)
            persons = study_persons(experiment, folds, seed)
        except Stopped as stop:
            stopped = str(stop)
    saved_name = None
    if save is not None and not stopped:
        saved_name = ranked(fits)[0]
        model = fits[saved_name].model
        by_subject = isinstance(model, TypeMixture) and not entrants[saved_name][1]
        save_model(persons.model if persons and by_subject else model, save)
    return Comparison(
        experiment=experiment,
        fits=fits,
        unfinished=[name for name in entrants if name not in fits],
        noise_floor=float(floor_losses(experiment.y).sum() / sum(map(np.sum, experiment.y))),
        distinct_games=int(groups.max()) + 1,
        compared=[name for name, _ in named[-2:]] if compare else [],
        small_tree=tree,
        persons=persons,
        saved=saved_name,
        settings={"folds": int(fold_of.max()) + 1, "split": split, "select": select, "save": save},
        seed=seed,
        stopped=stopped,
    )


def assigned_folds(experiment: Experiment, folds: int, split: str, seed: int) -> Integers:
    """Each observation's fold. The two roles of a game are never parted."""
    ids = [each.game_id for each in experiment]
    units = experiment.groups if split == "grouped" else np.unique(ids, return_inverse=True)[1]
    count = int(units.max()) + 1
    return stream(seed, "folds").permutation(count)[units] % min(folds, count)


def cross_validated(
    model: Model, experiment: Experiment, fold_of: Integers
) -> tuple[Model, list[Floats]]:
    """A copy fitted to everything, and each observation's chances from one that did not see it."""

    def work(fold: int) -> tuple[Model, dict[int, Floats]]:
        held = np.flatnonzero(fold_of == fold).tolist()
        rest = Experiment(experiment[place] for place in np.flatnonzero(fold_of != fold))
        fitted = clone(model).fit(rest.X, rest.y)
        chances = fitted.predict_proba(Experiment(experiment[place] for place in held).X)
        return fitted, dict(zip(held, chances, strict=True))

    found: dict[int, Floats] = {}
    run = Run(work, [_NO_FOLD, *np.unique(fold_of).tolist()])
    for fold, (fitted, chances) in run:
        found |= chances
        if fold == _NO_FOLD:
            whole = fitted
    if run.stopped:
        raise Stopped(run.stopped)
    return whole, [found[place] for place in range(len(experiment))]


def _assessed(
    model: Model, experiment: Experiment, groups: Integers, fold_of: Integers | None
) -> ModelFit:
    """The scores of a model, which is taken as it is if there are no folds."""
    X, y, intervals = experiment.X, experiment.y, {}
    if fold_of is None:
        predictions = model.predict_proba(X)
    else:
        model, predictions = cross_validated(model, experiment, fold_of)
        intervals = model.intervals(X, y) if isinstance(model, Parametric) else {}
    sizes, widths = np.array([(counts.sum(), len(counts)) for counts in y]).T
    right, lost, guessed = hits(predictions, y), losses(predictions, y), sizes * np.log(widths)
    lucky = hits([np.ones(len(counts)) for counts in y], y)
    found = ModelFit(
        model=model,
        held_out=fold_of is not None,
        hits=right,
        accuracy=ratio(right, np.ones(len(y)), groups),
        log_loss=ratio(lost, sizes, groups),
        completeness=ratio(guessed - lost, guessed - floor_losses(y), groups),
        accuracy_completeness=ratio(right - lucky, 1 - lucky, groups),
        log_likelihood=-float(losses(model.predict_proba(X), y).sum()),
        intervals=intervals,
    )
    return _allowing_for_subjects(found, experiment, predictions)


def _allowing_for_subjects(
    found: ModelFit, experiment: Experiment, predictions: Sequence[Floats]
) -> ModelFit:
    """Games that the same people played are not independent, so take the wider of two errors."""
    names, people = np.unique([move.subject for move in experiment.decisions], return_inverse=True)
    if not 1 < len(names) < len(people):
        return found
    place_of = {(each.game_id, each.role): place for place, each in enumerate(experiment)}
    moves = [(place_of[move.game_id, move.role], move.action) for move in experiment.decisions]
    counts = np.array([move.count for move in experiment.decisions], float)
    lost = -counts * log_chances(np.array([predictions[place][action] for place, action in moves]))
    error = float(np.fmax(found.log_loss[1], ratio(lost, counts, people)[1]))
    intervals = dict(found.intervals)
    if intervals and isinstance(found.model, Parametric):
        # Each action of each game becomes an observation, which its choosers share.
        taken, kinds = np.unique(moves, axis=0, return_inverse=True)
        totals, X, y = np.bincount(kinds, counts), experiment.X, experiment.y
        own = found.model.intervals(
            [X[place] for place, _ in taken],
            [y[place] * (np.arange(len(y[place])) == action) for place, action in taken],
            csr_array((counts / totals[kinds], (people, kinds))),
        )
        intervals = {
            name: [min(low, own[name][0]), max(high, own[name][1])]
            for name, (low, high) in intervals.items()
        }
    return replace(found, log_loss=(found.log_loss[0], error), intervals=intervals)
