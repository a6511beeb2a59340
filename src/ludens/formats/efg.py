r"""Reading Gambit's extensive-form files: a header, then the nodes depth first.

One pattern takes a whole node, and text that repeats is parsed once. Only a node that does not
match is read token by token, to say what is wrong with it. A large tree loads several times faster
from .efg than from JSON.

An information set or outcome that appears again may leave out its description. If it gives one,
that must match the first.

Gambit refuses two nodes with one label, or two sets of a player. A repeat is therefore written
with a mark such as ``\#2``, which is dropped on reading.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import NoReturn

import numpy as np

from ludens.formats.gambit import (
    ESCAPE,
    UNSAFE_IN_LABELS,
    Scanner,
    list_text,
    number_in_file,
    outcome_texts,
    read_outcomes,
    string_text,
)
from ludens.games.numbers import exact
from ludens.games.trees import CHANCE, Menu, Tree
from ludens.games.trees.menus import distribution, few_actions
from ludens.results.values import counted
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_FILE_BYTES

_ESCAPE_OR_MARK = re.compile(rf"\\#[0-9]+\Z|{ESCAPE.pattern}")


def plain_label(written: str) -> str:
    """What the text between two quotation marks stands for."""
    return _ESCAPE_OR_MARK.sub(_meaning, written) if "\\" in written else written


def _meaning(found: re.Match[str]) -> str:
    return "" if found[0][1] == "#" else found[1] or chr(int(found[0][2:], 16))


def _marked(labels: Iterable[str]) -> list[str]:
    uses, written = Counter[str](), []
    for label in labels:
        text = '""'
        if label:
            uses[label] += 1
            text = string_text(label, UNSAFE_IN_LABELS)
            text = f'{text[:-1]}\\#{uses[label]}"' if uses[label] > 1 else text
        written.append(text)
    return written


def _menu_text(menu: Menu) -> str:
    if menu.chances is None:
        return list_text(menu.actions)
    pairs = (
        f"{string_text(action, UNSAFE_IN_LABELS)} {number_in_file(*p.as_integer_ratio())}"
        for action, p in zip(menu.actions, menu.chances, strict=True)
    )
    return f"{{ {' '.join(pairs)} }}"


def write_efg(tree: Tree) -> str:
    """The text of a file. Every set and outcome is spelled out each time, as OpenSpiel needs."""
    menus, offered = list(map(_menu_text, tree.menus)), tree.set_menus.tolist()
    numbers, kinds, sets = tree.numbers.tolist(), "", []
    for owner in (*range(len(tree.players)), CHANCE):
        span = tree.sets_of(owner)
        kind, mover = ("c", "") if owner == CHANCE else ("p", f"{owner + 1} ")
        kinds += kind * len(span)
        for own, label in zip(span, _marked(map(tree.given_label, span)), strict=True):
            sets.append(f" {mover}{numbers[own]} {label} {menus[offered[own]]}")
    # A leaf's set is -1.
    kinds, sets = kinds + "t", [*sets, ""]
    payoffs = outcome_texts(tree)
    called = _marked(tree.outcome_labels.get(row, "") for row in range(len(payoffs)))
    outcomes = ["0"] * len(payoffs)
    # Numbered in order of appearance, as reading numbers them, so that a copy is the same file.
    for number, row in enumerate(dict.fromkeys(tree.outcomes[tree.outcomes > 0].tolist()), 1):
        outcomes[row] = f"{number} {called[row]} {{ {payoffs[row]} }}"
    size = sum(
        int(np.fromiter(map(len, texts), np.int64)[used].sum())
        for texts, used in ((sets, tree.sets), (outcomes, tree.outcomes))
    )
    if size + 6 * len(tree) > MAX_FILE_BYTES:
        raise InputError(f"The file would be over the limit of {MAX_FILE_BYTES // 2**20} MB.")
    labelled = sorted(tree.node_labels)
    names = dict(zip(labelled, _marked(map(tree.node_labels.__getitem__, labelled)), strict=True))
    lines = [
        f"EFG 2 R {string_text(tree.title)} {list_text(tree.players)}",
        string_text(tree.comment),
        "",
    ]
    blank = '""'
    lines += (
        f"{kinds[own]} {names.get(node, blank)}{sets[own]} {outcomes[row]}"
        for node, (own, row) in enumerate(
            zip(tree.sets.tolist(), tree.outcomes.tolist(), strict=True)
        )
    )
    return "\n".join(lines) + "\n"


_TEXT = r'[^"\\]*+(?:\\.[^"\\]*+)*+'
_LABEL = rf'"({_TEXT})"\s*+'
_WHOLE = r'(?>0*([0-9]{1,18}))(?![^\s"{])\s*+'
_SET = rf'{_WHOLE}(?:{_LABEL})?+(?:\{{([^{{}}"]*+(?:"{_TEXT}"[^{{}}"]*+)*+)\}}\s*+)?+'
_OUTCOME = rf'{_WHOLE}(?:{_LABEL})?+(?:\{{([^{{}}"]*+)\}}\s*+)?+'
_NODE = re.compile(
    rf'(?:(t)|(p)|c)\s*+{_LABEL}(?(1)|(?(2){_WHOLE}){_SET}){_OUTCOME}(?![{{"])', re.DOTALL
)
_ACTION = re.compile(rf'"({_TEXT})"([^"]*+)', re.DOTALL)
_NUMBER = "0*[0-9]{1,18}"
# Lines that are kept with their meaning, since a large tree often repeats a few.
_MAX_REMEMBERED = 2**16
_LONGEST_REMEMBERED = 500


def read_efg(text: str, source: str) -> Tree:
    """The tree in the text of a file."""
    scanner = Scanner(text, source)
    title, players = scanner.header("EFG", "2", "extensive")
    comment = scanner.string("a comment") if scanner.token.startswith('"') else ""
    body = _Body(scanner, players)
    body.read()
    return body.tree(title, comment)


class _Body:
    """The nodes so far. Sets and outcomes keep their text, to be compared with a repeat of it."""

    def __init__(self, scanner: Scanner, players: tuple[str, ...]) -> None:
        self.scanner, self.players = scanner, players
        self.sets, self.outcomes = array("i"), array("i")
        self.node_labels: dict[int, str] = {}
        self.owner_numbered: dict[str | None, int] = {str(k + 1): k for k in range(len(players))}
        self.owner_numbered[None] = CHANCE
        self.known_sets: dict[str | None, dict[str, int]] = {k: {} for k in self.owner_numbered}
        self.owners, self.set_menus = array("i"), array("i")
        self.numbers, self.set_starts = array("q"), array("q")
        self.labels: list[str] = []
        self.known_menus: dict[tuple[str, bool], int] = {}
        self.menus: list[Menu] = []
        self.menu_texts: list[str] = []
        self.known_outcomes, self.outcome_starts = {"0": 0}, array("q", [0])
        self.payoff_texts = [" 0" * len(players)]
        self.outcome_labels: dict[int, str] = {}

    def read(self) -> None:
        text, start, budget = self.scanner.text, self.scanner.start, current_budget()
        add_set, add_outcome, find = self.sets.append, self.outcomes.append, text.find
        seen: dict[str, tuple[int, int, int, str, int]] = {}
        awaited, count = 1, 0
        while awaited:
            # With the letter after it, which shows that the node ends there.
            line = text[start : max(find("\n", start, start + _LONGEST_REMEMBERED) + 2, start)]
            if not (node := seen.get(line)):
                node = self._node(start, awaited)
                if node[4] == len(line) - 1 and len(seen) < _MAX_REMEMBERED:
                    seen[line] = node
            own, row, children, name, length = node
            if name:
                self.node_labels[count] = name
            add_set(own)
            add_outcome(row)
            awaited, count, start = awaited + children - 1, count + 1, start + length
            if not count % 16384:
                budget.report(f"Reading the tree: {count:,} nodes")
                budget.check()
        if start < len(text):
            _explain(self.scanner, start, awaited)

    def _node(self, start: int, awaited: int) -> tuple[int, int, int, str, int]:
        """A node's set, outcome, number of children and name, and the length of its text."""
        if not (node := _NODE.match(self.scanner.text, start)):
            _explain(self.scanner, start, awaited)
        leaf, _, name, player, number, label, menu, outcome, called, payoffs = node.groups()
        try:
            own = -1 if leaf else self._set(player, number, label, menu, start)
            row = self.known_outcomes.get(outcome)
            if row is None:
                row = self._new_outcome(outcome, called, payoffs, start)
            elif payoffs is not None and payoffs != self.payoff_texts[row]:
                self._compare_outcome(outcome, row, payoffs)
        except InputError as error:
            raise InputError(f"{self.scanner.place(start)}: {error}.") from None
        children = 0 if leaf else len(self.menus[self.set_menus[own]].actions)
        return own, row, children, name and plain_label(name), node.end() - start

    def _set(
        self, player: str | None, number: str, label: str | None, menu: str | None, start: int
    ) -> int:
        known = self.known_sets.get(player)
        if known is None:
            have = counted(len(self.players), "player")
            raise InputError(f"there is no player {player}, since the header names {have}")
        own = known.get(number)
        if own is None:
            if menu is None:
                raise InputError(
                    f"{self._named(player, number)} appears here for the first time, so it must "
                    "list its actions"
                )
            own = known[number] = len(self.owners)
            self.set_menus.append(self._menu(menu, player is None))
            self.owners.append(self.owner_numbered[player])
            self.numbers.append(int(number))
            self.set_starts.append(start)
            self.labels.append(plain_label(label) if label else "")
            return own
        if menu is not None and menu != self.menu_texts[self.set_menus[own]]:
            here = self.menus[self._menu(menu, player is None)]
            if here.actions != (before := self.menus[self.set_menus[own]]).actions:
                lists = few_actions(here.actions), few_actions(before.actions)
                self._mismatch(player, number, "the actions {} here, but {}".format(*lists))
            if here != before:
                self._mismatch(player, number, "other probabilities here than")
        if label and (label := plain_label(label)) != self.labels[own]:
            if self.labels[own]:
                names = quoted(label), quoted(self.labels[own])
                self._mismatch(player, number, "the name {} here, but {}".format(*names))
            self.labels[own] = label
        return own

    def _named(self, player: str | None, number: str) -> str:
        owner = "chance" if player is None else quoted(self.players[int(player) - 1])
        return f"information set {number} of {owner}"

    def _mismatch(self, player: str | None, number: str, difference: str) -> NoReturn:
        first = self._line(self.set_starts[self.known_sets[player][number]])
        raise InputError(f"{self._named(player, number)} has {difference} on {first}")

    def _line(self, offset: int) -> str:
        return self.scanner.place(offset).rpartition(", ")[2]

    def _menu(self, text: str, by_chance: bool) -> int:
        known = self.known_menus.get((text, by_chance))
        if known is None:
            self.menus.append(_menu(text, by_chance))
            self.menu_texts.append(text)
            known = self.known_menus[text, by_chance] = len(self.menus) - 1
        return known

    def _new_outcome(self, number: str, label: str | None, payoffs: str | None, start: int) -> int:
        if payoffs is None:
            raise InputError(
                f"outcome {number} appears here for the first time, so it must list its payoffs"
            )
        if (count := len(payoffs.replace(",", " ").split())) != len(self.players):
            have, need = counted(count, "payoff"), counted(len(self.players), "player")
            raise InputError(f"outcome {number} has {have} for {need}")
        row = self.known_outcomes[number] = len(self.payoff_texts)
        self.payoff_texts.append(payoffs)
        self.outcome_starts.append(start)
        if label:
            self.outcome_labels[row] = plain_label(label)
        return row

    def _compare_outcome(self, number: str, row: int, payoffs: str) -> None:
        here, before = (own.replace(",", " ").split() for own in (payoffs, self.payoff_texts[row]))
        if here == before or list(map(exact, here)) == list(map(exact, before)):
            return
        if not row:
            raise InputError("outcome 0 pays nothing, so give these payoffs another number")
        first = self._line(self.outcome_starts[row])
        raise InputError(f"outcome {number} has other payoffs here than on {first}")

    def tree(self, title: str, comment: str) -> Tree:
        words = " ".join(self.payoff_texts).replace(",", " ").split()
        numerators, denominator = read_outcomes(
            words, len(self.players), lambda row: self.scanner.place(self.outcome_starts[row])
        )
        return Tree.from_arrays(
            players=self.players,
            sets=self.sets,
            outcomes=self.outcomes,
            owners=self.owners,
            set_menus=self.set_menus,
            menus=self.menus,
            numerators=numerators,
            denominator=denominator,
            labels=self.labels,
            numbers=self.numbers,
            node_labels=self.node_labels,
            outcome_labels=self.outcome_labels,
            title=title,
            comment=comment,
        )


def _menu(text: str, by_chance: bool) -> Menu:
    pairs = _ACTION.findall(text)
    words = [after.strip().strip(",").strip() for _, after in pairs]
    for stray in (text.partition('"')[0].strip(), *(() if by_chance else words)):
        if stray:
            raise InputError(f"expected an action in quotation marks, but found {quoted(stray)}")
    if not pairs:
        raise InputError("there are no actions to choose from")
    if by_chance and not all(words):
        raise InputError(f"the action {quoted(pairs[words.index('')][0])} has no probability")
    actions = tuple(plain_label(label) for label, _ in pairs)
    return Menu(actions, distribution(words) if by_chance else None)


def _explain(scanner: Scanner, start: int, awaited: int) -> NoReturn:
    """Say why the text at `start` is not the next node."""
    scanner.move_to(start)
    if scanner.start > start:
        scanner.token, scanner.start = ",", start
    if not awaited:
        raise InputError(
            f"{scanner.place()}: the tree is complete, but the file goes on with "
            f"{quoted(scanner.token)}. Does an earlier node lack an action?"
        )
    whole = partial(scanner.take, _NUMBER)
    need = "a node" if awaited == 1 else f"at least {awaited:,} more nodes"
    kind = scanner.take("[cpt]", f"{need} (c, p or t)")
    scanner.string("the node's name")
    if kind == "p":
        whole("the player's number")
    if kind != "t":
        whole("the information set's number")
        _skip_description(scanner, r'".*"|[^{}"]+', "an action, or }")
    whole("the outcome's number")
    _skip_description(scanner, r'[^{}"]+', "a payoff, or }")
    if scanner.token.startswith(("{", '"')):
        raise scanner.expected("the next node")
    raise InputError(f"{scanner.place(start)}: a comma belongs only inside braces.")


def _skip_description(scanner: Scanner, item: str, what: str) -> None:
    if scanner.token.startswith('"'):
        scanner.string("a name")
    if scanner.token == "{":
        scanner.move_to(scanner.end)
        while scanner.token != "}":
            scanner.take(item, what)
        scanner.move_to(scanner.end)
