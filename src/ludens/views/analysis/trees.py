"""The analysis of a tree: its kind, what happens in it, and which threats are empty."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from ludens.games.numbers import Number
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.sequences import recall_fault
from ludens.results import Block, Figure, Section, Solution, Table, Text
from ludens.results.values import counted, listed, payoff_text
from ludens.views.analysis.parts import amounts, details
from ludens.views.analysis.tables import play_verdict
from ludens.views.analysis.treatment import Treatment
from ludens.views.equilibria.trees.whole_plans import WholePlansView
from ludens.views.games.trees import story, tree_blocks, tree_figures

_MAX_PICTURES = 4
_MAX_NAMED = 4
_THREAT = "Empty threat: "
# Printed for each concept: equilibria, and paragraphs about them.
_MAX_SHOWN = 6
_MAX_REMARKS = 4
_NAMES = {
    "nash": "Nash equilibria",
    "subgame_perfect": "Subgame-perfect equilibria",
    "sequential": "Sequential equilibria",
    "signalling": "Signalling",
    "normal_form": "Equilibria of the reduced normal form",
}


class TreeTreatment(Treatment):
    @cached_property
    def _lapse(self) -> str | None:
        return recall_fault(self.game)

    def character(self) -> str:
        """The players, what they see, chance, and whether their interests are opposed."""
        tree, rational = self.game, self.rational
        count = len(tree.players)
        total = Fraction(sum(tree.leaf_payoffs[:, 0].tolist()), tree.denominator)
        opposed = count > 1 and tree.is_constant_sum
        kind = ("constant-sum " if total else "zero-sum ") * opposed
        kind += "signalling game" if rational.signalling else "game"
        seen = "perfect" if tree.has_perfect_information else "imperfect"
        luck = "moves by chance" if tree.sets_of(CHANCE) else "no chance"
        return (
            f"This is a {kind} for {counted(count, 'player')}, with {seen} information and {luck}. "
            f"Its tree has {counted(len(tree), 'node')}."
            + f" The payoffs always add up to {payoff_text(total)}."
            * bool(opposed and total)
        )

    def verdicts(self) -> Iterator[str]:
        """What happens under the strongest concept, and which Nash equilibria it sets aside."""
        tree, rational = self.game, self.rational
        if self._lapse:
            yield (
                f"{self._lapse} Mixing whole plans in advance and mixing move by move can then "
                "give different results, and the usual refinements do not apply."
            )
        if plans := rational.normal_form:
            table = plans.answer
            paid = list(dict.fromkeys(amounts(each.payoffs) for each in table.equilibria))
            if not plans.absent:
                yield f"Suppose that whole plans are mixed in advance. {play_verdict(table, None)}"
            elif paid:
                found = "; or ".join(paid[:_MAX_NAMED])
                yield f"If plans may also mix at each move, an equilibrium pays {found}."
        if signals := rational.signalling:
            best = [each.assessment for each in signals.equilibria if each.d1]
            told = story(tree, best[0].policy) if len(best) == 1 and not signals.continua else ""
            yield signals.summary() + f" In the one that survives D1, {told}." * bool(told)
            if rational.nash and rational.nash.segments and not signals.continua:
                yield "Its Nash equilibria are infinitely many, since many can share one outcome."
        elif strongest := self._strongest:
            yield f"{strongest.summary()} {_outcomes(tree, strongest)}"
        if rational.nash and (threats := _threats(rational.nash, self._strongest)):
            yield threats

    def game_blocks(self) -> Sequence[Block]:
        title, play = self._plays()[0]
        return tree_blocks(self.game, *play, title=title)

    def game_pictured(self) -> Sequence[Block]:
        (figure,) = tree_figures(self.game)
        return [replace(figure, name="game")]

    def figures(self) -> Sequence[Figure]:
        return [
            replace(figure, name=figure.name + f"-{number}" * (number > 1))
            for number, (title, play) in enumerate(self._plays(), 1)
            for figure in tree_figures(self.game, *play, title=title)
        ]

    def _plays(self) -> list[tuple[str, tuple[Any, ...]]]:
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
        elif solution := self._strongest:
            name, several = solution.concept.capitalize(), len(solution.equilibria) > 1
            titled = [
                (f"{name} equilibrium" + f" #{number}" * several, each)
                for number, each in enumerate(solution.equilibria, 1)
            ]
        plays: dict[Any, tuple[str, tuple[Any, ...]]] = {}
        for title, each in titled:
            plays.setdefault(each.payoffs, (title, (each.policy, each.beliefs)))
        return list(plays.values())[:_MAX_PICTURES] or [("The tree", ())]

    def traits(self) -> Mapping[str, Any]:
        return {
            "nodes": len(self.game),
            "perfect_information": self.game.has_perfect_information,
            "perfect_recall": not self._lapse,
            "constant_sum": self.game.is_constant_sum,
        }

    @property
    def _strongest(self) -> Solution[Any] | None:
        """The most demanding concept that has an equilibrium to show, and tells more."""
        found = [self.rational.sequential, self.rational.subgame_perfect, self.nash]
        if self.nash and self.nash.game.has_perfect_information:
            # Beliefs add nothing here, and subgame perfection is the familiar name.
            del found[0]
        elif (
            self.rational.sequential
            and (perfect := self.rational.subgame_perfect)
            and self._refines
        ):
            paid = [
                {each.payoffs for each in own.equilibria}
                for own in (self.rational.sequential, perfect)
            ]
            if perfect.every_pure_outcome and paid[0] == paid[1]:
                del found[0]
        return next((each for each in found if each and each.equilibria), None)

    @property
    def _refines(self) -> bool:
        """Whether subgame perfection has more to show than the tags on the Nash equilibria."""
        if not self.rational.subgame_perfect:
            return False
        perfect = self.rational.subgame_perfect.equilibria
        tagged = [each for each in self.rational.equilibria if "subgame-perfect" in each.tags]
        return len(tagged) != len(perfect) or 1 < len(tagged) < len(self.rational.equilibria)

    def describe(self) -> Sequence[Block]:
        shown: list[Any] = [self.nash, self.rational.normal_form]
        if self._refines and not self.rational.signalling:
            shown.append(self.rational.subgame_perfect)
        if self.rational.sequential and not self.rational.sequential.game.has_perfect_information:
            shown.append(self.rational.signalling or self.rational.sequential)
        else:
            shown.append(self.rational.signalling)
        sections = [
            Section(name, list(_brief(result, key)))
            for key, name in _NAMES.items()
            if (result := self.rational[key]) and any(result is each for each in shown)
        ]
        return [*sections, *self._omissions()]

    def _omissions(self) -> Iterator[Text]:
        large, late = self.omitted(
            {key: key.replace("_", "-") for key in _NAMES} | {"nash": "Nash"}
        )
        if large:
            advice = (
                "" if self._lapse else " `ludens solve GAME --concept NAME` takes larger trees."
            )
            yield Text(f"Left out because of the tree's size: {large} equilibria.{advice}", "note")
        if late:
            yield Text(f"Not done before the work ended: {late} equilibria.", "warning")


def _brief(result: Any, key: str) -> Iterator[Block]:
    """A concept's description, cut to its first equilibria and remarks."""
    if key in ("signalling", "normal_form"):
        # The opening has made the remarks on whole plans.
        made = " ".join(WholePlansView(result).remarks()) if key == "normal_form" else ""
        yield from (block for block in details(result) if getattr(block, "text", None) != made)
        return
    remarks, cut = 0, False
    for block in details(result):
        if isinstance(block, Table):
            rows = [row for row in block.rows if int(str(row[0])) <= _MAX_SHOWN]
            rows = rows[: 3 * _MAX_SHOWN]
            title = "" if block.title == _NAMES[key] else block.title
            shorter = len(rows) < len(block.rows)
            cut |= shorter
            yield replace(block, title=title, rows=rows, note="" if shorter else block.note)
            continue
        remarks += (is_remark := isinstance(block, Text) and block.role == "body")
        if not is_remark or remarks <= _MAX_REMARKS:
            yield block
    if cut or remarks > _MAX_REMARKS:
        advice = f"`ludens solve GAME --concept {result.concept}` gives more."
        yield Text(f"This is only the start of the list. {advice}", "note")


def _outcomes(tree: Tree, solution: Solution[Any]) -> str:
    equilibria = solution.equilibria
    paid = list(dict.fromkeys(_pair(each.payoffs) for each in equilibria))
    subject = "it" if len(equilibria) == 1 else "each"
    if len(paid) > 1:
        if len(paid) > _MAX_NAMED:
            return f"They lead to {len(paid):,} different lists of payoffs."
        return f"They pay {listed(paid, 'or')}."
    pays = f"pays {amounts(equilibria[0].payoffs)}"
    stories = {story(tree, each.policy) for each in equilibria}
    if len(stories) == 1 and (told := stories.pop()):
        return f"In {subject} {told}, which {pays}."
    return f"{subject.capitalize()} {pays}."


def _threats(nash: Solution[Any], refined: Solution[Any] | None) -> str:
    # An equilibrium does not rest on its threat if credible play earns the same.
    credible = (
        {each.payoffs for each in refined.equilibria} if refined and refined is not nash else ()
    )
    threats = {
        number: each.notes[0].removeprefix(_THREAT)
        for number, each in enumerate(nash.equilibria, 1)
        if each.payoffs not in credible and each.threats
    }
    if not threats:
        return ""
    first = min(threats)
    if len(threats) == 1:
        return f"Nash equilibrium #{first} rests on an empty threat: {threats[first]}"
    which = f"Nash equilibria {listed([f'#{number}' for number in threats])}"
    if len(threats) > _MAX_NAMED:
        which = f"Of the {len(nash.equilibria):,} Nash equilibria listed, {len(threats):,}"
    return f"{which} rest on empty threats. In #{first}, {threats[first]}"


def _pair(payoffs: Sequence[Number]) -> str:
    return f"({', '.join(map(payoff_text, payoffs))})"
