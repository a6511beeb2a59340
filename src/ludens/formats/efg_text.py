r"""Writing Gambit's extensive-form files, and the spelling of their labels.

Gambit refuses two nodes with one label, or two sets of a player. A repeat is therefore written
with a mark such as ``\#2``, which is dropped on reading.
"""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from ludens.formats.gambit_text import ESCAPE, UNSAFE_IN_LABELS, list_text, string_text
from ludens.formats.outcomes import number_in_file, outcome_texts
from ludens.games.trees import CHANCE, Menu, Tree
from ludens.runtime.errors import InputError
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
