"""Program equilibrium (Tennenholtz 2004): players submit programs that read each other's text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Unpack

import numpy as np

from ludens.games import NormalForm
from ludens.games.profiles import pure_equilibria, pure_strategy
from ludens.results import Block, Result, Section, Solution, Table, Text
from ludens.results.values import counted, exact_text, listed
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.markets import MAX_PROGRAMS
from ludens.solving.solve import solve
from ludens.studies.commitment.program_texts import Program, read_programs
from ludens.studies.commitment.threats import Mixture, efficient_cells, threats, two_player_table
from ludens.verbs import args, verb

_MAX_NAMED = 8


@dataclass(frozen=True, kw_only=True)
class ProgramGame(Result):
    """The game of choosing programs, and its equilibria.

    Attributes:
        texts: Each program's text, by name.
        induced: The table whose actions are programs. None if the work ended before it was made.
        pure: Every pair of programs that is an equilibrium.
        solution: The table's Nash equilibria, mixed ones included.
    """

    texts: Mapping[str, str] = field(default_factory=dict)
    induced: NormalForm | None = None
    pure: tuple[tuple[str, str], ...] = ()
    solution: Solution[Any]

    def content(self) -> Mapping[str, Any]:
        own = {
            "programs": self.texts,
            "payoffs": self.induced and self.induced.payoffs,
            "pure": self.pure,
        }
        return {**self.solution.content(), **own}

    def heading(self) -> str:
        return self.solution.heading()

    def describe(self) -> Sequence[Block]:
        if not self.induced:
            return self.solution.describe()
        count = counted(len(self.pure), "pair is an equilibrium", "pairs are equilibria")
        pairs = listed([f"({row}, {column})" for row, column in self.pure])
        named = f": {pairs}" if 0 < len(self.pure) <= _MAX_NAMED else ""
        return [
            Text(f"Among these programs, {count}{named}.", "lead"),
            Table("Programs", ["Name", "Text"], list(self.texts.items()), label_columns=2),
            Section("The game of choosing programs", self.induced.describe()),
            Section("Its equilibria, mixed ones included", self.solution.describe()),
        ]


@verb("mechanisms")
def programs(
    game: args.Game,
    texts: args.Texts = None,
    *,
    kind: args.Kind = None,
    time_limit: args.TimeLimit = None,
    workers: args.Workers = None,
    **_files: Unpack[args.Files],
) -> ProgramGame:
    """Find equilibria among programs that read each other's text.

    Args:
        texts: Programs such as 'M = if same then C else D', or a .txt file with one on each line.
            By default there is one for each action, and for each efficient cell that pays both
            players their minimax payoffs, one that plays it against its own text and punishes any
            other. In Python, also a mapping from names to programs.

    Example:
        $ ludens programs prisoners-dilemma

        >>> programs("prisoners-dilemma", ["C", "D", "M = if same then C else D"]).pure
        (('D', 'D'), ('M', 'M'))
    """
    table = two_player_table(game, kind)
    with limited(time_limit, workers):
        try:
            entries = _usual(table) if texts is None else read_programs(texts, table)
            induced = _induced(table, entries)
            rows, columns = induced.actions
            solution = solve(induced)
            result = ProgramGame(
                texts={program.name: program.text for program in entries},
                induced=induced,
                pure=tuple(
                    (rows[row], columns[column]) for row, column in pure_equilibria(induced)
                ),
                solution=solution,
                stopped=solution.stopped,
            )
        except Stopped as stop:
            result = ProgramGame(
                solution=Solution(game=table, concept="nash", stopped=str(stop)), stopped=str(stop)
            )
    return replace(result, settings={"time_limit": time_limit})


def _induced(game: NormalForm, entries: Sequence[Program]) -> NormalForm:
    seated = [[program for program in entries if program.fits(seat)] for seat in (0, 1)]
    for name, own in zip(game.players, seated, strict=True):
        if not own:
            raise InputError(f"No program is written in the actions of {name}.")

    @cache
    def against(row: Mixture) -> Any:
        return row @ game.payoffs

    table = []
    for first in seated[0]:
        current_budget().check()
        table.append([against(first.play(0, other)) @ other.play(1, first) for other in seated[1]])
    names = [[program.name for program in own] for own in seated]
    return NormalForm(np.moveaxis(np.array(table), 2, 0), names, game.players, game.title)


def _usual(game: NormalForm) -> list[Program]:
    def spelled(move: Sequence[Mixture]) -> str:
        texts = (
            " + ".join(
                action if chance == 1 else f"{exact_text(chance)} {action}"
                for action, chance in zip(own, mixture, strict=True)
                if chance
            )
            for own, mixture in zip(game.actions, move, strict=True)
        )
        return " | ".join(dict.fromkeys(texts))

    def certain(*labels: str) -> tuple[Any, ...]:
        return tuple(
            pure_strategy(own.index(label), len(own)) if label in own else None
            for own, label in zip(game.actions, labels, strict=True)
        )

    actions = dict.fromkeys(game.actions[0] + game.actions[1])
    entries = [Program(label, label, (("", False, certain(label, label)),)) for label in actions]
    punishment, minimax = threats(game)
    for row, column in efficient_cells(game):
        if (game.payoffs[:, row, column] < minimax).any():
            continue
        move = certain(game.actions[0][row], game.actions[1][column])
        text, name = f"if same then {spelled(move)} else {spelled(punishment)}", spelled(move)
        clauses = ((text, True, move), ("", False, punishment))
        entries.append(Program(f"{name} if same", text, clauses))
    if len(entries) > MAX_PROGRAMS:
        raise InputError(f"The usual programs are over the limit of {MAX_PROGRAMS}. Give your own.")
    return entries
