"""A file of choices: a row for each decision, count or share, in one game or in several."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from ludens.formats.amounts import THOUSANDS, amounts_at
from ludens.formats.cells import ABSENT, identifier, label_in
from ludens.formats.conditions import Condition
from ludens.formats.experiments import NamedColumns
from ludens.formats.grid import Row
from ludens.formats.meetings import Meetings
from ludens.formats.moves import Move, Moves, matches, table_moves
from ludens.formats.records import heading
from ludens.games import NormalForm
from ludens.games.labels import number_in
from ludens.games.numbers import exact
from ludens.results.values import counted, listed
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_COUNT

# Labs number their subjects afresh in each of these.
SCOPES = ("study", "treatment", "session")
CONTACTS = ("session", "treatment", "supergame", "round", "group", "partner")
COLUMNS = (
    *("game_id", "role", "observation", "action", "count", "share", "percent", "subjects"),
    *("subject", "robot", "study", *CONTACTS),
)
# What a set's shares are multiplied by if nobody knows how many people chose. It is large, so that
# no standard error pretends to be about sampling people.
NOMINAL_SUBJECTS = 10_000
_NO_ACTIONS = "has no column of this game's actions"
_NO = ("", "0", "0.0", "false", "no", "n", "f", "falsch", "faux")
# Shares that were printed to the nearest percent may miss 1 by half a percent each.
_ROUNDING = 0.005


@dataclass(frozen=True, slots=True)
class Choice:
    """An action, counted from 0, that was taken `count` times. The subject may be blank.

    Attributes:
        role: The position of the information set, which in a table is the player's.
        cells: The row's other cells that were asked for, or that show who met whom.
    """

    game_id: str
    role: int
    action: int
    count: float
    subject: str
    cells: Mapping[str, str] = field(default_factory=dict, compare=False)


class Choices(list[Choice]):
    """With what was assumed or left out in reading, and whether the numbers of people are known."""

    notes: Sequence[str] = ()
    are_counted = True
    source = ""


@dataclass(frozen=True)
class NamedGames:
    """The columns that name a row's game, and the id and the moves that their cells give."""

    columns: Sequence[str]
    find: Callable[..., tuple[str, Moves]]

    @classmethod
    def by_id(cls, games: Mapping[str, NormalForm]) -> "NamedGames":
        ids = {identifier(game_id): game_id for game_id in games}

        def find(game_id: str) -> tuple[str, Moves]:
            game_id = game_id if game_id in games else ids.get(identifier(game_id), game_id)
            if game_id not in games:
                raise InputError(f"the file of games has no game {quoted(game_id)}")
            return game_id, table_moves(games[game_id])

        return cls(["game_id"], find)


def read_choices(
    file: Any,
    games: Mapping[str, NormalForm] | NamedGames,
    *,
    columns: Mapping[str, str] | None = None,
    actions: Mapping[str, str] | None = None,
    select: Sequence[Condition] = (),
    wanted: Sequence[str] = (),
    subjects: int | None = None,
) -> Choices:
    """Without a column of counts or shares, each row is one decision.

    Args:
        file: A table, or anything else that a lab's log may be, such as an export or a data frame.
        columns: The file's names for columns, by ours. A role or an information set among ours
            names a column that holds the choices made there.
        actions: The file's words for actions, by the game's.
        wanted: Further columns to keep in each choice's `cells`.
        subjects: How many people each set's shares are of, if no column says.
    """
    named = games if isinstance(games, NamedGames) else NamedGames.by_id(games)
    own = [*named.columns, *wanted, *(condition.column for condition in select)]
    table = NamedColumns(file, own, columns or {}, likely=COLUMNS)
    reader = _Reader(table, named, actions or {}, wanted)
    reader.keep(select)
    found = list(reader.choices())
    _check_letter_case(found, table)
    if subjects is not None and not reader.shares:
        raise InputError(f"--subjects goes with a column of shares, and {table.source} has none.")
    if reader.shares:
        choices = Choices(reader.from_shares(found, subjects))
        choices.are_counted = bool(subjects or reader.sizes)
    else:
        choices = Choices(choice for _, choice in found)
        reader.refuse_hidden_counts(choices)
    choices.notes, choices.source = list(dict.fromkeys(reader.notes)), table.source
    return choices


class _Reader:
    """The steps from rows to choices.

    Attributes:
        shares: The column of shares, if there is one.
        sizes: The column of counts, or of how many people the shares are of.
    """

    def __init__(
        self,
        table: NamedColumns,
        games: NamedGames,
        actions: Mapping[str, str],
        wanted: Sequence[str],
    ) -> None:
        self.table, self.rows, self.notes = table, table.rows, list(table.notes)
        self._games, self._wanted = replace(games, find=cache(games.find)), wanted
        self._actions = defaultdict[str, list[str]](list)
        for ours, theirs in actions.items():
            self._actions[identifier(str(theirs)).casefold()].append(str(ours))
        self._action = cache(self._translated)
        self._find, self._open_to = cache(Moves.find), cache(Moves.open_to)
        self._subjects: dict[tuple[str, ...], str] = {}
        self.shares = next((name for name in ("share", "percent") if table.has(name)), None)
        if "count" in table.headings:  # The counts themselves are there too.
            self.shares = None
        sizes = ("subjects", "count") if self.shares else ("count",)
        self.sizes = next((name for name in sizes if table.has(name)), None)
        if table.part:  # An export's rows are decisions, whatever its fields are called.
            self.shares = self.sizes = None
        self._kept = [name for name in dict.fromkeys([*CONTACTS, *wanted]) if table.has(name)]

    def keep(self, conditions: Sequence[Condition]) -> None:
        """Drop the rows of robots, and those that fail a condition."""
        table = self.table
        people = [row for row in self.rows if table.cell(row, "robot").casefold() in _NO]
        if robots := len(self.rows) - len(people):
            self.notes.append(f"Left out: {counted(robots, 'choice')} by robots.")
        if not people:
            raise InputError(f"{table.source} has only choices by robots.")
        self.rows = people
        for condition in conditions:
            cells = dict.fromkeys(table.cell(row, condition.column) for row in self.rows)
            kept = condition.among(cells, table.source)
            self.rows = [row for row in self.rows if table.cell(row, condition.column) in kept]
        if pooled := [name for name in ("supergame", "round") if len(self._distinct(name)) > 1]:
            firsts = " ".join(f"--select {name}=1" for name in pooled)
            self.notes.append(f"All rounds are pooled. To fit first moves alone, add {firsts}.")
        if table.part and len(parts := self._distinct(table.part)) > 1:
            option = f"--select {table.part}={min(parts)}"
            self.notes.append(f"The parts of each session are pooled. To fit one, add {option}.")
        told = [*self._games.columns, *self._wanted]
        is_told = table.has("game_id") and table.position("game_id") in map(table.position, told)
        if not self._games.columns and not is_told and len(self._distinct("game_id")) > 1:
            name = table.headings[table.position("game_id")]
            raise InputError(
                f"The column {quoted(name)} of {table.source} names several games. Put {{{name}}} "
                f"into the name of the game, or keep one with --select {name}=NAME."
            )

    def _distinct(self, column: str) -> set[str]:
        return {identifier(self.table.cell(row, column)) for row in self.rows}

    def choices(self) -> Iterator[tuple[Row, Choice]]:
        table, answers, blank = self.table, self._answers(), 0
        meetings = Meetings(table, self.rows, [column for column, _, _ in answers])
        for row in self.rows:
            (game_id, moves), made = self._game(row), tuple[Move, ...]()
            for column, role, observation in answers:
                chooser = meetings.chooser(row, column, role, moves)
                if not (typed := self._typed(chooser or row, column, moves)):
                    blank += len(answers) == 1 and chooser is row
                    continue
                if not role and table.has("role"):
                    role = meetings.role_in(row, moves) or table.filled(row, "role")
                try:
                    action = self._action(typed, moves, role)
                    move = self._move(row, moves, role, observation, action, made)
                except InputError as error:
                    if chooser is not row:
                        continue
                    name = f"game {quoted(game_id)}" if self._games.columns else "the game"
                    raise table.fault(row, str(error).replace("the game", name, 1)) from None
                if move and moves.tree and len(answers) > 1:
                    made += (move,)
                if move and chooser is row:
                    cells = {name: identifier(table.cell(row, name)) for name in self._kept}
                    is_whole = len(answers) > 1 and not self.sizes
                    subject = self._subject(row) or f"line {row.line}" * is_whole
                    yield row, Choice(game_id, *move, self._count(row), subject, cells)
        if blank:
            self.notes.append(f"Left out: {counted(blank, 'row')} without a choice.")

    def _typed(self, row: Row, column: int, moves: Moves) -> str:
        """The choice in a cell, which is blank if none was made."""
        if (typed := label_in(row.cell(column))) and typed not in ABSENT[:3]:
            return typed
        if self.sizes or self.shares or self._games.columns == ["game_id"]:
            return typed or self.table.filled(row, "action")
        return typed if typed and any(typed in own.actions for own in moves.sets) else ""

    def _move(
        self, row: Row, moves: Moves, role: str, place: str, action: str, made: tuple[Move, ...]
    ) -> Move | None:
        """None if the row's earlier moves left this role nothing to choose."""
        if place:
            return self._find(moves, role, place, action)
        # A row with the choices of several roles has the observation of those who need one.
        is_needed = self.table.has("action") or len(self._open_to(moves, role, ())) > 1
        observation = self.table.cell(row, "observation") * is_needed
        if not made or self._open_to(moves, role, made):
            return self._find(moves, role, observation, action, made)
        if len(self._open_to(moves, role, ())) > 1 and not observation:
            return None
        self.notes.append(
            f"Choices of {role} are counted even where play did not reach them, as in the strategy "
            "method. Leave such a cell blank if no choice was made."
        )
        return self._find(moves, role, observation, action)

    def _translated(self, typed: str, moves: Moves, role: str = "") -> str:
        """A word such as 1 may mean Accept for one role, and be an amount for another."""
        meanings = self._actions.get(identifier(typed).casefold(), [])
        role = moves.role_named(role)
        own = [label for s in moves.sets if role in ("", s.roles[0]) for label in s.actions]
        every = [label for s in moves.sets for label in s.actions]
        fitting = [word for word in meanings if matches(word, own) or not matches(word, every)]
        if len(fitting) > 1:
            raise InputError(f"{quoted(typed)} may mean {listed(fitting, 'or')}")
        return fitting[0] if fitting else typed

    def _game(self, row: Row) -> tuple[str, Moves]:
        cells = [self.table.filled(row, name) for name in self._games.columns]
        try:
            return self._games.find(*cells)
        except InputError as error:
            raise self.table.fault(row, str(error).removesuffix(".")) from None

    def _answers(self) -> list[tuple[int, str, str]]:
        """Each column that holds choices, with the role and the observation that its name gives."""
        table, moves = self.table, self._game(self.rows[0])[1]
        sets = [moves.sets[place] for place in moves.reached(())]
        places = {heading(label): ("", label) for own in sets for label in own.labels}
        places |= {heading(role): (role, "") for own in sets for role in own.roles}
        for name in table.renamed.keys() - {*COLUMNS, *places}:
            known = listed([*COLUMNS[1:], "a role", "an information set"], "or")
            raise InputError(f"--column takes {known}, and not {quoted(name)}.")
        named = [name for name in places if name not in COLUMNS and table.has(name)]
        if table.has("action") and ("action" in table.renamed or not {*named} & {*table.renamed}):
            return [(table.position("action"), "", "")]
        return [(table.position(name), *places[name]) for name in named] or [
            (self._likeliest_column(moves), "", "")
        ]

    def _likeliest_column(self, moves: Moves) -> int:
        """A form heads its answers with the question, so they are known by being actions."""
        table, labels = self.table, [*{label for own in moves.sets for label in own.actions}]
        is_action = cache(
            lambda cell: matches(self._action(cell, moves), labels, nearest=moves.is_grid)
        )
        taken = {table.position(name) for name in (*COLUMNS, *table.needed) if table.has(name)}
        found = []
        for column in set(range(len(table.headings))) - taken:
            cells = [label_in(cell) for row in self.rows if (cell := row.cell(column))]
            if 2 * sum(bool(is_action(cell)) for cell in cells) > len(cells):
                found.append(column)
        if len(found) != 1:
            names = [quoted(table.header.cell(column)) for column in found]
            has = f"could have the choices under {listed(names, 'or')}" if found else _NO_ACTIONS
            raise InputError(
                f"{table.source} {has}. Say which column "
                "holds the choices, as in --column choice=NAME, and translate other words for "
                f"them, as in --action {quoted(moves.sets[0].actions[0] + '=yes')}."
            )
        if is_action(title := label_in(table.header.cell(found[0]))):
            raise table.fault(
                table.header,
                f"{quoted(title)} is an action, so the header row seems to be missing. Add one "
                "that names the columns",
            )
        self.notes.append(f"The choices are those under {quoted(title)}.")
        return found[0]

    def _subject(self, row: Row) -> str:
        table = self.table
        if not table.has("subject"):
            return ""
        if row.cell(table.position("subject")) in ABSENT:
            raise table.fault(row, "subject is missing. Put an apostrophe before a name such as NA")
        scope = [table.cell(row, name) for name in SCOPES if table.has(name)]
        who = (*scope, table.filled(row, "subject"))
        return self._subjects.setdefault(tuple(map(identifier, who)), "/".join(who))

    def _count(self, row: Row) -> int:
        if self.sizes is None:
            return 1
        count = number_in(text := self.table.filled(row, self.sizes))
        if count is None or count.denominator != 1 or not 0 <= count <= MAX_COUNT:
            span = f"a whole number from 0 to {MAX_COUNT:,}"
            raise self.table.fault(row, f"the count must be {span}, not {quoted(text)}")
        if THOUSANDS.fullmatch(text):
            raise self.table.fault(row, f"write the count {quoted(text)} without its point")
        return int(count)

    def from_shares(
        self, found: Sequence[tuple[Row, Choice]], size: int | None
    ) -> Iterable[Choice]:
        """Shares as numbers of people. Of two actions, one may be left to take the rest."""
        table, column = self.table, self.table.position(self.shares or "")
        texts = amounts_at(table.grid, [(row, column) for row, _ in found], "share", percent=True)
        shares = [float(exact(text)) for text in texts]
        has_signs = any("%" in row.cell(column) for row, _ in found)
        if not has_signs and (self.shares == "percent" or max(shares) > 1):
            shares = [share / 100 for share in shares]
        sets = defaultdict[tuple[object, ...], list[int]](list)
        seen = Counter[tuple[object, ...]]()
        for place, (_, own) in enumerate(found):
            key = own.game_id, own.role, own.subject, *own.cells.values()
            # An action that recurs belongs to another sample of people in the same game.
            seen[*key, own.action] += 1
            sets[*key, seen[*key, own.action]].append(place)
        for places in sets.values():
            row, first = found[places[0]]
            entries = [(found[place][1], shares[place]) for place in places]
            if len(places) == 1 and len(self._game(row)[1].sets[first.role].actions) == 2:
                entries.append((replace(first, action=1 - first.action), 1 - entries[0][1]))
            total = sum(share for _, share in entries)
            if min(share for _, share in entries) < 0:
                raise table.fault(row, "a share here is below 0 or above 1")
            if not total or abs(total - 1) > _ROUNDING * len(entries) + 1e-9:
                raise table.fault(row, f"the shares of this role add up to {total:.1%}, not 100%")
            if len({own.count for own, _ in entries}) > 1:
                raise table.fault(
                    row,
                    "this role's rows give different numbers of subjects. Give the same number in "
                    "each",
                )
            people = first.count if self.sizes else size or NOMINAL_SUBJECTS
            yield from (replace(own, count=people * share / total) for own, share in entries)

    def refuse_hidden_counts(self, choices: Sequence[Choice]) -> None:
        """Rows that never repeat, beside a column of numbers, are not likely to be decisions."""
        table = self.table
        if (
            table.part
            or table.has("count")
            or table.has("subject")
            or len(choices) != len(self.rows)
        ):
            return
        if self._game(self.rows[0])[1].is_grid:
            return
        ours = {*COLUMNS, *table.needed} - {"subjects"}
        taken = {table.position(name) for name in ours if table.has(name)}
        taken |= {column for column, _, _ in self._answers()}
        spare = sorted(set(range(len(table.headings))) - taken, reverse=True)
        for column in spare:
            name, cells = table.headings[column], (row.cell(column) for row in self.rows)
            is_numbers = name and all(number_in(cell.rstrip("%")) is not None for cell in cells)
            if is_numbers and self._are_tallies(choices, [own for own in spare if own != column]):
                raise InputError(
                    f"{table.source} names no action twice, so it seems to hold counts, but it has "
                    f"no column 'count'. If {quoted(name)} holds them, rename it."
                )

    def _are_tallies(self, choices: Sequence[Choice], columns: Sequence[int]) -> bool:
        """Whether no action recurs at all, or within any of the samples that a column names."""
        moves = [(c.game_id, c.role, c.action, *c.cells.values()) for c in choices]
        roles = len({(c.game_id, c.role, *c.cells.values()) for c in choices})
        for column in columns:
            samples = [row.cell(column) for row in self.rows]
            # A person, or a pair of them, has just one row for each role.
            are_samples = min(Counter(samples).values()) > roles
            if are_samples and len({*zip(samples, moves, strict=True)}) == len(moves):
                return True
        return len({*moves}) == len(moves)


def _check_letter_case(found: Collection[tuple[Row, Choice]], table: NamedColumns) -> None:
    """A slip of the shift key would make two subjects of one. Two who share a game are two."""
    played: dict[str, set[str]] = defaultdict(set)
    for _, choice in found:
        played[choice.subject].add(choice.game_id)
    spellings: dict[str, str] = {}
    for row, choice in found:
        first = spellings.setdefault(choice.subject.casefold(), choice.subject)
        if first != choice.subject and not played[first] & played[choice.subject]:
            raise table.fault(
                row,
                f"{quoted(choice.subject)} is written with other capitals in an earlier row. If it "
                "is one subject, spell it the same way",
            )
