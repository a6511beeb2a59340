"""Candidates, and how often each subject made a choice that one gives each probability."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.formats.lab_logs import Decisions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.library.strategies import load_field, load_strategy
from ludens.people.inference.likelihood import situations
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import names_a_file
from ludens.runtime.limits.people import MAX_CANDIDATES, MAX_COUNTS
from ludens.runtime.names import split_parameters
from ludens.strategies import Seat, Strategy
from ludens.strategies.strategy import refusal

# The six of Dal Bó and Fréchette (2011).
USUAL = {
    "always-defect": "always-defect",
    "always-cooperate": "always-cooperate",
    "grim": "grim:watch=both",
    "tit-for-tat": "tit-for-tat",
    "win-stay-lose-shift": "win-stay-lose-shift",
    "t2": "t2",
}
_FREE = re.compile(r"=\s*\?")
# A comma starts another name unless what follows is a parameter, as in "a:p=1,q=0,b".
_BETWEEN_NAMES = re.compile(r",(?![^,:]*=)")
_DIGITS = 12


class Open(Strategy):
    """A catalogue strategy with question marks for some of its probabilities."""

    def __init__(self, text: str) -> None:
        self.name = self.text = text
        self.free = [key for key, value in split_parameters(text)[1].items() if value == "?"]

    def filled(self, values: Iterable[float]) -> Strategy:
        numbers = iter(values)
        text = _FREE.sub(lambda _: f"={next(numbers)}", self.text)
        return load_strategy(text).named(self.name)


@dataclass(frozen=True)
class Evidence:
    """All that a log says about one candidate.

    Attributes:
        counts: ``[subject, kind of choice]``. The kinds are the choices to which the candidate
            gives each of `levels`, then those with each `free` probability, then those with its
            complement.
        tremble: Which of the trembles is this candidate's. None stands for one that all share.
    """

    name: str
    levels: Floats
    free: Sequence[str]
    counts: NDArray[np.int32]
    tremble: int | None = None


def sources_in(given: Any) -> Iterator[Any]:
    """The sources of strategies in text with commas, a list of such, or anything else."""
    if isinstance(given, str) and not names_a_file(given):
        yield from filter(None, map(str.strip, _BETWEEN_NAMES.split(given)))
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        for source in given:
            yield from sources_in(source)
    else:
        yield given


def load_candidates(given: Any, seat: Seat) -> tuple[list[Strategy], list[str]]:
    """The candidates, and the entries of ``"all"`` that cannot take the seat."""

    def opened(source: Any) -> Any:
        if isinstance(source, Mapping):
            return {name: opened(own) for name, own in source.items()}
        return Open(source) if isinstance(source, str) and _FREE.search(source) else source

    if given is None and seat.shape != (2, 2):
        raise InputError("The usual candidates choose between C and D. Name some for this game.")
    sources = map(opened, sources_in(USUAL if given is None else given))
    found, left_out = load_field(sources, lambda strategy: not refusal(strategy, seat))
    if not found:
        raise InputError("Name at least one candidate strategy.")
    MAX_CANDIDATES.require(len(found))
    return found, left_out


def gather(
    candidates: Sequence[Strategy], decisions: Decisions, history: str, game: NormalForm | None
) -> list[Evidence]:
    """The evidence on each candidate."""
    found, people, size = [], len(decisions.subjects), 0
    for candidate in candidates:
        if isinstance(candidate, Open):
            levels, kinds = _open_kinds(candidate, decisions, history, game)
        else:
            levels, kinds = _kinds(candidate, decisions, history, game)
        free = candidate.free if isinstance(candidate, Open) else []
        width = len(levels) + 2 * len(free)
        size += people * width
        MAX_COUNTS.require(size, f"That is with {quoted(candidate.name)}. Use fewer candidates.")
        counts = np.bincount(decisions.subject * width + kinds, minlength=people * width)
        found.append(
            Evidence(candidate.name, levels, free, counts.reshape(people, -1).astype(np.int32))
        )
    return found


def _kinds(strategy: Strategy, decisions: Decisions, *terms: Any) -> tuple[Floats, Any]:
    """The distinct probabilities of the choices that were made, and which each one had."""
    outputs, states = situations(strategy, decisions, *terms)
    cells = states * outputs.shape[1] + decisions.choice
    seen = np.bincount(cells, minlength=outputs.size) > 0
    kinds = np.zeros(outputs.size, np.int32)
    levels, kinds[seen] = np.unique(outputs.ravel()[seen].round(_DIGITS), return_inverse=True)
    return levels, kinds[cells]


def _open_kinds(candidate: Open, decisions: Decisions, *terms: Any) -> tuple[Floats, Any]:
    """Fill in two sets of telltale values, and see where each turns up among the probabilities."""
    count, tellings = len(candidate.free), []
    for offset in 0.1234567, 0.2718281:
        marks = (offset + np.arange(count) / 97).round(7)
        levels, kinds = _kinds(candidate.filled(marks), decisions, *terms)
        matches = np.isclose(levels[:, None], [*marks, *(1 - marks)], rtol=0, atol=1e-10)
        fixed = ~matches.any(axis=1)
        places = np.where(fixed, fixed.cumsum() - 1, fixed.sum() + matches.argmax(axis=1))
        tellings.append((levels[fixed], places.astype(np.int32)[kinds]))
    if not all(map(np.array_equal, *tellings)):
        raise InputError(
            f"In {quoted(candidate.text)}, a question mark can stand only for the probability of "
            "one of two moves."
        )
    return tellings[0]
