"""Program equilibrium (Tennenholtz 2004): players submit programs that read each other's text.

A program never runs the other, so every pair of programs ends, and nothing is run as Python.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import exact
from ludens.games.profiles import pure_equilibria, pure_strategy
from ludens.games.validation import located
from ludens.results import Result, Solution
from ludens.results.values import exact_text
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.files import read_text
from ludens.runtime.limits.markets import MAX_PROGRAM_CHARACTERS, MAX_PROGRAMS
from ludens.runtime.options import one_or_several
from ludens.solving.solve import solve
from ludens.studies.commitment.threats import Mixture, efficient_cells, threats, two_player_table
from ludens.verbs import args, verb

_CLAUSE = re.compile(
    r'if (?:same|other is (?P<name>.+?)|other contains ["“](?P<part>[^"”]*)["”]) '
    r"then (?P<move>.+?) else ",
    re.IGNORECASE,
)
_FORM = (
    "write MOVE or 'if TEST then MOVE else PROGRAM', where a test is 'same', 'other is NAME' or "
    "'other contains \"TEXT\"'"
)
Move = tuple[Mixture | None, ...]  # For each seat, unless that seat lacks the actions.


@dataclass(frozen=True)
class Program:
    """Each clause holds a text, whether to look for it whole or as a part, and a move."""

    name: str
    text: str
    clauses: tuple[tuple[str, bool, Move], ...]

    def fits(self, seat: int) -> bool:
        return all(move[seat] for _, _, move in self.clauses)

    def play(self, seat: int, other: "Program") -> Mixture:
        return next(
            mixture
            for text, whole, move in self.clauses
            if (text == other.text if whole else text in other.text) and (mixture := move[seat])
        )


def read_programs(given: Any, game: NormalForm) -> list[Program]:
    """Programs from a mapping, a file, or a list of files and ``NAME=TEXT`` entries."""
    entries = list(islice(_entries(given), MAX_PROGRAMS + 1))
    if len(entries) > MAX_PROGRAMS:
        raise InputError(f"There are more programs than the limit of {MAX_PROGRAMS}.")
    texts: dict[str, str] = {}
    for place, name, text in entries:
        with located(place):
            if name in texts:
                raise InputError(f"the name {quoted(name)} is used twice")
            MAX_PROGRAM_CHARACTERS.require(len(text))
        texts[name] = " ".join(text.split())
    programs = []
    for place, name, _ in entries:
        with located(place):
            programs.append(_parsed(name, texts, game))
    return programs


def _entries(given: Any) -> Iterator[tuple[str, str, str]]:
    def entry(line: str, place: str = "") -> tuple[str, str, str]:
        named = re.fullmatch(r'([^="]*)=(.*)', line, re.DOTALL)
        name, text = named.groups() if named else (line, line)
        name = " ".join((name.strip() or text).split())
        return place or f"The program {quoted(name)}", name, text

    if isinstance(given, Mapping):
        yield from ((f"The program {quoted(n)}", str(n), str(t)) for n, t in given.items())
        return
    for item in one_or_several(given):
        if isinstance(item, os.PathLike) or re.fullmatch(r"[^=]*\.txt", str(item), re.IGNORECASE):
            path = Path(os.path.expanduser(item))
            for number, line in enumerate(read_text(path).splitlines(), 1):
                if line.strip() and not line.lstrip().startswith("#"):
                    yield entry(line, f"{path}, line {number}")
        else:
            yield entry(str(item))


def _parsed(name: str, texts: Mapping[str, str], game: NormalForm) -> Program:
    clauses, rest = [], texts[name]
    while clause := _CLAUSE.match(rest):
        if (known := clause["name"] or name) not in texts:
            raise unknown_name("program", known, texts)
        whole = clause["part"] is None
        move = _move(clause["move"], game)
        clauses.append((texts[known] if whole else clause["part"], whole, move))
        rest = rest[clause.end() :]
    if not rest or (rest.lower().startswith("if ") and " then " in rest.lower()):
        raise InputError(_FORM)
    # Every text contains the empty one, so the last clause always applies.
    program = Program(name, texts[name], (*clauses, ("", False, _move(rest, game))))
    if not (program.fits(0) or program.fits(1)):
        raise InputError(
            "neither player has all the actions that it uses. Give a move for each player, as in "
            "Up | Left"
        )
    return program


def _move(text: str, game: NormalForm) -> Move:
    first, *second = (part.strip() for part in text.split("|", 1))
    move = tuple(map(_mixture, (first, *(second or [first])), game.actions))
    if not (all(move) if second else any(move)):
        actions = quoted(", ".join(dict.fromkeys(game.actions[0] + game.actions[1])))
        raise InputError(f"{quoted(text)} is not a move. The actions are {actions}")
    return move


def _mixture(text: str, actions: tuple[str, ...]) -> Mixture | None:
    """An action, or a lottery such as ``1/3 C + 2/3 D``, if these actions can make it."""
    labels = {action.casefold(): action for action in actions} | {a: a for a in actions}
    chances = dict.fromkeys(actions, Fraction(0))
    for term in [text] if text.casefold() in labels else text.split("+"):
        chance, _, label = (
            ("1", "", term) if term.casefold() in labels else term.strip().partition(" ")
        )
        if (action := labels.get(label) or labels.get(label.casefold())) is None:
            return None
        chances[action] += exact(chance)
    if sum(chances.values()) != 1 or min(chances.values()) < 0:
        raise InputError(f"the chances in {quoted(text)} must be at least 0 and sum to 1")
    return tuple(chances.values())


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


@verb("studies")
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
            By default there is one for each action. Each efficient cell that pays both players
            their minimax payoffs also gets a program, which plays that cell against a copy of
            itself and punishes any other. In Python, also a mapping from names to programs.

    Returns:
        A `ProgramGame`, with the `induced` payoff table, its `pure` equilibria and its full
        `solution`.

    Example:
        $ ludens programs prisoners-dilemma

        >>> programs("prisoners-dilemma", ["C", "D", "M = if same then C else D"]).pure
        (('D', 'D'), ('M', 'M'))

    References:
        Tennenholtz (2004).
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
    MAX_PROGRAMS.require(len(entries), "The game has too many default programs, so give your own.")
    return entries
