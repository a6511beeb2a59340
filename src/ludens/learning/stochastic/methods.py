"""`stochastic`: the value of a stochastic game, or how learners fare in it."""

from dataclasses import replace
from typing import Any, Unpack

from ludens.catalog.entries import Catalog, Entry, Parameter, whole
from ludens.equilibria.stochastic.minimax import flat, minimax_solution
from ludens.equilibria.stochastic.pruning import Pruning, pruned
from ludens.equilibria.stochastic.shapley import DEFAULT_SWEEPS, iterate
from ludens.equilibria.stochastic.stages import for_row, stages_of
from ludens.games import NormalForm
from ludens.games.stochastic import StochasticGame, repeated_table
from ludens.kinds import as_form
from ludens.learning.stochastic.training import OPPONENTS, StochasticLearning, Training
from ludens.library import load
from ludens.planners.catalogue import PLANNING, SHARE, STOCHASTIC_LEARNERS, VISITS
from ludens.results import Result
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits import learning as limits
from ludens.runtime.names import choose, plain_name
from ludens.runtime.options import whole_number
from ludens.runtime.streams import settled_seed
from ludens.verbs import args, verb

_RUNS, _STEPS_IN_ALL = 8, 800_000

METHODS = Catalog[dict[str, Any]](
    "method",
    [
        Entry(
            "shapley",
            "Value iteration for a zero-sum game, with proved bounds.",
            dict,
            [Parameter("sweeps", str(DEFAULT_SWEEPS), "the most", whole(1, limits.MAX_SWEEPS))],
        ),
        *(Entry[Any](own.name, own.summary, dict, own.parameters) for own in STOCHASTIC_LEARNERS),
        Entry(
            "side-payments",
            "Both run R-max on their total, share it by payments, and punish departures.",
            dict,
            [*PLANNING, SHARE],
        ),
    ],
)


def load_stochastic(
    source: Any, *, kind: str | None = None, encoding: str | None = None
) -> StochasticGame:
    """Load a stochastic game. A table for two players becomes a game of one state.

    Args:
        source: Anything that `ludens.load` takes.
        kind: How to read a table with one number in each cell, as for `ludens.load`.
        encoding: The encoding of the file, if it is not UTF-8.

    Returns:
        A `StochasticGame`. One that is made from a table uses the average reward.

    Example:
        >>> load_stochastic("big-match").states
        ('Playing', 'Won', 'Lost')
    """
    game = as_form(load(source, kind=kind, encoding=encoding), StochasticGame, NormalForm)
    return game if isinstance(game, StochasticGame) else repeated_table(game)


@verb("shortcuts")
def stochastic(
    game: args.Game,
    method: str | None = None,
    *,
    discount: Any = None,
    opponent: str | None = None,
    steps: int | None = None,
    deviate: bool = False,
    runs: int | None = None,
    tolerance: float | None = None,
    kind: args.Kind = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    cluster: args.Cluster = None,
    **_files: Unpack[args.Files],
) -> Result:
    """Solve a game that moves between states, or let learners play it.

    Args:
        game: A .toml file; `two-rooms`, `big-match`, `soccer` or `fishery`; or any two-player
            table. In Python, also a `StochasticGame`.
        method: One of `shapley` (the default if the game is zero-sum), `minimax-q`, `r-max` and
            `side-payments` (the default otherwise), with parameters as in `r-max:horizon=10` or
            `shapley:sweeps=10000`.
        discount: A discount factor to replace the game's own, or `average` for the average reward.
        opponent: Who plays Column while Row learns: `self` (the default) for the same learner,
            `random`, or an `adversary` who knows the game and sees Row's mixed strategy.
        steps: The length of a run; by default it grows with the game.
        deviate: For `side-payments`, also measure what cheats gain.
        runs: How many independent runs to average; by default up to 8.
        tolerance: For `shapley`, stop when the bounds on every value are this close. By default it
            is 1e-6 of the range that values can have, leaving out rewards far from those earned.
        workers: The number of processes in a local cluster. Without a cluster there is one thread.

    Returns:
        For `shapley`, a `Solution` with the `value`, and each state's `values`, `bounds` and
        `policies`. For a learner, a `StochasticLearning` with `payoffs`, `maximin` and `guarantee`.

    Example:
        $ ludens stochastic two-rooms

        >>> round(stochastic("big-match", discount=0.99).value, 4)
        50.0
        >>> forbidden = StochasticGame({"on": {"payoffs": [[2, 0], [0, 1], [-999_999, -999_999]]}})
        >>> result = stochastic(forbidden)
        >>> result.converged, round(result.value, 4), result.policies[0]["on"][2]
        (True, 0.6667, 0.0)

    References:
        Shapley (1953); Littman (1994); Brafman and Tennenholtz (2002, 2004).
    """
    loaded = load_stochastic(game, kind=kind)
    loaded = loaded if discount is None else loaded.discounted(discount)
    options = {"opponent": opponent, "steps": steps, "runs": runs, "tolerance": tolerance}
    result: Result | None
    with limited(time_limit, workers, cluster):
        is_for_learners = deviate or steps is not None or runs is not None
        text = str(method or _default_method(loaded, is_for_learners))
        name, parameters = plain_name(text.partition(":")[0]), METHODS.build(text)
        _check_options(name, {**options, "deviate": deviate or None})
        if name != "shapley":
            try:
                result = _learning(loaded, name, parameters, opponent, steps, runs, deviate, seed)
            except Stopped as stop:
                result = StochasticLearning(game=loaded, stopped=str(stop))
        elif not (result := minimax_solution(loaded, tolerance, parameters["sweeps"])):
            raise InputError(
                "Shapley's method needs payoffs with the same sum in every cell. `ludens solve` "
                "looks for a stationary equilibrium, and side-payments learns to share the total."
            )
    settings = {"method": name, **parameters, "discount": loaded.discount}
    return replace(result, settings={**settings, **result.settings})


def _default_method(game: StochasticGame, is_for_learners: bool) -> str:
    # Forbidden moves may be all that keeps the sum from being constant.
    if game.is_constant_sum or (not is_for_learners and minimax_solution(game)):
        return "shapley"
    return "side-payments"


def _check_options(method: str, options: dict[str, Any]) -> None:
    takes = {"shapley": ["tolerance"], "side-payments": ["steps", "runs", "deviate"]}
    for option, value in options.items():
        if value is not None and option not in takes.get(method, ["steps", "runs", "opponent"]):
            users = {"tolerance": "shapley", "deviate": "side-payments"}
            other = users.get(option, "r-max")
            raise InputError(f"The method {method} has no option --{option}. {other} takes it.")


def _learning(
    game: StochasticGame,
    method: str,
    parameters: dict[str, Any],
    opponent: str | None,
    steps: int | None,
    runs: int | None,
    deviate: bool,
    seed: int | None,
) -> StochasticLearning:
    opponent = choose("opponent", opponent or "self", OPPONENTS)
    if (part := pruned(game)) and _has_the_same_aims(part, method):
        found = _learning(part.game, method, parameters, opponent, steps, runs, deviate, seed)
        policy = found.policy and part.stages.by_state(
            game.states, part.lifted(flat(found.policy), 0), 0
        )
        return replace(found, game=game, policy=policy, omitted=[*found.omitted, *part.omitted()])
    if steps is None:
        # Time for every cell's visits, with the second half left for what has been learned. An
        # opponent can make some cells rare, so a small game needs more than its size suggests.
        least = 80 if method == "side-payments" else 400
        needed = max(4 * game.rewards.shape[1], least) * parameters.get("visits", VISITS)
        steps = min(needed, limits.MAX_STEPS)
    steps = whole_number("The steps", steps, 1, limits.MAX_STEPS)
    runs = None if runs is None else whole_number("The runs", runs, 1, limits.MAX_UNKNOWN_RUNS)
    training = Training(game, method, parameters, opponent, steps, settled_seed(seed))
    count = runs or min(max(_STEPS_IN_ALL // steps, 2), _RUNS)
    result = training.learn(count)
    result = training.tested(result, runs) if deviate else result
    settings = {**training.parameters, "opponent": opponent, "steps": steps, "runs": count}
    return replace(result, settings=settings)


def _has_the_same_aims(part: Pruning, method: str) -> bool:
    """A move that ruins its owner may still serve as a threat, or raise the players' total."""
    stages = stages_of(part.game)
    for aim in (0, 1):
        rewards = for_row(part.rewards[aim], aim)
        solved = iterate(part.game, stages, rewards[part.cells]).solved
        sides = enumerate(solved.mixtures)
        if not all(part.keeps(for_row(rewards, p), mixture, p, aim) for p, mixture in sides):
            return False
    return method != "side-payments" or part.keeps_total()
