"""The rules that are one change away from a rule."""

from collections.abc import Iterator

from ludens.runtime.limits.societies import MAX_EXTENDED_SIZE
from ludens.studies.rule_search import trials_kernel as op
from ludens.studies.rule_search.enumeration import Formulas
from ludens.studies.rule_search.programs import TOP, Program, size_of, slots_read

# The largest formula that is added under none, one, two and three quantifiers.
_ADDED = (4, 4, 3, 2)


def variations(program: Program, formulas: Formulas) -> Iterator[Program]:
    """Each part of the rule replaced by a piece of itself or a short formula, or joined to one."""
    parts = list(_parts(program, formulas))
    for start, stop, scope, opened in parts:
        head, own, tail = program[:start], program[start:stop], program[stop:]
        room = MAX_EXTENDED_SIZE - size_of(program)
        # A variable that only this part mentions must be mentioned by what replaces it.
        needed = 0
        for slot, first in enumerate(opened, len(TOP)):
            last = next(end for begin, end, *_ in parts if begin == first and end > stop)
            needed |= 1 << slot & ~slots_read(program[first:start] + program[stop:last])
        for begin, end, inner, _ in parts:
            piece = program[begin:end]
            if start <= begin and end < stop and inner is scope and not needed & ~slots_read(piece):
                yield head + piece + tail
        if room:
            yield (*head, *own, op.NOT, *tail)
        for size in range(1, _ADDED[len(opened)] + 1):
            for added, slots, _ in scope.of_size(size):
                if not needed & ~slots and size <= room + size_of(own):
                    yield head + added + tail
                if size < room:
                    for connective in (op.AND, op.OR, op.XOR):
                        yield (*head, *own, *added, connective, *tail)


def _parts(
    program: Program, formulas: Formulas
) -> Iterator[tuple[int, int, Formulas, tuple[int, ...]]]:
    """Each subformula's extent, the formulas of its scope, and where its quantifiers open."""
    starts: list[int] = []
    opened: list[int] = []
    scopes = [formulas]
    for place, word in enumerate(program):
        if word in (op.PLAYERS, op.ROUNDS):
            opened.append(place)
            scopes.append(scopes[-1].inside[word])
            continue
        if (code := word & 255) <= op.FALSE:
            starts.append(place)
        elif code >= op.EXISTS:
            starts[-1] = opened.pop()
            scopes.pop()
        elif code != op.NOT:
            starts.pop()
        yield starts[-1], place + 1, scopes[-1], tuple(opened)
