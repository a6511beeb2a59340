"""The equilibria of a tree, as users receive them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.records import mixture_text
from ludens.equilibria.trees.wording import (
    history_text,
    path_text,
    positions_text,
    sets_on_path,
    story,
    strategy_text,
)
from ludens.equilibria.wording import count_sentence, ended_early, table_notes
from ludens.games.numbers import Number
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import Behaviour, Policy, as_policy, assess_policy, behaviour_of
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.values import counted, listed, number_text

PERFECT = "subgame-perfect"
_MAX_ROWS = 50
_MAX_NOTES = 12
_MAX_PICTURES = 6
_ADJECTIVES = {
    "nash": "Nash",
    "trembling-hand": "trembling-hand perfect",
    "perfect-bayesian": "perfect Bayesian",
}


@dataclass(frozen=True, eq=False)
class TreeEquilibrium:
    """Play at every information set, with payoffs and regret recomputed from the tree.

    Attributes:
        regret: The most that any one player gains by changing its whole strategy.
        beliefs: For each node, its probability within its information set.
        tags: The refinements that it is proved to meet, such as ``"subgame-perfect"``.
        notes: Sentences about it, such as one on an empty threat.
    """

    game: Tree = field(repr=False)
    policy: Policy = field(repr=False)
    payoffs: tuple[Number, ...]
    regret: Number
    beliefs: NDArray[Any] | None = field(default=None, repr=False)
    tags: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @cached_property
    def strategies(self) -> Behaviour:
        """For each player, each information set's label and its probabilities in action order."""
        return behaviour_of(self.game, self.policy)

    @property
    def exact(self) -> bool:
        return not isinstance(self.regret, float)

    @cached_property
    def pure(self) -> bool:
        return bool(np.count_nonzero(self.policy) == self.game.sets_of(CHANCE).start)

    @property
    def path(self) -> list[dict[str, Any]] | None:
        """The path of play: who plays what at each set that is reached. None if it is vast."""
        tree = self.game
        if (reached := sets_on_path(tree, self.policy)) is None:
            return None
        return [
            {
                "player": tree.players[tree.owners[own]],
                "set": tree.labels[own],
                "name": tree.set_name(own),
                "plays": {
                    action: self.policy.item(move)
                    for action, move in zip(tree.actions(own), tree.moves_at(own), strict=True)
                    if self.policy[move]
                },
            }
            for own in reached
            if tree.owners[own] != CHANCE
        ]

    def content(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "strategies": self.strategies,
            "payoffs": self.payoffs,
            "regret": self.regret,
            "exact": self.exact,
            "beliefs": self._beliefs_by_label(),
            "tags": self.tags,
            "notes": self.notes,
        }

    def _beliefs_by_label(self) -> list[dict[str, list[Number]]] | None:
        if self.beliefs is None:
            return None
        tree, members = self.game, self.game.members
        return [
            {tree.labels[own]: self.beliefs[members[own]].tolist() for own in tree.sets_of(player)}
            for player in range(len(tree.players))
        ]


def checked(
    tree: Tree,
    policy: Sequence[Number] | Policy,
    *,
    beliefs: Sequence[Number] | NDArray[Any] | None = None,
    tags: Iterable[str] = (),
    notes: Iterable[str] = (),
) -> TreeEquilibrium:
    """A solver's policy with its true payoffs and regret. The caller judges that regret."""
    policy = as_policy(tree, policy)
    worth = assess_policy(tree, policy)
    held = None if beliefs is None else np.asarray(beliefs)
    return TreeEquilibrium(
        tree, policy, worth.payoffs, worth.regret, held, tuple(tags), tuple(notes)
    )


@dataclass(frozen=True, kw_only=True)
class TreeSolution(Result):
    """A list of a tree's equilibria under one concept.

    Attributes:
        complete: Whether it is proved that every other equilibrium lies between those listed.
        gap: Why the list may be incomplete.
        segments: Groups of positions in the list, such that every mixture of a group's members is
            an equilibrium too. None if they were not worked out.
        remarks: Sentences about the list as a whole.
        every_pure_outcome: Whether it is proved that every pure equilibrium pays the same as a
            pure one in the list.
        has_one_perfect: Whether backward induction proved that only one is subgame perfect.
    """

    game: Tree
    concept: str
    equilibria: tuple[TreeEquilibrium, ...]
    complete: bool
    method: str
    gap: str = ""
    segments: tuple[tuple[int, ...], ...] | None = None
    remarks: tuple[str, ...] = ()
    every_pure_outcome: bool = False
    has_one_perfect: bool = False

    @property
    def exact(self) -> bool:
        """Whether every number is an exact fraction."""
        return all(equilibrium.exact for equilibrium in self.equilibria)

    def content(self) -> dict[str, Any]:
        tree = self.game
        return {
            "summary": self.lead(),
            "concept": self.concept,
            "players": tree.players,
            "actions": [
                {tree.labels[own]: tree.actions(own) for own in tree.sets_of(player)}
                for player in range(len(tree.players))
            ],
            "complete": self.complete,
            "every_pure_outcome": self.complete or self.every_pure_outcome,
            "exact": self.exact,
            "method": self.method,
            "gap": " ".join(self._warnings()) or None,
            "equilibria": [equilibrium.content() for equilibrium in self.equilibria],
            "segments": self.segments,
            "remarks": self.remarks,
        }

    def heading(self) -> str:
        return self.game.heading()

    @property
    def _adjective(self) -> str:
        return _ADJECTIVES.get(self.concept, self.concept)

    def summary(self) -> str:
        """How many equilibria there are, as far as that is proved."""
        isolated = None if self.segments is None else not self.segments
        count = count_sentence(
            self.equilibria, self._adjective, complete=self.complete, isolated=isolated
        )
        if self.complete or not self.every_pure_outcome:
            return count
        paid = {each.payoffs for each in self.equilibria if each.pure}
        if not paid:
            return f"No pure {self._adjective} equilibrium exists. {count}"
        proved = f"Pure {self._adjective} equilibria have exactly {counted(len(paid), 'outcome')}"
        if len(paid) < len(self.equilibria):
            return f"{proved}. {count}"
        return f"{proved}, and one equilibrium is listed for {'each' if len(paid) > 1 else 'it'}."

    def lead(self) -> str:
        """The `summary`, and the path of play of the first equilibrium that has no empty threat."""
        if not self.equilibria:
            return self.summary()
        numbered = enumerate(self.equilibria, 1)
        number, first = min(numbered, key=lambda entry: PERFECT not in entry[1].tags)
        if not (told := story(self.game, first.policy)):
            return self.summary()
        subject = f"#{number}" if self.equilibria[1:] else "it"
        if self.concept == "nash" and self.has_one_perfect:
            subject += ", the only subgame-perfect equilibrium"
        subject += "," * (subject != "it")
        pays = listed([number_text(payoff, decimal=True) for payoff in first.payoffs])
        return f"{self.summary()} In {subject} {told}, which pays {pays}."

    def describe(self) -> Sequence[Block]:
        blocks: list[Block] = [Text(self.lead(), "lead")]
        blocks += [Text(warning, "warning") for warning in self._warnings()]
        if self.equilibria:
            blocks.append(self._table())
        if rows := list(self._belief_rows()):
            note = f"The first {_MAX_ROWS}; --json has them all." * (len(rows) > _MAX_ROWS)
            columns = ["#", "Player", "At", "Believes"]
            blocks.append(Table("Beliefs", columns, rows[:_MAX_ROWS], note=note))
        if self.segments:
            blocks.append(Text(_segments_text(self.segments)))
        return [*blocks, *map(Text, self._notes()), *(Text(line, "note") for line in self.remarks)]

    def figures(self) -> Sequence[Figure]:
        from ludens.games.trees.pictures import tree_figures

        return [
            replace(figure, name=f"{figure.name}-{number}")
            for number, each in enumerate(self.equilibria[:_MAX_PICTURES], 1)
            for figure in tree_figures(
                self.game, each.policy, each.beliefs, title=f"Equilibrium {number}"
            )
        ]

    def _warnings(self) -> Iterator[str]:
        if self.stopped:
            yield ended_early("the search", self.stopped)
        if self.gap and not self.complete:
            yield self.gap

    def _table(self) -> Table:
        tree, shown = self.game, self.equilibria[:_MAX_ROWS]
        # Where each player has one set, the strategies are the path.
        has_paths = any(len(tree.sets_of(k)) > 1 for k in range(len(tree.players)))
        has_paths = has_paths and tree.owners[tree.sets[0]] != CHANCE
        rows = [
            [
                str(number),
                *([path_text(tree, each.policy)] if has_paths else []),
                *(strategy_text(tree, each.policy, k) for k in range(len(tree.players))),
                ", ".join(number_text(payoff, decimal=True) for payoff in each.payoffs),
                ", ".join(tag for tag in each.tags if tag != self.concept),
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
        return Table(title, columns, rows, note=table_notes(self.equilibria, len(shown)))

    def _belief_rows(self) -> Iterator[list[str]]:
        for number, each in enumerate(self.equilibria[:_MAX_ROWS], 1):
            if each.beliefs is not None:
                yield from ([str(number), *row] for row in belief_rows(self.game, each.beliefs))

    def _notes(self) -> Iterator[str]:
        """Each note once, after the numbers of the equilibria that share it."""
        sharing: dict[str, list[int]] = {}
        for position, each in enumerate(self.equilibria[:_MAX_ROWS]):
            for note in each.notes:
                sharing.setdefault(note, []).append(position)
        for note, positions in list(sharing.items())[:_MAX_NOTES]:
            yield f"{positions_text(positions, _MAX_NOTES)}: {note}"
        if len(sharing) > _MAX_NOTES:
            yield f"--json has {counted(len(sharing) - _MAX_NOTES, 'more note')}."


def belief_rows(tree: Tree, beliefs: NDArray[Any]) -> Iterator[list[str]]:
    """The player, the set and what is believed there, for the first sets of several nodes."""
    members = tree.members[: tree.sets_of(CHANCE).start]
    unsure = [(own, nodes) for own, nodes in enumerate(members) if len(nodes) > 1]
    for own, nodes in unsure[: _MAX_ROWS + 1]:
        histories = [f"({history_text(tree, node)})" for node in nodes]
        believed = mixture_text(histories, beliefs[nodes].tolist())
        yield [tree.players[tree.owners[own]], tree.set_name(own), believed]


def _segments_text(segments: Sequence[Sequence[int]]) -> str:
    groups = [f"of {positions_text(own, _MAX_NOTES)}" for own in segments[:_MAX_NOTES]]
    if len(segments) > len(groups):
        groups.append(f"of {len(segments) - len(groups):,} more groups, which --json has")
    return f"Also equilibria: every mixture {'; '.join(groups)}."
