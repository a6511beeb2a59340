"""The catalogue of models of first play, which are built unfitted."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

from ludens.catalog.entries import Catalog, Entry, Parameter, whole
from ludens.games.numbers import exact
from ludens.runtime.limits.first_play import MAX_LEAF_CASES, MAX_LEVEL, MAX_TREES

if TYPE_CHECKING:
    from ludens.people.first_play.estimator import Model


def _builder(module: str, name: str) -> Callable[..., "Model"]:
    """A model's class, loaded on use, so that listing the names does not wait for scikit-learn."""

    def build(**given: Any) -> "Model":
        keywords = {key + "_" * iskeyword(key): value for key, value in given.items()}
        return getattr(import_module(f"{__package__}.{module}"), name)(**keywords)

    return build


def _fitted(name: str, meaning: str, symbol: str = "") -> Parameter:
    return Parameter(name, None, meaning, lambda text: float(exact(text)), symbol)


def _level(k: int) -> Entry["Model"]:
    return Entry(
        f"level-{k}",
        f"The best reply to {f'level {k - 1}' if k > 1 else 'uniform play'}",
        partial(_builder("structural", "LevelK"), k=k),
        [_TREMBLE],
    )


_TREMBLE = _fitted("tremble", "the chance of choosing uniformly instead", "ε")
_ALPHA = _fitted("alpha", "the power in the utility x^α, or −|x|^α for losses; fitted up to 2", "α")
_ON_RANGE = "the logit's factor on each player's range of payoffs; fitted up to"
_PRECISION = _fitted("precision", f"{_ON_RANGE} 100")
_LEVELS_PRECISION = _fitted("precision", f"{_ON_RANGE} 200")
_LAMBDA = _fitted("lambda", "instead of precision, the factor on one unit of utility", "λ")
_TAU = _fitted("tau", "the mean level; fitted up to 4", "τ")
_RHO = _fitted("rho", "the weight on the other's payoff when ahead; fitted from −1 to 1", "ρ")
_SIGMA = _fitted("sigma", "the weight on the other's payoff when behind; fitted from −1 to 1", "σ")
_TREES = Parameter("trees", "50", "the number of trees", whole(1, MAX_TREES))
_LEAF = Parameter("leaf", "5", "the fewest cases in a leaf", whole(1, MAX_LEAF_CASES))

MODELS: Catalog["Model"] = Catalog(
    "model",
    [
        Entry("uniform", "Every action is equally likely", _builder("structural", "Uniform")),
        Entry(
            "uniform-nash",
            "Any action of a pure equilibrium; uniform if there is none",
            _builder("structural", "UniformNash"),
            [_TREMBLE],
        ),
        Entry(
            "pareto-nash",
            "The Pareto-dominant pure equilibrium; uniform if there is none",
            _builder("structural", "ParetoNash"),
            [_TREMBLE],
        ),
        _level(1),
        _level(2),
        Entry(
            "level-k",
            "The best reply to level k − 1",
            _builder("structural", "LevelK"),
            [Parameter("k", "3", "the level", whole(1, MAX_LEVEL)), _TREMBLE],
        ),
        Entry(
            "level-1-alpha",
            "Risk-averse level 1",
            _builder("structural", "LevelOneAlpha"),
            [_fitted("alpha", "the power in the utility x^α; fitted up to 1", "α"), _TREMBLE],
        ),
        Entry(
            "quantal-level-1",
            "A risk-averse logit reply to uniform play",
            _builder("structural", "QuantalLevelOne"),
            [_ALPHA, _LEVELS_PRECISION, _LAMBDA],
        ),
        Entry(
            "cognitive-hierarchy",
            "Poisson levels, each best replying to those below",
            _builder("structural", "CognitiveHierarchy"),
            [_TAU],
        ),
        Entry(
            "quantal-hierarchy",
            "Poisson levels with logit replies",
            _builder("structural", "QuantalHierarchy"),
            [_TAU, _LEVELS_PRECISION, _LAMBDA],
        ),
        Entry(
            "quantal-response",
            "Logit equilibrium",
            _builder("quantal", "QuantalResponse"),
            [_PRECISION, _LAMBDA],
        ),
        Entry(
            "quantal-response-alpha",
            "Logit equilibrium with risk aversion",
            _builder("preferences", "RiskAverseResponse"),
            [_ALPHA, _PRECISION, _LAMBDA],
        ),
        Entry(
            "fehr-schmidt",
            "Logit equilibrium with aversion to inequality",
            _builder("preferences", "FehrSchmidt"),
            [
                _fitted("alpha", "the cost of each unit of being behind; fitted up to 5", "α"),
                _fitted("beta", "the cost of each unit of being ahead; fitted up to 1", "β"),
                _PRECISION,
                _LAMBDA,
            ],
        ),
        Entry(
            "charness-rabin",
            "Logit equilibrium with a weight on the other's payoff",
            _builder("preferences", "CharnessRabin"),
            [_RHO, _SIGMA, _PRECISION, _LAMBDA],
        ),
        Entry(
            "reciprocity",
            "Charness and Rabin's model, with less weight on one who misbehaved",
            _builder("preferences", "Reciprocity"),
            [
                _RHO,
                _SIGMA,
                _fitted("theta", "the weight lost by misbehaving", "θ"),
                _PRECISION,
                _LAMBDA,
            ],
        ),
        Entry(
            "mixture",
            "A mixture of uniform play, levels 1 to 3 and the two Nash models",
            _builder("type_mixture", "TypeMixture"),
        ),
        Entry(
            "bagged-trees",
            "Regression trees on each action's strategic features",
            _builder("bagged_trees", "BaggedTrees"),
            [_TREES, _LEAF],
        ),
        Entry(
            "hybrid",
            "Regression trees pick level-1-alpha or pareto-nash for each game",
            _builder("bagged_trees", "Hybrid"),
            [_TREES, _LEAF],
        ),
        Entry(
            "default",
            "The kind of model that `predict` uses, fitted afresh",
            _builder("default.blend", "Blend"),
        ),
    ],
)
