"""Models of first play that learn from strategic features, after Fudenberg and Liang (2019).

That paper's trees name the modal action of a 3×3 game by its position. These score each action by
its own features, so they serve games of any size and ignore the order of actions.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.validation import check_is_fitted

from ludens.games.numbers import Floats, Integers
from ludens.people.first_play.batches import Batch, best, margins
from ludens.people.first_play.data import Position
from ludens.people.first_play.estimator import Model, modal_hits, samples
from ludens.people.first_play.structural import LevelOneAlpha, ParetoNash
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.first_play import MAX_TREES
from ludens.runtime.options import whole_number
from ludens.runtime.streams import stream

LEAF = -1


@dataclass(frozen=True)
class DecisionTree:
    """From node 0, a case goes `left` if its `feature` is at most `threshold`, until a leaf."""

    feature: Integers
    threshold: Floats
    left: Integers
    right: Integers
    value: Floats

    @classmethod
    def grown(
        cls, cases: Floats, targets: Floats, weights: Floats, **limits: int
    ) -> "DecisionTree":
        kept = weights > 0
        grower = DecisionTreeRegressor(random_state=0, **limits)
        # On small data the library's checks take longer than growing the tree.
        with config_context(skip_parameter_validation=True):
            sample = cases[kept].astype(np.float32), targets[kept], weights[kept].astype(float)
            tree = grower.fit(*sample, check_input=False).tree_
        children = tree.children_left, tree.children_right
        return cls(tree.feature.clip(0), tree.threshold, *children, tree.value[:, 0, 0])

    def predict(self, columns: Floats) -> Floats:
        """The values for ``columns[feature, case]``."""
        values, pending = np.empty(columns.shape[1]), [(0, np.arange(columns.shape[1]))]
        while pending:
            node, cases = pending.pop()
            if self.left[node] == LEAF:
                values[cases] = self.value[node]
            elif len(cases):
                low = columns[self.feature[node]].take(cases) <= self.threshold[node]
                pending.append((self.left[node], cases.compress(low)))
                pending.append((self.right[node], cases.compress(~low)))
        return values

    def to_data(self) -> dict[str, Any]:
        return {name: array.tolist() for name, array in vars(self).items()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any], features: int) -> "DecisionTree":
        """Raises ValueError unless the data are a tree over so many features."""
        reals = ("threshold", "value")
        tree = cls(**{key: np.array(data[key], float if key in reals else int) for key in data})
        inner, nodes = tree.left != LEAF, np.arange(len(tree.left))
        children = np.concatenate([tree.left[inner], tree.right[inner]])
        if not (
            len(nodes)
            and all(array.shape == nodes.shape for array in vars(tree).values())
            and np.array_equal(np.sort(children), nodes[1:])
            and np.isin(tree.feature, range(features)).all()
            and np.isfinite([tree.threshold, tree.value]).all()
        ):
            raise ValueError("These arrays are no tree.")
        return tree


def bagged(
    cases: Floats, targets: Floats, owners: Integers, *, trees: int, leaf: int, seed: int
) -> list[DecisionTree]:
    """Trees grown on bootstrap samples of the observations that own the cases."""
    units, forest = int(owners.max()) + 1, []
    for draw in stream(seed, "bagging").multinomial(units, [1 / units] * units, trees):
        current_budget().check()
        forest.append(DecisionTree.grown(cases, targets, draw[owners], min_samples_leaf=leaf))
    return forest


def mean_prediction(forest: Sequence[DecisionTree], cases: Floats) -> Floats:
    columns = np.ascontiguousarray(cases.T)
    return sum((tree.predict(columns) for tree in forest), np.zeros(len(cases))) / len(forest)


_RISK_AVERSION = np.array([0.5])

# A margin is an action's lead over the best other action, as a share of the payoff range.
FEATURES = (
    "1 / number of actions",
    "in a pure equilibrium",
    "in the Pareto-dominant equilibrium",
    "share of actions in pure equilibria",
    "level-1 margin",
    "risk-averse level-1 margin",
    "level-2 margin",
    "level-3 margin",
    "max-max margin",
    "maximin margin",
    "largest-total margin",
    "best-for-both margin",
    "equilibrium-payoff margin",
)


def action_features(batch: Batch) -> Floats:
    """``[game, action, feature]``, rounded so that sums in another order give the same values."""
    own, other = batch.own, batch.other.swapaxes(1, 2)
    in_equilibrium = batch.equilibria.any(axis=2)
    values = (
        batch.level_values(1)[:, :, 0],
        batch.risk_averse_values(_RISK_AVERSION)[:, :, 0],
        batch.level_values(2)[:, :, 0],
        batch.level_values(3)[:, :, 0],
        own.max(axis=2),
        own.min(axis=2),
        (own + other).max(axis=2) / 2,
        np.minimum(own, other).max(axis=2),
        (own * batch.equilibria).max(axis=2),
    )
    columns = np.broadcast_arrays(
        batch.uniform[:, :, 0],
        in_equilibrium,
        batch.dominant_equilibria.any(axis=2),
        in_equilibrium.mean(axis=1, keepdims=True),
        *map(margins, values),
    )
    # The offset moves the edges of rounding away from the short fractions that payoffs make.
    return (np.stack(columns, axis=2) + np.pi * 1e-8).round(6)


def favourite_features(features: Floats, chances: Floats) -> Floats:
    """``[game, feature]``: the features of the likeliest action, or their mean over tied ones."""
    return ((best(chances)[:, :, None] * features).sum(axis=1) + np.pi * 1e-8).round(6)


# No action is ruled out because those like it happened to go unplayed.
_LEAST_SHARE = 0.02
_READABLE_LEAVES = 6


class _Bagging(Model):
    def __init__(self, *, trees: int = 50, leaf: int = 5, seed: int = 0) -> None:
        self.trees, self.leaf, self.seed = trees, leaf, seed

    def _grown(self, cases: Floats, targets: Floats, owners: Integers) -> list[DecisionTree]:
        trees = whole_number("The number of trees", self.trees, 1, MAX_TREES)
        leaf = whole_number("The size of a leaf", self.leaf, 1)
        return bagged(cases, targets, owners, trees=trees, leaf=leaf, seed=self.seed)


class BaggedTrees(_Bagging):
    """Bagged regression trees that predict each action's share of the choices."""

    def fit(self, X: Sequence[Position], y: Sequence[Floats]) -> Self:
        self.forest_ = self._grown(*_action_cases(X, y))
        return self

    def respond(self, batch: Batch) -> Floats:
        check_is_fitted(self)
        cases = action_features(batch).reshape(-1, len(FEATURES))
        shares = mean_prediction(self.forest_, cases).reshape(-1, batch.actions)
        shares = np.maximum(shares, _LEAST_SHARE / batch.actions)
        return shares / shares.sum(axis=1, keepdims=True)

    def to_data(self) -> dict[str, Any]:
        return {"settings": self.get_params(), "forest": [tree.to_data() for tree in self.forest_]}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        model = cls(**data["settings"])
        model.forest_ = _forest(data["forest"], len(FEATURES))
        return model


class Hybrid(_Bagging):
    """Trees predict the modal accuracy of level-1(α) and of Pareto-dominant Nash in each game.

    The one with the higher prediction speaks. The trees see the features of both models' actions.
    """

    def fit(self, X: Sequence[Position], y: Sequence[Floats]) -> Self:
        self.members_ = LevelOneAlpha().fit(X, y), ParetoNash().fit(X, y)
        cases, hits = [], []
        for part in samples(X, y):
            opinions, features = self._consulted(part.batch)
            cases.append(features)
            hits.append([modal_hits(chances, part.counts) for chances in opinions])
        self.forests_ = [
            self._grown(np.concatenate(cases), own, np.arange(len(X)))
            for own in np.concatenate(hits, axis=1)
        ]
        return self

    def respond(self, batch: Batch) -> Floats:
        check_is_fitted(self)
        opinions, features = self._consulted(batch)
        trust = np.column_stack([mean_prediction(forest, features) for forest in self.forests_])
        return np.einsum("gm,mga->ga", best(trust), opinions)

    def _consulted(self, batch: Batch) -> tuple[Floats, Floats]:
        opinions = np.array([member.respond(batch) for member in self.members_])
        features = action_features(batch)
        return opinions, np.hstack([favourite_features(features, own) for own in opinions])

    def to_data(self) -> dict[str, Any]:
        return {
            "settings": self.get_params(),
            "members": [member.to_data() for member in self.members_],
            "forests": [[tree.to_data() for tree in forest] for forest in self.forests_],
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        model, (level, pareto), (first, second) = (
            cls(**data["settings"]),
            data["members"],
            data["forests"],
        )
        model.members_ = LevelOneAlpha.from_data(level), ParetoNash.from_data(pareto)
        model.forests_ = [_forest(trees, 2 * len(FEATURES)) for trees in (first, second)]
        return model


def readable_tree(X: Sequence[Position], y: Sequence[Floats]) -> DecisionTree:
    """One small tree, whose leaves give an action's share of the choices."""
    cases, shares, _ = _action_cases(X, y)
    limits = {"max_leaf_nodes": _READABLE_LEAVES, "min_samples_leaf": 5}
    return DecisionTree.grown(cases, shares, np.ones(len(cases)), **limits)


def _action_cases(X: Sequence[Position], y: Sequence[Floats]) -> tuple[Floats, Floats, Integers]:
    """For each action: its features, its share of the choices and its observation's place."""
    data = samples(X, y)
    return (
        np.concatenate([action_features(part.batch).reshape(-1, len(FEATURES)) for part in data]),
        np.concatenate([(part.counts.T / part.counts.sum(axis=1)).T.ravel() for part in data]),
        np.concatenate([np.repeat(part.places, part.batch.actions) for part in data]),
    )


def _forest(trees: Sequence[Mapping[str, Any]], features: int) -> list[DecisionTree]:
    if not trees:
        raise ValueError("A forest needs a tree.")
    return [DecisionTree.from_data(tree, features) for tree in trees]
