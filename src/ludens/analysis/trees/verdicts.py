"""The plain sentences on a tree: its kind, what happens in it, and which threats are empty."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from ludens.analysis.trees.rational import TreeRational, signalling_verdict
from ludens.analysis.verdicts import amounts, play_verdict
from ludens.equilibria.concepts.outcomes import payoff_text
from ludens.equilibria.trees.wording import story
from ludens.games.numbers import Number
from ludens.games.trees import CHANCE, Tree
from ludens.results import Solution
from ludens.results.values import counted, listed

_MAX_NAMED = 4
_THREAT = "Empty threat: "


def character(tree: Tree, rational: TreeRational) -> str:
    """The players, what they see, chance, and whether their interests are opposed."""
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


def paragraphs(tree: Tree, rational: TreeRational) -> Iterator[str]:
    """What happens under the strongest concept, and which Nash equilibria it sets aside."""
    if rational.lapse:
        yield (
            f"{rational.lapse} Mixing whole plans in advance and mixing move by move can then "
            "give different results, and the usual refinements do not apply."
        )
    if plans := rational.normal_form:
        table = plans.answer
        paid = list(dict.fromkeys(amounts(each.payoffs) for each in table.equilibria))
        if not plans.is_searched:
            yield f"Suppose that whole plans are mixed in advance. {play_verdict(table, None)}"
        elif paid:
            found = "; or ".join(paid[:_MAX_NAMED])
            yield f"If plans may also mix at each move, an equilibrium pays {found}."
    if signals := rational.signalling:
        best = [each.assessment for each in signals.equilibria if each.d1]
        told = story(tree, best[0].policy) if len(best) == 1 and not signals.continua else ""
        yield signalling_verdict(signals) + f" In the one that survives D1, {told}." * bool(told)
        if rational.nash and rational.nash.segments and not signals.continua:
            yield "Its Nash equilibria are infinitely many, since many can share one outcome."
    elif strongest := rational.strongest:
        yield f"{strongest.summary()} {_outcomes(tree, strongest)}"
    if rational.nash and (threats := _threats(rational.nash, rational.strongest)):
        yield threats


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
        number: notes[0].removeprefix(_THREAT)
        for number, each in enumerate(nash.equilibria, 1)
        if each.payoffs not in credible
        and (notes := [note for note in each.notes if note.startswith(_THREAT)])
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
