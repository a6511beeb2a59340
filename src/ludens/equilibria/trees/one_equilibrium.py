"""Finding one Nash equilibrium of a tree, and the choice of method by size.

Players who never have a choice do not count towards the two that some methods need. If the logit
path is lost, the default searches the reduced normal form by a method that always ends with an
equilibrium.
"""

from collections.abc import Callable
from contextlib import suppress

from ludens.equilibria.tree_records import is_equilibrium
from ludens.equilibria.trees.sequence_programs import are_opposed, by_linear_program, pair_of
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import reduced_normal_form
from ludens.games.trees.policies import Policy, best_reply, pure_policy
from ludens.games.trees.pruning import pruned
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.trees import MAX_CHEAP_SEQUENCES


class NotFound(Exception):
    """A numerical method failed. The message is a sentence for users."""


def default_method(tree: Tree) -> str:
    """The method of `ONE_EQUILIBRIUM` that suits a tree, or a subgame, with hidden moves."""
    if len(tree.players) == 1:
        return "best-reply"
    if (pair := pair_of(tree)) is None:
        return "logit"
    if are_opposed(tree, pair):
        return "linear-program"
    return "lemke"


def _best_reply(tree: Tree, tolerance: float | None) -> Policy:
    if len(tree.players) > 1:
        raise InputError("The method 'best-reply' is for one player.")
    start = pure_policy(tree, tree.first_moves[tree.sets_of(0)])
    return pure_policy(tree, best_reply(tree, start, 0).moves)


def _linear_program(tree: Tree, tolerance: float | None) -> Policy:
    if (pair := pair_of(tree)) is None or not are_opposed(tree, pair):
        raise InputError(
            "The method 'linear-program' needs two players whose payoffs have the same sum at "
            f"every leaf. Try '{default_method(tree)}'."
        )
    return by_linear_program(tree, pair, lambda policy: is_equilibrium(tree, policy, tolerance))


def _lemke(tree: Tree, tolerance: float | None) -> Policy:
    from ludens.equilibria.trees.lemke import by_lemke

    if (pair := pair_of(tree)) is None:
        raise InputError(f"The method 'lemke' is for two players. Try '{default_method(tree)}'.")
    return by_lemke(tree, pair)


def _logit(tree: Tree, tolerance: float | None) -> Policy:
    from ludens.equilibria.many_players.logit import LOST
    from ludens.equilibria.trees.quantal_response import traced

    branch = traced(tree, common_unit=False)
    if branch.stopped:
        raise Stopped(branch.stopped)
    policy = branch.limit(branch.points[-1])[0]
    # A path that is lost late may have come close enough, which the check decides.
    if not (branch.ended or is_equilibrium(tree, policy, tolerance)):
        raise NotFound(LOST)
    return policy


def any_equilibrium(tree: Tree, tolerance: float | None) -> tuple[Policy, str]:
    """An equilibrium and its method. If the logit path fails, a search that cannot takes over."""
    method = default_method(tree)
    if method == "lemke" and tree.policy_size > MAX_CHEAP_SEQUENCES:
        # A forbidden move may be all that keeps the players from being opposed.
        rest = pruned(tree)
        if default_method(rest.tree) == "linear-program":
            return rest.lifted(_linear_program(rest.tree, tolerance)), "linear-program"
    if method != "logit":
        return ONE_EQUILIBRIUM[method](tree, tolerance), method
    from ludens.equilibria.many_players import one_equilibrium

    try:
        if is_equilibrium(tree, policy := _logit(tree, tolerance), tolerance):
            return policy, method
        failure: Exception = NotFound("The end of the logit path misses the tolerance.")
    except (NotFound, InputError) as error:
        failure = error
    with suppress(InputError):
        form = reduced_normal_form(tree)
        for profile in one_equilibrium(form.game, tolerance).profiles:
            return form.policy(profile), "homotopy"
    current_budget().check()
    raise failure


# Each gives a policy that its caller checks. Play at sets that own play avoids is arbitrary.
ONE_EQUILIBRIUM: dict[str, Callable[[Tree, float | None], Policy]] = {
    "linear-program": _linear_program,
    "lemke": _lemke,
    "logit": _logit,
    "best-reply": _best_reply,
}
