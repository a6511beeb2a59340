"""The section on rational players in a tree: Nash equilibria and the affordable refinements."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import comb
from typing import Any

from ludens.analysis.parts import TOO_LARGE, details, ended
from ludens.analysis.plans import table_of_plans
from ludens.equilibria.signalling import is_signalling
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.sequences import recall_fault
from ludens.results import Block, Result, Section, Solution, Table, Text
from ludens.results.values import counted, listed
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits import analysis as limits
from ludens.runtime.limits.trees import MAX_LISTED_NODES
from ludens.solving.signal import signal
from ludens.solving.solve import solve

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


@dataclass(frozen=True, kw_only=True)
class TreeRational(Result):
    """What rational players do in a tree. A concept that was not worked out is None.

    Attributes:
        normal_form: With imperfect recall, the equilibria in mixtures of whole plans.
        lapse: With imperfect recall, what is forgotten and where.
        unavailable: The reason for each concept that is None, by the name of its field.
    """

    nash: Solution[Any] | None = None
    subgame_perfect: Solution[Any] | None = None
    sequential: Solution[Any] | None = None
    signalling: Any = None
    normal_form: Solution[Any] | None = None
    lapse: str | None = None
    unavailable: Mapping[str, str]

    @property
    def equilibria(self) -> Sequence[Any]:
        """The Nash equilibria."""
        return self.nash.equilibria if self.nash else ()

    @property
    def complete(self) -> bool:
        """Whether it is proved that there is no other (extreme) Nash equilibrium."""
        return bool(self.nash and self.nash.complete)

    @property
    def strongest(self) -> Solution[Any] | None:
        """The most demanding concept that has an equilibrium to show, and tells more."""
        found = [self.sequential, self.subgame_perfect, self.nash]
        if self.nash and self.nash.game.has_perfect_information:
            # Beliefs add nothing here, and subgame perfection is the familiar name.
            del found[0]
        elif self.sequential and (perfect := self.subgame_perfect) and self._refines:
            paid = [{each.payoffs for each in own.equilibria} for own in (self.sequential, perfect)]
            if perfect.every_pure_outcome and paid[0] == paid[1]:
                del found[0]
        return next((each for each in found if each and each.equilibria), None)

    @property
    def _refines(self) -> bool:
        """Whether subgame perfection has more to show than the tags on the Nash equilibria."""
        if not self.subgame_perfect:
            return False
        perfect = self.subgame_perfect.equilibria
        tagged = [each for each in self.equilibria if "subgame-perfect" in each.tags]
        return len(tagged) != len(perfect) or 1 < len(tagged) < len(self.equilibria)

    def content(self) -> Mapping[str, Any]:
        entries: dict[str, Any] = {"complete": False, "equilibria": []}
        for key in _NAMES:
            if result := getattr(self, key):
                entry = {**result.content(), "stopped": result.stopped}
            else:
                entry = {"unavailable": self.unavailable[key]}
            entries |= entry if key == "nash" else {key: entry}
        return entries

    def heading(self) -> str:
        return "What rational players do"

    def describe(self) -> Sequence[Block]:
        shown: list[Result | None] = [self.nash, self.normal_form]
        if self._refines and not self.signalling:
            shown.append(self.subgame_perfect)
        if self.sequential and not self.sequential.game.has_perfect_information:
            shown.append(self.signalling or self.sequential)
        else:
            shown.append(self.signalling)
        sections = [
            Section(name, list(_brief(result, key)))
            for key, name in _NAMES.items()
            if (result := getattr(self, key)) and any(result is each for each in shown)
        ]
        return [*sections, *self._omissions()]

    def _omissions(self) -> Iterator[Text]:
        def names(reason: str) -> str:
            left_out = [key for key in _NAMES if self.unavailable.get(key) == reason]
            return listed([key.replace("_", "-").replace("nash", "Nash") for key in left_out])

        if large := names(TOO_LARGE):
            advice = "" if self.lapse else " `ludens solve GAME --concept NAME` takes larger trees."
            yield Text(f"Left out because of the tree's size: {large} equilibria.{advice}", "note")
        if self.stopped and (late := names(ended(self.stopped))):
            yield Text(f"Not done before the work ended: {late} equilibria.", "warning")


def rational_play(tree: Tree) -> TreeRational:
    """Apply each concept that suits the tree, until the budget ends."""
    lapse, stopped = recall_fault(tree), None
    found: dict[str, Any] = {}
    unavailable = _ruled_out(tree, lapse)
    wanted = [key for key in _NAMES if key not in unavailable]
    for key in wanted:
        budget = current_budget()
        try:
            budget.check()
            # A search for every equilibrium must leave some of a time limit to the later concepts.
            share = 1 if key == wanted[-1] or len(tree) > MAX_LISTED_NODES else 0.6
            with limited(max(share * budget.remaining, 1e-9)):
                result = _solved(tree, key)
            if isinstance(result, Solution) and result.details is None:
                raise Stopped(result.stopped)
        except Stopped as stop:
            stopped = str(stop)
            unavailable[key] = ended(stopped)
            continue
        except InputError as refusal:
            unavailable[key] = str(refusal)
            continue
        if result:
            found[key], stopped = result, result.stopped or stopped
        else:
            unavailable[key] = TOO_LARGE
    return TreeRational(lapse=lapse, unavailable=unavailable, stopped=stopped, **found)


def _solved(tree: Tree, key: str) -> Result | None:
    if key == "signalling":
        return signal(tree)
    if key == "normal_form":
        return solve(tree) if table_of_plans(tree) else None
    if key == "nash" and _has_many_idle_mixtures(tree):
        return solve(tree, method="pure")
    return solve(tree, concept=key.replace("_", "-"))


def _has_many_idle_mixtures(tree: Tree) -> bool:
    """Whether a small tree, like the ultimatum game, has plans whose mixtures take seconds to list.

    With perfect information nobody needs to mix, so an overview can do without them.
    """
    if len(tree.players) != 2 or not tree.has_perfect_information:
        return False
    table = table_of_plans(tree)
    return bool(table and comb(sum(table.shape), table.shape[0]) > limits.MAX_SUPPORTS_OF_PLANS)


def _ruled_out(tree: Tree, lapse: str | None) -> dict[str, str]:
    if lapse:
        return {key: lapse for key in _NAMES if key != "normal_form"}
    reasons = {"normal_form": "This is given only for a game with imperfect recall."}
    players = len(tree.players)
    most = limits.MAX_NODES_OF_TWO if players == 2 else limits.MAX_NODES_OF_MANY
    if players == 1 or (players == 2 and tree.is_constant_sum):
        most = limits.MAX_NODES_OPPOSED
    if len(tree) > most and not tree.has_perfect_information:
        reasons |= dict.fromkeys(["nash", "subgame_perfect"], TOO_LARGE)
    if len(tree) > limits.MAX_NODES_WITH_BELIEFS:
        reasons |= dict.fromkeys(["sequential", "signalling"], TOO_LARGE)
    # `signal` also takes a sender with nothing to hide, which nobody would call signalling.
    if tree.has_perfect_information or not tree.sets_of(CHANCE) or not is_signalling(tree):
        reasons["signalling"] = "This is for signalling games."
    return reasons


def signalling_verdict(signals: Any) -> str:
    """Its summary in terms of outcomes, since beside it the Nash equilibria are counted singly."""
    count, summary = len(signals.equilibria), signals.summary()
    if signals.continua:
        return summary
    return summary.replace(
        counted(count, "equilibrium", "equilibria"), counted(count, "outcome"), 1
    )


def _brief(result: Any, key: str) -> Iterator[Block]:
    """A concept's description, cut to its first equilibria and remarks."""
    if key == "signalling":
        yield from [Text(signalling_verdict(result)), *details(result)[1:]]
        return
    if key == "normal_form":
        # The opening has made these remarks.
        made = " ".join(result.remarks)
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
