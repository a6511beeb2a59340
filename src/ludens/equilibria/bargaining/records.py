"""What comes with a bargain, and the disagreement point as users give it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ludens.games.formulas import ONE, Formula
from ludens.games.numbers import exact
from ludens.games.validation import is_list
from ludens.results import Solution
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import plain_name

CONCEPT = "nash-bargaining"
GIVEN, ZEROS, MAXIMIN, NASH = "given", "zero", "maximin", "nash"


@dataclass(frozen=True)
class Outcome:
    """What is done for sure, and its chance in the agreement.

    Attributes:
        choices: A table's cell, or the value of each move.
    """

    choices: Any
    payoffs: tuple[Any, ...]
    chance: Any = Fraction(1)


@dataclass(frozen=True, kw_only=True)
class Bargain:
    """The solution's one entry in `equilibria` is the agreement, which has to be binding.

    Its `regret` is what a player would gain by breaking it, or None if that is not worked out.

    Attributes:
        disagreement: What each player gets without an agreement.
        basis: Where that comes from: ``given``, ``zero``, ``maximin`` or ``nash``. The last needs
            all the Nash equilibria that are found to pay the same.
        parties: The players who bargain. The others get their disagreement payoffs in any case.
        has_gains: Whether some lottery pays every party more than disagreement. If not, a table's
            answer is the best lottery that harms nobody, if there is one.
        lottery: The outcomes that reach the solution. Others may give the same payoffs.
        sure: With real choices, the best agreement without a lottery, if the solution needs one.
            In JSON it is ``without_lottery``. Past four real choices, the need is not tested.
        exact: False if the solution was found numerically. It is true for two players in a table.
        cases: With free letters, a `LetterCase` for each condition on them, in place of all that.
            Each has the best sure agreement as a formula.
        assumed: What is known of the letters.
    """

    disagreement: tuple[Any, ...]
    basis: str
    parties: tuple[int, ...]
    has_gains: bool = True
    lottery: Sequence[Outcome] = ()
    sure: Outcome | None = None
    exact: bool = True
    cases: Sequence[Any] = ()
    assumed: Formula = ONE


def disagreement_point(
    given: Any,
    has_stake: Sequence[bool],
    named: Mapping[str, Callable[[], Sequence[Any]]],
    read: Callable[[Any], Any] = exact,
) -> tuple[tuple[Any, ...], str]:
    """The point and its basis, from a word, one amount, or one for each (who has a stake).

    Args:
        has_stake: Whether each player's payoff varies. A mere chooser's does not.
        named: What works out the point that each word stands for.
    """
    count = len(has_stake)
    entries = given.strip("()[] ").split(",") if isinstance(given, str) else given
    entries = list(entries) if is_list(entries) else [entries]
    if len(entries) == 1 and (word := plain_name(str(entries[0]))) in (ZEROS, *named):
        return tuple(named[word]()) if word in named else (Fraction(0),) * count, word
    words = "".join(f", or {own}" for own in named)
    advice = f"Give a payoff for each of {counted(count, 'player')}, or one for all{words}."
    try:
        amounts = [read(own.strip() if isinstance(own, str) else own) for own in entries]
    except InputError:
        raise InputError(f"The disagreement point cannot be {quoted(given)}. {advice}") from None
    if len(amounts) == count:
        return tuple(amounts), GIVEN
    if len(amounts) not in (1, sum(has_stake)):
        raise InputError(f"The disagreement point has {counted(len(amounts), 'number')}. {advice}")
    each = iter(amounts * count)
    return tuple(next(each) if own else Fraction(0) for own in has_stake), GIVEN


def equilibrium_payoffs(solution: Solution[Any]) -> Sequence[Any]:
    """Those of Nash equilibrium, if all that were found pay the same."""
    paid = {tuple(own.payoffs) for own in solution.equilibria}
    varies = any(
        own.continuum.payoffs != own.payoffs
        for own in solution.equilibria
        if getattr(own, "continuum", None)
    )
    if len(paid) != 1 or varies:
        found = "equilibria with different payoffs" if paid else "no equilibrium that was found"
        raise InputError(f"The game has {found}. Give the disagreement point in numbers.")
    return paid.pop()
