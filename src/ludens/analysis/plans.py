"""Learners and populations in a tree, which play the table of its whole plans."""

from math import prod

from ludens.analysis.learners import Learners, learners_play
from ludens.analysis.parts import ended
from ludens.analysis.population import Population, population_play
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.games.trees.normal_forms import reduced_normal_form, reduced_shape
from ludens.runtime.budget import Stopped
from ludens.runtime.limits.analysis import MAX_CELLS_TABULATED, MAX_NODES_TABULATED

TOO_MANY_PLANS = "The table of whole plans is too large for analyze to include this."


def table_of_plans(tree: Tree) -> NormalForm | None:
    """The reduced normal form, if it is small."""
    if len(tree) > MAX_NODES_TABULATED or prod(reduced_shape(tree)) > MAX_CELLS_TABULATED:
        return None
    return reduced_normal_form(tree).game


def plans_play(tree: Tree) -> tuple[Learners, Population]:
    try:
        table = table_of_plans(tree)
    except Stopped as stop:
        return neither(ended(str(stop)), str(stop))
    return (learners_play(table), population_play(table)) if table else neither(TOO_MANY_PLANS)


def neither(reason: str, stopped: str | None = None) -> tuple[Learners, Population]:
    return (
        Learners(unavailable=reason, stopped=stopped),
        Population(unavailable=reason, stopped=stopped),
    )
