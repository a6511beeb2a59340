"""What equilibrium, learners and the prediction expect of a class, in the shape of its own play.

Where players are identical, a class is compared with symmetric equilibria if any are found, because
students cannot agree on who takes which role. With real-valued choices, learners are shown only if
their best replies converge.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ludens.equilibria.continuous.records import Distribution
from ludens.games.environments import Environment, OneShotPlay
from ludens.learning.learn import learn
from ludens.people.first_play.predict import predict
from ludens.playing.classes.predictions import by_situation
from ludens.playing.classes.seats import environment_of, is_real, roles_of
from ludens.playing.hands import sensible_play
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.classroom import MAX_SOLVING_SECONDS
from ludens.solving.solve import solve
from ludens.strategies.agents import Role, mixture
from ludens.strategies.stationary import Stationary

# The chance of each action, by seat and observation.
Policy = list[list[list[float]]]

LEARNER = "regret-matching"
_SHOWN, _EXAMINED, _ROUNDS, _RUNS = 3, 50, 300, 10


def equilibria(game: Any) -> tuple[list[Any], str]:
    """A few equilibria, of which robots play the first, and a note on what is left out."""
    environment = environment_of(game)
    try:
        with limited(MAX_SOLVING_SECONDS):
            solution = solve(environment.game, **sensible_play(environment))
    except Stopped:
        return [], "No equilibrium was found in time."
    except InputError as error:
        return [], str(error)
    found = list(solution.equilibria[:_EXAMINED])
    if not found or not getattr(found[0], "converged", True):
        return [], "No equilibrium was found."
    if is_real(environment):
        shown = found[:1]
    else:
        policies = [_policy(environment, own.strategies) for own in found]
        shown = [own for own in policies if _treats_alike(game, own)][:_SHOWN] or policies[:1]
    is_all = solution.complete and len(shown) == len(solution.equilibria)
    if len(shown) < len(solution.equilibria) or getattr(found[0], "continuum", None):
        return shown, "The game has other equilibria too."
    return shown, "" if is_all else "The game may have other equilibria."


def _treats_alike(game: Any, policy: Policy) -> bool:
    """Students cannot tell which of several like seats they have, so they cannot take turns."""
    first: dict[str, Any] = {}
    seats = zip(roles_of(game), policy, strict=True)
    return all(first.setdefault(role, own) == own for role, own in seats)


def _policy(environment: Environment, strategies: Sequence[Any]) -> Policy:
    agent, policy = Stationary(lambda _: strategies, "policy", is_partial=True), []
    for seat in range(len(environment.players)):
        seen = environment.observations(seat)
        moves = agent.start(Role(environment, seat)) if len(seen) else []
        pairs = zip(moves, seen, strict=True)
        policy.append([list(mixture(move, len(own.actions))) for move, own in pairs])
    return policy


def answer(game: Any, name: str, policy: Policy) -> dict[str, Any]:
    """The chance of each action by role and topic, where like seats are averaged."""
    environment = environment_of(game)
    pooled = defaultdict[tuple[str, str], list[Any]](list)
    for seat, role in enumerate(roles_of(game)):
        for seen, chances in zip(environment.observations(seat), policy[seat], strict=True):
            pooled[role, seen.label].append((seen.actions, chances))
    shares = defaultdict[str, dict[str, Any]](dict)
    for (role, topic), seats in pooled.items():
        means = np.mean([chances for _, chances in seats], axis=0).tolist()
        shares[role][topic] = [*zip(seats[0][0], means, strict=True)]
    return {"name": name, "shares": shares}


def other_answers(game: Any) -> Iterator[dict[str, Any]]:
    """The prediction's and the learners', for whichever of them takes the game."""
    environment = environment_of(game)
    for ask in _predicted, _learners:
        with suppress(InputError, Stopped), limited(MAX_SOLVING_SECONDS):
            yield ask(game, environment)


def _predicted(game: Any, environment: Environment) -> dict[str, Any]:
    if (prediction := predict(game)).stopped:
        raise Stopped(prediction.stopped)
    if is_real(environment):
        return {"name": "Prediction", **by_situation(prediction)}
    return answer(game, "Prediction", _policy(environment, prediction.probabilities))


def _learners(game: Any, environment: Environment) -> dict[str, Any]:
    strategies = _learned(game, environment)
    if is_real(environment):
        return {"name": "Learners", "means": _means(strategies)}
    return answer(game, "Learners", _policy(environment, strategies))


def _learned(game: Any, environment: Environment) -> Any:
    players = len(environment.players)
    if is_real(environment):
        learning = learn(game, ["best-reply"] * players, rounds=_ROUNDS, seed=0)
        courses = getattr(learning, "courses", ())
        # Where play keeps moving, its last choices say nothing.
        has_settled = courses and all(own.verdict == "converged" for own in courses)
        return [learning.choices] if has_settled else []
    terms: dict[str, Any] = {"runs": _RUNS}
    if not isinstance(environment, OneShotPlay):
        terms = {"by": "moves", "runs": 1}
    learning = learn(environment.game, [LEARNER] * players, rounds=_ROUNDS, seed=0, **terms)
    if learning.stopped:
        raise Stopped(learning.stopped)
    return learning.average


def _means(strategies: Sequence[Any]) -> dict[str, float]:
    """Of each real move whose choice does not depend on what is known, over the players."""
    found = defaultdict[str, list[float]](list)
    for own in (own for own in strategies if isinstance(own, Mapping)):
        if "quantiles" in own:
            found["bid"].append(float(np.trapezoid(own["bids"], own["quantiles"])))
            continue
        for move, choice in own.items():
            with suppress(TypeError, ValueError):
                if isinstance(choice, Distribution) and choice.cdf is None:
                    choice = sum(float(atom) * chance for atom, chance in choice.atoms)
                found[move].append(np.asarray(choice, float).mean())
    return {m: float(np.mean(own)) for m, own in found.items() if own and np.isfinite(own).all()}
