"""A population of player types, one for each person in all games (Stahl and Wilson 1995)."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, eye_array
from scipy.special import logsumexp, softmax
from sklearn.utils.validation import check_is_fitted

from ludens.games.numbers import Floats
from ludens.people.first_play.batches import Batch, by_position
from ludens.people.first_play.data import Experiment, Position
from ludens.people.first_play.estimator import Model, as_tables, log_chances, ratio, samples
from ludens.people.first_play.structural import LevelK, ParetoNash, Uniform, UniformNash
from ludens.runtime.budget import current_budget
from ludens.runtime.options import probability, real_number
from ludens.runtime.streams import stream

TYPES: Mapping[str, Model] = {
    "uniform": Uniform(),
    **{f"level-{k}": LevelK(k=k, tremble=0) for k in (1, 2, 3)},
    "uniform-nash": UniformNash(tremble=0),
    "pareto-nash": ParetoNash(tremble=0),
}
_LEAST_TREMBLE = 1e-6


class TypeMixture(Model):
    """Shares of `TYPES`, who all have one tremble.

    Attributes:
        shares_: The share of each type, in the order of `TYPES`.
        tremble_: The chance that a person chooses uniformly instead of by type.
    """

    def fit(
        self,
        X: Sequence[Position],
        y: Sequence[Floats],
        subjects: Sequence[Hashable] | None = None,
    ) -> Self:
        """`subjects` says whose counts each entry holds. Without it, all choices are strangers'."""
        data = samples(X, y)
        rules = np.concatenate([_rules(part.batch)[part.counts > 0] for part in data])
        counts = np.concatenate([part.counts[part.counts > 0] for part in data])
        places = np.concatenate([np.take(part.places, part.counts.nonzero()[0]) for part in data])
        if subjects is None:
            return self.fit_people(rules, eye_array(len(counts), format="csr"), counts)
        numbers: dict[Hashable, int] = {}
        people = np.array([numbers.setdefault(subject, len(numbers)) for subject in subjects])
        owners = csr_array((counts, (people[places], np.arange(len(counts)))))
        return self.fit_people(rules, owners, np.ones(len(numbers)))

    def fit_people(self, rules: Floats, owners: csr_array, weights: Floats) -> Self:
        """Fit to ``rules[move, type]``, ``owners[person, move]`` and a weight for each person."""
        weights = weights / weights.sum()

        def loss(point: Floats) -> tuple[float, Floats]:
            # Charging the shares' total makes it 1 at the optimum, with no constraint but bounds.
            current_budget().check()
            shares, chances = point[:-1], trembling(rules, point[-1])
            logs = owners @ np.log(chances)
            top = logs.max(axis=1)
            scaled = np.exp(logs - top[:, None])
            totals = scaled @ shares
            pulls = scaled * (weights / totals)[:, None]
            slope = (pulls * shares * (owners @ ((rules[:, :1] - rules) / chances))).sum()
            value = shares.sum() - weights @ (np.log(totals) + top)
            return value, np.append(1 - pulls.sum(axis=0), -slope)

        fits = [
            minimize(
                loss,
                [*[1 / len(TYPES)] * len(TYPES), tremble],
                jac=True,
                method="L-BFGS-B",
                bounds=[*[(1e-9, 2)] * len(TYPES), (_LEAST_TREMBLE, 1)],
                options={"ftol": 1e-13, "gtol": 1e-7},
            )
            for tremble in (0.1, 0.5)
        ]
        point = min(fits, key=lambda found: found.fun).x
        self.shares_, self.tremble_ = point[:-1] / point[:-1].sum(), float(point[-1])
        return self

    def respond(self, batch: Batch) -> Floats:
        check_is_fitted(self)
        return trembling(_rules(batch), self.tremble_) @ self.shares_

    def beliefs(self, log_likelihoods: Floats) -> Floats:
        """The chance of each type, along the last axis, after moves with these log likelihoods."""
        return softmax(log_chances(self.shares_) + log_likelihoods, axis=-1)

    def predict_person(
        self, X: Sequence[Position], *, seen: Sequence[Position], moves: Sequence[int]
    ) -> list[Floats]:
        """The chances in `X` for somebody who took these actions, from 0, in the games `seen`."""
        check_is_fitted(self)
        logs = np.zeros(len(TYPES))
        for rules, move in zip(type_rules(seen), moves, strict=True):
            logs += np.log(trembling(rules[move], self.tremble_))
        return [trembling(rules, self.tremble_) @ self.beliefs(logs) for rules in type_rules(X)]

    def to_data(self) -> dict[str, Any]:
        shares = dict(zip(TYPES, self.shares_.tolist(), strict=True))
        return {"shares": shares, "tremble": self.tremble_}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        model = cls()
        model.shares_ = np.array([probability("A share", data["shares"][name]) for name in TYPES])
        real_number("The total of the shares", model.shares_.sum(), 1 - 1e-9, 1 + 1e-9)
        model.tremble_ = real_number("The tremble", data["tremble"], _LEAST_TREMBLE, 1)
        return model


def trembling(rules: Floats, tremble: float) -> Floats:
    """Chances by type along the last axis, whose first entry is the uniform type's."""
    return (1 - tremble) * rules + tremble * rules[..., :1]


def type_rules(X: Sequence[Position]) -> list[Floats]:
    """For each game and role, what each type intends, as ``[action, type]``."""
    return by_position(as_tables(X), _rules)


def free_parameters(X: Sequence[Position]) -> int:
    """How many strangers' choices determine. They cannot tell a tremble from the uniform type."""
    rules = np.concatenate(type_rules(X))
    return int(np.linalg.matrix_rank(rules - rules[:, :1], tol=1e-9))


def _rules(batch: Batch) -> Floats:
    return np.stack([model.respond(batch) for model in TYPES.values()], axis=2)


_DRAWS = 1_000
_WARM_UP = 100


@dataclass(frozen=True)
class Persons:
    """Types that act alike in all the games are counted as one, named ``first = second``.

    Attributes:
        intervals: 95% intervals of the shares, from their posterior at the fitted tremble.
        errors: The standard deviations of that posterior.
        subjects: Each subject's chance of being of each type.
        log_likelihood: Of all the moves, in sample.
        log_loss: Of a move, given that person's moves in other games, with its standard error.
        stranger_log_loss: The same without those moves. Both fit the mixture to other subjects.
    """

    model: TypeMixture
    shares: Mapping[str, float]
    intervals: Mapping[str, Sequence[float]]
    subjects: Mapping[str, Mapping[str, float]]
    log_loss: tuple[float, float]
    stranger_log_loss: tuple[float, float]
    errors: Mapping[str, float]
    log_likelihood: float


def study_persons(experiment: Experiment, folds: int, seed: int) -> Persons | None:
    """None unless at least two subjects are known, and some played more than one game."""
    moves, tables = experiment.decisions, type_rules(experiment.X)
    if not moves:
        return None
    place_of = {(each.game_id, each.role): place for place, each in enumerate(experiment)}
    places = [place_of[move.game_id, move.role] for move in moves]
    names, people = np.unique([move.subject for move in moves], return_inverse=True)
    # A sitting is one person in one game and its copies, all of which are hidden together.
    keys = people * len(experiment) + experiment.groups[places]
    sittings = np.unique(keys, return_inverse=True)[1]
    if len(names) < 2 or sittings.max() < len(names):
        return None
    rules = np.array(
        [tables[place][move.action] for place, move in zip(places, moves, strict=True)]
    )
    counts = np.array([move.count for move in moves], dtype=float)
    owners, seats = (csr_array((counts, (by, np.arange(len(by))))) for by in (people, sittings))

    fold_of = stream(seed, "subjects").permutation(len(names)) % folds
    known, unknown = np.empty((2, len(moves)))
    for fold in np.unique(fold_of):
        model = TypeMixture().fit_people(rules, owners, 1.0 * (fold_of != fold))
        chances, held = trembling(rules, model.tremble_), fold_of[people] == fold
        elsewhere = (owners @ np.log(chances))[people] - (seats @ np.log(chances))[sittings]
        known[held] = (model.beliefs(elsewhere[held]) * chances[held]).sum(axis=1)
        unknown[held] = chances[held] @ model.shares_

    model = TypeMixture().fit_people(rules, owners, np.ones(len(names)))
    logs = owners @ np.log(trembling(rules, model.tremble_))
    labels, merging = _distinct_types(np.concatenate(tables))
    shares = model.shares_ @ merging
    draws = _posterior_shares(logs[:, merging.argmax(axis=0)], shares, seed)
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)

    def named(values: Floats) -> dict[str, Any]:
        return dict(zip(labels, values.tolist(), strict=True))

    return Persons(
        model,
        named(shares),
        named(np.column_stack([np.minimum(low, shares), np.maximum(high, shares)])),
        dict(zip(names.tolist(), map(named, model.beliefs(logs) @ merging), strict=True)),
        ratio(-counts * np.log(known), counts, people),
        ratio(-counts * np.log(unknown), counts, people),
        named(draws.std(axis=0)),
        float(logsumexp(logs + log_chances(model.shares_), axis=1).sum()),
    )


def _distinct_types(rules: Floats) -> tuple[list[str], Floats]:
    """The names of the types that these games tell apart, and ``[type, name]`` to add them up."""
    alike: dict[bytes, list[str]] = {}
    for name, column in zip(TYPES, rules.T, strict=True):
        alike.setdefault(column.tobytes(), []).append(name)
    merging = np.array([[name in names for names in alike.values()] for name in TYPES], dtype=float)
    return [" = ".join(names) for names in alike.values()], merging


def _posterior_shares(logs: Floats, shares: Floats, seed: int) -> Floats:
    """Gibbs draws under a Dirichlet(1/2) prior, given ``logs[subject, type]``.

    Resampling subjects instead would give a share estimated at zero an interval of no width.
    """
    patterns, sizes = np.unique(logs, axis=0, return_counts=True)
    random, draws = stream(seed, "shares"), [shares]
    for _ in range(_WARM_UP + _DRAWS):
        current_budget().check()
        members = random.multinomial(sizes, softmax(patterns + log_chances(draws[-1]), axis=1))
        draws.append(random.dirichlet(members.sum(axis=0) + 0.5))
    return np.array(draws[-_DRAWS:])
