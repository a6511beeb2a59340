"""`inspect`: one page about a strategy."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Unpack

import numpy as np

from ludens.catalog.strategies import STRATEGIES
from ludens.catalog.strategies.entries import Published
from ludens.library.strategies import load_strategy
from ludens.repeated.conditions import Conditions
from ludens.repeated.machine_views import state_diagram, state_table
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.values import counted, listed
from ludens.runtime.budget import Stopped, limited
from ludens.strategies import Machine, Seat, Strategy
from ludens.strategies.probing import with_dice_declared
from ludens.strategies.traits import Traits, traits
from ludens.verbs import args, verb

_MEANINGS = {
    "nice": "never the first to defect",
    "retaliatory": "a defection can provoke it",
    "forgiving": "never defects for good",
}


@dataclass(frozen=True, kw_only=True)
class Inspection(Result):
    """What there is to know about a strategy in one seat.

    Attributes:
        entry: Its entry in the catalogue, if it was named from there.
        machine: Its states, or None if they cannot be listed.
        traits: None only if the work was stopped.
    """

    strategy: Strategy
    conditions: Conditions
    seat: Seat
    entry: Published | None
    machine: Machine | None = None
    traits: Traits | None = None

    def heading(self) -> str:
        return self.strategy.name

    def content(self) -> Mapping[str, Any]:
        entry, machine, found = self.entry, self.machine, self.traits
        return {
            "name": self.strategy.name,
            "summary": entry and entry.summary,
            "source": entry and entry.source,
            # JSON has no infinity, and null already means that the depth is unknown.
            "traits": found
            and {k: "inf" if v == math.inf else v for k, v in asdict(found).items()},
            "actions": [self.seat.actions, self.seat.other_actions],
            "cooperative_actions": self.conditions.cooperative_actions,
            "states": machine and [machine.state_name(state) for state in range(len(machine))],
            "outputs": machine and machine.outputs,
            "transitions": machine and machine.transitions,
        }

    def describe(self) -> Sequence[Block]:
        blocks = _published(self.entry) if self.entry else []
        blocks += self.conditions.naming()
        if self.traits:
            blocks.append(_trait_table(self.traits))
        if self.machine:
            blocks += [Text(self._census(self.machine)), state_table(self.machine, self.seat)]
        elif not self.stopped:
            cause = "its memories cannot be listed"
            if not self.strategy.transparent:
                cause = "it keeps its memory or its dice to itself"
            blocks.append(Text(f"It has no state table: {cause}."))
        if self.stopped:
            blocks.append(Text(f"Stopped ({self.stopped}) before the page was whole.", "warning"))
        return blocks

    def _census(self, machine: Machine) -> str:
        pure = np.count_nonzero(machine.outputs, axis=1) == 1
        counts = np.count_nonzero(machine.outputs[pure], axis=0).tolist()
        kinds = [*zip(counts, self.seat.actions, strict=True), (int((~pure).sum()), "at random")]
        parts = [f"{count:,} play{'s' * (count == 1)} {what}" for count, what in kinds if count]
        return f"It is a machine with {counted(len(machine), 'state')}: {listed(parts)}."

    def figures(self) -> Sequence[Figure]:
        return [state_diagram(self.machine, self.seat, self.heading())] if self.machine else []


def _published(entry: Published) -> list[Block]:
    names = f" Names: {', '.join([entry.name, *entry.aliases])}." * bool(entry.aliases)
    blocks: list[Block] = [
        Text(entry.summary, "lead"),
        Text(f"Source: {entry.source.rstrip('.')}.{names}"),
    ]
    if entry.parameters:
        rows = [[one.name, one.default or "", one.meaning] for one in entry.parameters]
        blocks.append(Table("", ["Parameter", "Default", "Meaning"], rows, label_columns=3))
    return blocks


def _trait_table(found: Traits) -> Table:
    rows = [
        [name.capitalize(), "yes" if getattr(found, name) else "no", meaning]
        for name, meaning in _MEANINGS.items()
        if getattr(found, name) is not None
    ]
    depth = {None: "unknown", math.inf: "unbounded"}.get(
        found.memory_depth, str(found.memory_depth)
    )
    rows.append(["Memory depth", depth, "the last rounds that settle its choice"])
    note = "" if found.exact else "These come from trial matches, and are not all proved."
    return Table("", ["Trait", "Value", "Meaning"], rows, label_columns=3, note=note)


@verb("repeated")
def inspect(
    strategy: args.Name,
    *,
    player: args.Player = 0,
    game: args.StageGame = "prisoners-dilemma",
    rounds: args.Rounds = None,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Inspection:
    """Show a strategy: its source, its traits and its states.

    Args:
        strategy: A name from `ludens list`, or a file of one strategy. In Python, anything that
            `ludens.load_strategy` takes.
        player: Whose seat it takes: `row` (the default), `column` or a player's name.
        rounds: The length that the strategy is told, by default 200; `inf` tells it none.

    Example:
        $ ludens inspect win-stay-lose-shift

        >>> page = inspect("tit-for-tat")
        >>> len(page.machine), page.traits.memory_depth
        (2, 1)
    """
    conditions = Conditions.of(game, rounds=rounds, kind=kind)
    position = conditions.position(player)
    seat = replace(conditions.seat(position), trembles=True)
    settings = {"game": conditions.game.heading(), "rounds": conditions.rounds, "player": position}
    entry = STRATEGIES.entry(strategy) if isinstance(strategy, str) else None
    result = Inspection(
        strategy=load_strategy(strategy),
        conditions=conditions,
        seat=seat,
        entry=entry,
        settings=settings,
    )
    with limited(time_limit):
        try:
            result = replace(result, strategy=with_dice_declared(result.strategy, seat))
            result = replace(result, machine=result.strategy.machine(seat))
            result = replace(result, traits=traits(result.strategy, seat))
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
    return result
