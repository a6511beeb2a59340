"""The whole answer about a tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ludens.analysis.overview import Overview
from ludens.analysis.people import people_play
from ludens.analysis.plans import plans_play
from ludens.analysis.trees.rational import TreeRational, rational_play
from ludens.analysis.trees.verdicts import character, paragraphs
from ludens.games.trees import Tree
from ludens.games.trees.pictures import tree_blocks, tree_figures
from ludens.results import Block, Figure, Section

_MAX_PICTURES = 4


@dataclass(frozen=True, kw_only=True)
class TreeAnalysis(Overview):
    """A tree and the sections of its answer.

    Attributes:
        rational: What rational players do.
    """

    game: Tree
    rational: TreeRational

    def _paragraphs(self) -> Sequence[str]:
        return [character(self.game, self.rational), *paragraphs(self.game, self.rational)]

    def describe(self) -> Sequence[Block]:
        title, play = self._views()[0]
        return [
            *self.opening(),
            *tree_blocks(self.game, *play, title=title),
            Section(self.rational.heading(), self.rational.describe()),
            *self._sections_on_plans("A strategy here is a whole plan for the tree."),
        ]

    def figures(self) -> Sequence[Figure]:
        trees = [
            replace(figure, name=figure.name + f"-{number}" * (number > 1))
            for number, (title, play) in enumerate(self._views(), 1)
            for figure in tree_figures(self.game, *play, title=title)
        ]
        return [*trees, *self.learners.figures(), *self.population.figures()]

    def _views(self) -> list[tuple[str, tuple[Any, ...]]]:
        """A title, a policy and beliefs for the first equilibria that differ in their payoffs."""
        titled = []
        if signals := self.rational.signalling:
            numbered = enumerate(signals.equilibria, 1)
            titled = [
                (f"Signalling equilibrium #{number} ({each.kind})", each.assessment)
                for number, each in sorted(
                    numbered, key=lambda e: (not e[1].d1, not e[1].intuitive)
                )
            ]
        elif solution := self.rational.strongest:
            name, several = solution.concept.capitalize(), len(solution.equilibria) > 1
            titled = [
                (f"{name} equilibrium" + f" #{number}" * several, each)
                for number, each in enumerate(solution.equilibria, 1)
            ]
        views: dict[Any, tuple[str, tuple[Any, ...]]] = {}
        for title, each in titled:
            views.setdefault(each.payoffs, (title, (each.policy, each.beliefs)))
        return list(views.values())[:_MAX_PICTURES] or [("The tree", ())]

    def _traits(self) -> Mapping[str, Any]:
        return {
            "nodes": len(self.game),
            "perfect_information": self.game.has_perfect_information,
            "perfect_recall": not self.rational.lapse,
            "constant_sum": self.game.is_constant_sum,
        }

    def _rational_content(self) -> Mapping[str, Any]:
        return self.rational.content()


def analyze_tree(tree: Tree) -> TreeAnalysis:
    """Work out each section under the current budget."""
    rational, (learners, population) = rational_play(tree), plans_play(tree)
    return TreeAnalysis(
        game=tree,
        rational=rational,
        learners=learners,
        population=population,
        people=people_play(tree),
        stopped=population.stopped or learners.stopped or rational.stopped,
    )
