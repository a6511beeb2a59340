"""Models of first play that learn from strategic features, after Fudenberg and Liang (2019).

That paper's trees name the modal action of a 3×3 game by its position. These score each action by
its own features, so they serve games of any size and ignore the order of actions.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ludens.games.numbers import Floats, Integers
from ludens.people.first_play.batches import Batch, best
from ludens.people.first_play.data import Position
from ludens.people.first_play.estimator import Model, samples
from ludens.people.first_play.features import FEATURES, action_features, favourite_features
from ludens.people.first_play.forests import DecisionTree, bagged, mean_prediction
from ludens.people.first_play.scores import modal_hits
from ludens.people.first_play.structural import LevelOneAlpha, ParetoNash
from ludens.runtime.limits.first_play import MAX_TREES
from ludens.runtime.options import whole_number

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


def readable_tree(X: Sequence[Position], y: Sequence[Floats]) -> list[str]:
    """The outline of one small tree, whose leaves give an action's share of the choices."""
    cases, shares, _ = _action_cases(X, y)
    limits = {"max_leaf_nodes": _READABLE_LEAVES, "min_samples_leaf": 5}
    return DecisionTree.grown(cases, shares, np.ones(len(cases)), **limits).outline(FEATURES)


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
