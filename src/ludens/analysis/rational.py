"""What rational players do: every solution concept that suits a game and is affordable."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import comb, prod
from typing import Any

import numpy as np

from ludens.analysis.forms import has_many_plans, table_of_plans
from ludens.analysis.parts import NOT_ASKED, TOO_LARGE, Part, ended
from ludens.equilibria import concepts
from ludens.games import NormalForm
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.sequences import recall_fault
from ludens.games.typed import TypedGame
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits import analysis as limits
from ludens.runtime.limits.trees import MAX_LISTED_NODES
from ludens.solving.solve import solve

BAYES_NASH = "bayes-nash"
_NO_BELIEFS = (
    "No information set can be off the path of its own subgame, so the sequential equilibria are "
    "the subgame-perfect ones."
)


@dataclass(frozen=True, kw_only=True)
class Rational(Part):
    """The answer under each concept, as ``rational.maximin`` or ``rational["ex-post"]``.

    A concept that was not worked out is None, and ``{"unavailable": reason}`` in JSON. Every game
    has `equilibria` and `complete`, for Nash equilibrium. The other attributes and JSON keys are:

    - For a table: `efficiency` (with the prices of anarchy and stability), `pareto`, `dominance`,
      `weak_dominance`, `maximin`, `correlated`, `coarse_correlated`, and the Stackelberg equilibria
      `first_leads` and `second_leads`. Weak dominance and coarse correlation are printed only
      where they add something.
    - For a tree: `subgame_perfect`, `sequential` and, if chance draws a sender's type,
      `signalling`. With imperfect recall there is only `normal_form`. Sequential equilibria are
      left out of a game with many plans if they are just the subgame-perfect ones. Under a time
      limit each concept but the last may use 60% of what is left, unless the tree is too large for
      its equilibria to be listed.
    - For a game with types: ``"bayes-nash"``, which also gives `equilibria`, and each concept that
      needs no prior.

    Attributes:
        answers: The answer under every concept that was considered, by its key in the JSON.
        unavailable: The reason for each that is None.

    Example:
        >>> import ludens
        >>> duel = ludens.analyze("beer-quiche", only="rational").rational
        >>> [(each.kind, each.d1) for each in duel.signalling.equilibria]
        [('pooling', True), ('pooling', False)]
        >>> unsure = ludens.analyze("unknown-opponent", only="rational").rational
        >>> len(unsure["ex-post"].equilibria), unsure.unavailable
        (0, {'bayes-nash': 'The game has no prior.'})
    """

    game: Any
    answers: Mapping[str, Any]
    unavailable: Mapping[str, str]

    @property
    def nash(self) -> Solution[Any] | None:
        """What `solve` gives by default."""
        return self.answers.get("nash") or self.answers.get(BAYES_NASH)

    @property
    def equilibria(self) -> Sequence[Any]:
        """The Nash equilibria."""
        return self.nash.equilibria if self.nash else ()

    @property
    def complete(self) -> bool:
        """Whether it is proved that there is no other (extreme) Nash equilibrium."""
        return bool(self.nash and self.nash.complete)

    def __getitem__(self, key: str) -> Any:
        return self.answers[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.answers)

    def __getattr__(self, key: str) -> Any:
        if key not in self.__dict__.get("answers", ()):
            raise AttributeError(f"This game's analysis has no concept {key!r}.")
        return self.answers[key]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *filter(str.isidentifier, self.answers)})


@dataclass(frozen=True)
class _Concept:
    """A concept as it applies to one game.

    Attributes:
        unless: Why it is left out, if it is.
        share: How much of the remaining time it may use, so that one search cannot silence the
            concepts after it.
    """

    key: str
    find: Callable[[], Any]
    unless: str | None = None
    share: float = 1


def rational_play(game: Any) -> Rational:
    """Apply each concept in turn, until the budget ends."""
    answers: dict[str, Any] = {}
    unavailable, stopped = {}, None
    for concept in _concepts(game, answers):
        key = concept.key
        answers[key] = None
        if concept.unless:
            unavailable[key] = concept.unless
            continue
        try:
            answers[key] = _found(concept)
            stopped = answers[key].stopped or stopped
        except Stopped as stop:
            stopped = str(stop)
            unavailable[key] = ended(stopped)
        except InputError as refusal:
            unavailable[key] = str(refusal)
    return Rational(game=game, answers=answers, unavailable=unavailable, stopped=stopped)


def rational_left_out(game: Any) -> Rational:
    """The game's concepts, with none worked out."""
    answers: dict[str, Any] = {}
    for concept in _concepts(game, answers):
        answers[concept.key] = None
    return Rational(game=game, answers=answers, unavailable=dict.fromkeys(answers, NOT_ASKED))


def _found(concept: _Concept) -> Any:
    budget = current_budget()
    budget.check()
    with limited(max(concept.share * budget.remaining, 1e-9)):
        answer = concept.find()
    if (
        answer.stopped
        and isinstance(answer, Solution)
        and answer.details is None
        and not answer.equilibria
    ):
        raise Stopped(answer.stopped)
    return answer


def _concepts(game: Any, answers: Mapping[str, Any]) -> Iterator[_Concept]:
    """`answers` has those of the concepts that were yielded before."""
    if isinstance(game, NormalForm):
        yield from _for_table(game, answers)
    elif isinstance(game, Tree):
        yield from _for_tree(game)
    elif isinstance(game, TypedGame):
        yield from _for_types(game)
    else:
        yield _Concept("nash", partial(solve, game))


def _for_table(game: NormalForm, answers: Mapping[str, Any]) -> Iterator[_Concept]:
    yield _Concept("nash", partial(solve, game))
    nash, players = answers["nash"], len(game.players)

    def concept(key: str, most_cells: int, find: Callable[..., Any], **options: Any) -> _Concept:
        unless = TOO_LARGE if prod(game.shape) > most_cells else None
        if players == 1 or ("leader" in options and players > 2):
            unless = "This does not apply to that number of players."
        return _Concept(key, partial(find, game, **options), unless)

    found = {
        "equilibria": nash.equilibria if nash else (),
        "complete": bool(nash and nash.complete),
    }
    yield concept("efficiency", limits.MAX_CELLS_FOR_EFFICIENCY, concepts.efficiency, **found)
    yield concept("pareto", limits.MAX_CELLS_FOR_EFFICIENCY, concepts.pareto_efficient)
    dominance, correlated = concepts.iterated_dominance, concepts.correlated_equilibrium
    yield concept("dominance", limits.MAX_CELLS_FOR_DOMINANCE, dominance)
    yield concept("weak_dominance", limits.MAX_CELLS_FOR_COMMITMENT, dominance, weak=True)
    yield concept("maximin", limits.MAX_CELLS_FOR_DOMINANCE, concepts.maximin)
    yield concept("correlated", limits.MAX_CELLS_FOR_CORRELATION, correlated)
    yield concept("coarse_correlated", limits.MAX_CELLS_FOR_CORRELATION, correlated, coarse=True)
    yield concept("first_leads", limits.MAX_CELLS_FOR_COMMITMENT, concepts.stackelberg, leader=0)
    yield concept("second_leads", limits.MAX_CELLS_FOR_COMMITMENT, concepts.stackelberg, leader=1)


def _for_tree(tree: Tree) -> Iterator[_Concept]:
    from ludens.equilibria.signalling import is_signalling
    from ludens.solving.signal import signal

    lapse, players = recall_fault(tree), len(tree.players)
    most = limits.MAX_NODES_OF_TWO if players == 2 else limits.MAX_NODES_OF_MANY
    if players == 1 or (players == 2 and tree.is_constant_sum):
        most = limits.MAX_NODES_OPPOSED
    large = TOO_LARGE if len(tree) > most and not tree.has_perfect_information else None
    no_beliefs = lapse or (TOO_LARGE if len(tree) > limits.MAX_NODES_WITH_BELIEFS else None)
    no_signals = no_beliefs
    # `signal` also takes a sender with nothing to hide, which nobody would call signalling.
    if not lapse and (
        tree.has_perfect_information or not tree.sets_of(CHANCE) or not is_signalling(tree)
    ):
        no_signals = "This is for signalling games."
    if not no_beliefs and _needs_no_beliefs(tree) and has_many_plans(tree):
        no_beliefs = _NO_BELIEFS
    no_plans: str | None = "This is given only for a game with imperfect recall."
    if lapse:
        no_plans = None if table_of_plans(tree) else TOO_LARGE

    def refined(key: str, unless: str | None, is_last: bool) -> _Concept:
        find = partial(solve, tree, concept=key.replace("_", "-"))
        return _Concept(key, find, unless, 1 if is_last else share)

    share = 1 if len(tree) > MAX_LISTED_NODES else 0.6
    yield _Concept("nash", partial(_nash_of_tree, tree), lapse or large, share)
    yield refined("subgame_perfect", lapse or large, bool(no_beliefs))
    yield refined("sequential", no_beliefs, bool(no_signals))
    yield _Concept("signalling", partial(signal, tree), no_signals)
    yield _Concept("normal_form", partial(solve, tree), no_plans)


def _needs_no_beliefs(tree: Tree) -> bool:
    """Whether every path from the root of a set's smallest subgame crosses that set.

    That is so in a repeated game, whose many sequential equilibria would take seconds to certify.
    """
    from ludens.equilibria.trees.subgames import subgame_roots

    is_root, roots, leaves = subgame_roots(tree), [0], np.append(0, np.cumsum(tree.sets < 0))
    for node in range(1, len(tree)):
        roots.append(node if is_root[node] else roots[tree.parents[node]])
    below = leaves[tree.ends] - leaves[:-1]
    nodes = np.flatnonzero((tree.sets >= 0) & (tree.sets < tree.sets_of(CHANCE).start))
    crossing = np.bincount(tree.sets[nodes], below[nodes])
    return bool((crossing[tree.sets[nodes]] == below[np.array(roots)[nodes]]).all())


def _nash_of_tree(tree: Tree) -> Solution[Any]:
    """In a small tree like the ultimatum game, the mixtures of plans take seconds to list.

    With perfect information nobody needs to mix, so an overview can do without them.
    """
    table = len(tree.players) == 2 and tree.has_perfect_information and table_of_plans(tree)
    many = table and comb(sum(table.shape), table.shape[0]) > limits.MAX_SUPPORTS_OF_PLANS
    return solve(tree, method="pure" if many else "auto")


def _for_types(game: TypedGame) -> Iterator[_Concept]:
    from ludens.equilibria.typed.criteria import PRIOR_FREE

    keys = [BAYES_NASH, *PRIOR_FREE]
    for position, key in enumerate(keys):
        unless = "The game has no prior." if key == BAYES_NASH and not game.prior else None
        yield _Concept(key, partial(solve, game, concept=key), unless, 1 / (len(keys) - position))
