"""A tree's equilibria: one by one, and as a list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ludens.equilibria.tree_records import (
    PERFECT,
    Coverage,
    EmptyThreat,
    TreeEquilibrium,
    outcomes_text,
)
from ludens.games.trees import CHANCE
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import counted, listed, number_text, payoff_text, payoff_writer
from ludens.runtime.errors import quoted
from ludens.views import SolutionView, View
from ludens.views.equilibria.wording import count_sentence, ended_early, positions_text, table_notes
from ludens.views.games.trees import (
    actions_by_label,
    belief_rows,
    beliefs_by_label,
    path_text,
    story,
    strategy_text,
    tree_blocks,
    tree_figures,
)

Details = TypeVar("Details", bound=Coverage)

_MAX_ROWS = 50
_MAX_NOTES = 12
_MAX_PICTURES = 6
_ADJECTIVES = {
    "nash": "Nash",
    "trembling-hand": "trembling-hand perfect",
    "perfect-bayesian": "perfect Bayesian",
}
_UNREACHED = (
    "Equilibria count as one if they differ only at information sets that a player's own earlier "
    "moves avoid."
)
_WEAK = (
    "These are weak perfect Bayesian equilibria, as in Mas-Colell, Whinston and Green: play is "
    "best given the beliefs, which follow Bayes's rule on the path of play and are free off it."
)
_CAVEATS = {
    "numerical": (
        "It was found numerically, as the limit of equilibria with minute trembles. It is checked "
        "to be sequential; that it is perfect is not proved."
    ),
    "not-sequential": "It is not sequential: no beliefs that trembles lead to support this play.",
}


class TreeEquilibriumView(View[TreeEquilibrium]):
    def content(self) -> dict[str, Any]:
        found = self.shown
        return {
            "path": found.path,
            "strategies": found.strategies,
            "payoffs": found.payoffs,
            "regret": found.regret,
            "exact": found.exact,
            "beliefs": beliefs_by_label(found.game, found.beliefs),
            "tags": found.tags,
            "notes": self.notes(),
        }

    def heading(self) -> str:
        return self.shown.game.heading()

    def describe(self) -> Sequence[Block]:
        found = self.shown
        pays = listed([*map(payoff_writer(found.payoffs), found.payoffs)])
        lead = f"This play pays {pays}, and its regret is {number_text(found.regret)}."
        outline = tree_blocks(found.game, found.policy, found.beliefs, title="The play")
        return [Text(lead, "lead"), *outline, *map(Text, self.notes())]

    def figures(self) -> Sequence[Figure]:
        found = self.shown
        return tree_figures(found.game, found.policy, found.beliefs, title="The play")

    def notes(self) -> tuple[str, ...]:
        caveats = (_CAVEATS[caveat] for caveat in self.shown.caveats)
        return (*map(self._threat, self.shown.threats), *caveats)

    def _threat(self, threat: EmptyThreat) -> str:
        tree, own = self.shown.game, threat.information_set
        chance = self.shown.policy.item(tree.first_moves[own] + threat.planned)
        often = "" if chance == 1 else f" with probability {number_text(chance)}"
        actions, pay = tree.actions(own), "more there, whatever it believes"
        if threat.payoffs:
            pay = " instead of ".join(map(payoff_text, threat.payoffs))
            root = threat.subgame
            pay += " there" if root is None else f" in the subgame after {tree.node_name(root)}"
        return (
            f"Empty threat: {tree.set_place(own)}, {tree.players[tree.owners[own]]} plans "
            f"{quoted(actions[threat.planned])}{often}, but {quoted(actions[threat.better])} "
            f"would pay {pay}."
        )


class ListView(SolutionView[Details]):
    """What the solutions of a tree share, whichever method made them."""

    def content(self) -> dict[str, Any]:
        tree = self.shown.game
        return {
            "summary": self.lead(),
            "concept": self.shown.concept,
            "players": tree.players,
            "actions": actions_by_label(tree),
            "complete": self.shown.complete,
            "every_pure_outcome": self.shown.complete or self.details.every_pure_outcome,
            "exact": self.shown.exact,
            "method": self.shown.method,
            "gap": " ".join(self._warnings()) or None,
            "equilibria": [equilibrium.content() for equilibrium in self.shown.equilibria],
            "segments": self.details.segments,
            "remarks": list(self._remarks()),
        }

    @property
    def _adjective(self) -> str:
        return _ADJECTIVES.get(self.shown.concept, self.shown.concept)

    def summary(self) -> str:
        """How many equilibria there are, as far as that is proved."""
        isolated = None if self.details.segments is None else not self.details.segments
        count = count_sentence(
            self.shown.equilibria, self._adjective, complete=self.shown.complete, isolated=isolated
        )
        if self.shown.complete or not self.details.every_pure_outcome:
            return count
        paid = {each.payoffs for each in self.shown.equilibria if each.pure}
        if not paid:
            return f"No pure {self._adjective} equilibrium exists. {count}"
        proved = f"Pure {self._adjective} equilibria have exactly {counted(len(paid), 'outcome')}"
        if len(paid) < len(self.shown.equilibria):
            return f"{proved}. {count}"
        return f"{proved}, and one equilibrium is listed for {'each' if len(paid) > 1 else 'it'}."

    def lead(self) -> str:
        """The `summary`, and the path of play of the first equilibrium that has no empty threat."""
        if not self.shown.equilibria:
            return self.summary()
        numbered = enumerate(self.shown.equilibria, 1)
        number, first = min(numbered, key=lambda entry: PERFECT not in entry[1].tags)
        if not (told := story(self.shown.game, first.policy)):
            return self.summary()
        subject = f"#{number}" if self.shown.equilibria[1:] else "it"
        if self.shown.concept == "nash" and self.details.has_one_perfect:
            subject += ", the only subgame-perfect equilibrium"
        subject += "," * (subject != "it")
        pays = listed([*map(payoff_writer(first.payoffs), first.payoffs)])
        return f"{self.summary()} In {subject} {told}, which pays {pays}."

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.lead(), "lead")]
        blocks += [Text(warning, "warning") for warning in self._warnings()]
        if self.shown.equilibria:
            blocks.append(self._table())
        if rows := list(self._belief_rows()):
            note = f"The first {_MAX_ROWS}; --json has them all." * (len(rows) > _MAX_ROWS)
            columns = ["#", "Player", "At", "Believes"]
            blocks.append(Table("Beliefs", columns, rows[:_MAX_ROWS], note=note))
        if self.details.segments:
            blocks.append(Text(_segments_text(self.details.segments)))
        return [
            *blocks,
            *map(Text, self._notes()),
            *(Text(line, "note") for line in self._remarks()),
        ]

    def figures(self) -> Sequence[Figure]:
        return [
            replace(figure, name=f"{figure.name}-{number}")
            for number, each in enumerate(self.shown.equilibria[:_MAX_PICTURES], 1)
            for figure in tree_figures(
                self.shown.game, each.policy, each.beliefs, title=f"Equilibrium {number}"
            )
        ]

    def _warnings(self) -> Iterator[str]:
        if self.shown.stopped:
            yield ended_early("the search", self.shown.stopped)
        if self.shown.gap and not self.shown.complete:
            yield self.shown.gap

    def _remarks(self) -> Iterator[str]:
        if self.shown.concept == "perfect-bayesian":
            yield _WEAK
        if self.details.merges:
            yield _UNREACHED
        if refuted := self.details.refuted:
            yield f"No sequential equilibrium supports {outcomes_text(refuted)}."

    def _table(self) -> Table:
        tree, shown = self.shown.game, self.shown.equilibria[:_MAX_ROWS]
        # Where each player has one set, the strategies are the path.
        has_paths = any(len(tree.sets_of(k)) > 1 for k in range(len(tree.players)))
        has_paths = has_paths and tree.owners[tree.sets[0]] != CHANCE
        written = payoff_writer(paid for each in shown for paid in each.payoffs)
        rows = [
            [
                str(number),
                *([path_text(tree, each.policy)] if has_paths else []),
                *(strategy_text(tree, each.policy, k) for k in range(len(tree.players))),
                written(*each.payoffs),
                ", ".join(tag for tag in each.tags if tag != self.shown.concept),
            ]
            for number, each in enumerate(shown, 1)
        ]
        columns = [
            "#",
            *["Path of play"] * bool(has_paths),
            *tree.players,
            "Payoffs",
            "Refinements",
        ]
        if not any(row[-1] for row in rows):
            columns, rows = columns[:-1], [row[:-1] for row in rows]
        title = f"{self._adjective[0].upper()}{self._adjective[1:]} equilibria"
        return Table(title, columns, rows, note=table_notes(self.shown.equilibria, len(shown)))

    def _belief_rows(self) -> Iterator[list[str]]:
        for number, each in enumerate(self.shown.equilibria[:_MAX_ROWS], 1):
            if each.beliefs is not None:
                yield from (
                    [str(number), *row] for row in belief_rows(self.shown.game, each.beliefs)
                )

    def _notes(self) -> Iterator[str]:
        """Each note once, after the numbers of the equilibria that share it."""
        sharing: dict[str, list[int]] = {}
        for position, each in enumerate(self.shown.equilibria[:_MAX_ROWS]):
            for note in each.notes:
                sharing.setdefault(note, []).append(position)
        for note, positions in list(sharing.items())[:_MAX_NOTES]:
            yield f"{positions_text(positions, _MAX_NOTES)}: {note}"
        if len(sharing) > _MAX_NOTES:
            yield f"--json has {counted(len(sharing) - _MAX_NOTES, 'more note')}."


class CoverageView(ListView[Coverage]):
    """A list of equilibria under one concept."""


def _segments_text(segments: Sequence[Sequence[int]]) -> str:
    groups = [f"of {positions_text(own, _MAX_NOTES)}" for own in segments[:_MAX_NOTES]]
    if len(segments) > len(groups):
        groups.append(f"of {len(segments) - len(groups):,} more groups, which --json has")
    return f"Also equilibria: every mixture {'; '.join(groups)}."
