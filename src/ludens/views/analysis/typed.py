"""The analysis of a game with private types: the concepts side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ludens.analysis.rational import BAYES_NASH
from ludens.equilibria.typed.criteria import PRIOR_FREE, agents
from ludens.results import Block, Figure, Section, Solution, Table, Text
from ludens.results.charts import ShareChart, Shares
from ludens.results.values import counted, listed
from ludens.views.analysis.treatment import Treatment
from ludens.views.equilibria.typed import WORDING, guarantee_text
from ludens.views.equilibria.wording import strategy_text

_MAX_TYPES_COMPARED = 24
_MAX_ACTIONS_DRAWN = 8


class TypedTreatment(Treatment):
    def character(self) -> str:
        game = self.game
        unsure = [
            player
            for player, own in zip(game.players, game.possible, strict=True)
            if len(own) < len(game.states)
        ]
        knowledge = (
            f"{listed(unsure)} cannot always tell which" if unsure else "everyone knows which"
        )
        text = f"The game has {counted(len(game.states), 'state')}, and {knowledge} holds."
        if not game.prior:
            text += " There is no prior, so rational play depends on how players treat uncertainty."
        return text

    def verdicts(self) -> Iterator[str]:
        if self.nash:
            yield self.nash.summary()
        # Each of these two implies every concept after it.
        for concept in PRIOR_FREE[:2]:
            if (solution := self.rational[concept]) and solution.equilibria:
                yield f"{solution.summary()} Such play is best whatever the prior."
                return
        if solution and solution.complete:
            yield "No play is best in every state: there is no dominant or ex-post equilibrium."

    def game_blocks(self) -> Sequence[Block]:
        """The game without a section for each state, so that the sections are the four answers."""
        return [
            replace(own, title=f"{block.title}. {own.title}")
            if isinstance(block, Section) and isinstance(own, Table)
            else own
            for block in self.game.describe()
            for own in (block.blocks if isinstance(block, Section) else [block])
        ]

    def game_pictured(self) -> Sequence[Block]:
        """The states' tables stand side by side, so they need their note only once."""
        *others, last = self.game_blocks()
        return [*(replace(own, note="") if isinstance(own, Table) else own for own in others), last]

    def figures(self) -> Sequence[Figure]:
        """The first equilibrium of the first concept that has one."""
        solved = [own for own in self.rational.answers.values() if own and own.equilibria]
        if not solved or max(self.game.shape) > _MAX_ACTIONS_DRAWN:
            return []
        game, first = self.game, solved[0].equilibria[0]
        types = agents(game)[:_MAX_TYPES_COMPARED]
        actions = list(
            dict.fromkeys(label for player, _ in types for label in game.actions[player])
        )
        values = []
        for player, kind in types:
            chances = dict(zip(game.actions[player], first.strategies[player][kind], strict=True))
            values.append([float(chances.get(action, 0)) for action in actions])
        name = solved[0].concept.replace("nash", "Nash")
        return [
            ShareChart(
                name="strategies",
                title=f"{name[0].upper()}{name[1:]} equilibrium"
                + " #1" * (len(solved[0].equilibria) > 1),
                caption="One bar for each type, divided among the actions that it plays."
                + f" Only the first {len(types)} types are drawn." * (types != agents(game)),
                bars=[game.name_of(*each) for each in types],
                panels=[Shares("", actions, values)],
            )
        ]

    def content(self) -> Mapping[str, Any]:
        entries = super().content()
        return {**entries, "equilibria": entries[BAYES_NASH].get("equilibria", [])}

    def describe(self) -> Sequence[Block]:
        game, rows = self.game, []
        for concept, solution in self.rational.answers.items():
            if not solution:
                continue
            heading = [concept, _count(solution)]
            if not solution.equilibria:
                rows.append([*heading, "", "", ""])
            for first in solution.equilibria[:1]:
                for player, kind in agents(game)[:_MAX_TYPES_COMPARED]:
                    plays = strategy_text(game.tables[0], player, first.strategies[player][kind])
                    worth = f"{WORDING[concept][1].lower()} {guarantee_text(first, player, kind)}"
                    rows.append([*heading, game.name_of(player, kind), plays, worth])
                    heading = ["", ""]
        note = "The first equilibrium of each kind; `ludens solve --concept NAME` lists the rest."
        if len(agents(game)) > _MAX_TYPES_COMPARED:
            note += f" Only the first {_MAX_TYPES_COMPARED} types are shown."
        columns = ["Concept", "Number", "Who", "Plays", "Gets"]
        table = Table("The concepts side by side", columns, rows, len(columns), note)
        # The opening has said if there is no prior.
        missing = self.rational.unavailable.items()
        reasons = {why: None for key, why in missing if game.prior or key != BAYES_NASH}
        return [*[table] * bool(rows), *(Text(why, "note") for why in reasons)]

    def traits(self) -> Mapping[str, Any]:
        game = self.game
        return {
            "actions": game.actions,
            "states": game.states,
            "types": game.type_names,
            "prior": game.prior,
        }


def _count(solution: Solution[Any]) -> str:
    count = len(solution.equilibria)
    if not solution.complete:
        return f"at least {count:,}" if count else "unknown"
    if solution.segments is None and count > 1:
        return f"{count:,} extreme"
    return "infinite" if solution.segments else f"{count:,}" if count else "none"
