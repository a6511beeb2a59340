"""Non-cooperative computing (Shoham and Tennenholtz 2005).

Agents report private bits to a centre, which announces a function of the reports. Each wants first
to learn the true value, and then to mislead the others. A function that is not constant invites a
lie exactly when one input's value forces the output, or one input's flip always flips it.

Of the 256 functions of three bits, 106 invite no lie. In `majority`, an even split is no majority.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, Unpack

import numpy as np
from lark import Lark, UnexpectedInput
from numpy.typing import NDArray

from ludens.results import Result
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.markets import MAX_FORMULA_CHARACTERS, MAX_INPUTS
from ludens.verbs import args, verb

Truth = NDArray[np.bool_]

_GRAMMAR = r"""
?either: differ | either ("or"i | "|" | "||" | "∨") differ
?differ: both | differ ("xor"i | "^" | "⊕") both
?both: unary | both ("and"i | "&" | "&&" | "∧") unary
?unary: ("not"i | "!" | "~" | "¬") unary -> negation
    | "(" either ")"
    | "majority"i "(" either ("," either)* ")" -> majority
    | ("true"i | "1") -> true
    | ("false"i | "0") -> false
    | NAME -> name
NAME: /[^\W\d]\w*/
%ignore /\s+/
"""
_OPERATIONS: dict[str, Any] = {
    "either": np.logical_or,
    "differ": np.logical_xor,
    "both": np.logical_and,
    "negation": np.logical_not,
    "majority": lambda *votes: sum(votes, np.int16(0)) > len(votes) // 2,
    "true": lambda: np.True_,
    "false": lambda: np.False_,
}


def read_function(given: Any) -> tuple[tuple[str, ...], Truth]:
    """The names of the inputs, and the output for each combination of them."""
    if isinstance(given, str):
        if not re.fullmatch(r"[01\s,]*", given):
            return _formula(given)
        given = map(int, re.findall("[01]", given))
    if not isinstance(given, Iterable):
        raise InputError(f"Give a formula or a truth table, not {quoted(given)}.")
    bits = list(islice(given.flat if isinstance(given, np.ndarray) else given, 2**MAX_INPUTS + 1))
    if wrong := [bit for bit in bits if not (np.isscalar(bit) and bit in (0, 1))]:
        raise InputError(f"A truth table holds only the numbers 0 and 1, not {quoted(wrong[0])}.")
    count = len(bits).bit_length() - 1
    if count < 1 or len(bits) != 2**count:
        size = f"{len(bits):,}" if len(bits) <= 2**MAX_INPUTS else "more"
        raise InputError(
            f"A truth table has 2, 4, 8, ... outputs, for up to {MAX_INPUTS} inputs, not {size}."
        )
    names = tuple(f"x{number}" for number in range(1, count + 1))
    return names, np.array(bits, bool).reshape((2,) * count)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="either", parser="lalr", lexer="basic")


def _formula(text: str) -> tuple[tuple[str, ...], Truth]:
    MAX_FORMULA_CHARACTERS.require(len(text))
    try:
        tree: Any = _parser().parse(text)
    except UnexpectedInput as error:
        raise InputError(
            f"The formula {quoted(text)} cannot be read at column {error.column}. Use names, "
            "brackets, not, and, xor, or and majority(...)."
        ) from None
    # In reverse, a node follows all its children, so any depth is evaluated without recursion.
    nodes = list(tree.iter_subtrees_topdown())
    names = tuple(dict.fromkeys(str(node.children[0]) for node in nodes if node.data == "name"))
    if not names:
        raise InputError("A formula needs at least one input.")
    MAX_INPUTS.require(len(names))
    inputs = dict(zip(names, np.ix_(*[[0, 1]] * len(names)), strict=True))
    stack = []
    for node in reversed(nodes):
        if node.data == "name":
            stack.append(inputs[str(node.children[0])].astype(bool))
        else:
            stack.append(_OPERATIONS[node.data](*[stack.pop() for _ in node.children]))
    return names, stack.pop()


@dataclass(frozen=True)
class Lie:
    """How one agent can mislead the others and still learn the true value.

    Attributes:
        holding: The bit that the agent should report as its opposite.
        forced: The output that this bit forces, or None if the lie always flips the announcement.
        example: True inputs at which the lie makes the announcement wrong.
    """

    agent: str
    holding: int
    forced: int | None
    example: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Computability(Result):
    """Whether telling the truth is an equilibrium.

    Attributes:
        inputs: The agents' names, in the order of the truth table.
        lies: A profitable lie for each agent who has one. The function is `computable` if there is
            none.
    """

    inputs: tuple[str, ...]
    lies: tuple[Lie, ...]

    @property
    def computable(self) -> bool:
        return not self.lies


@verb("studies")
def compute(function: Any, **_files: Unpack[args.Files]) -> Computability:
    """Tell whether rivals would report their bits truthfully to a function.

    Args:
        function: A formula such as 'a and (b xor c)', or the outputs for the inputs 0...00, 0...01
            and so on, such as `00010111`.

    Returns:
        A `Computability`, with `computable` and the profitable `lies`.

    Example:
        $ ludens compute 'a and (b xor c)'

        >>> compute("majority(a, b, c)").computable, compute("a and b").computable
        (True, False)

    References:
        Shoham and Tennenholtz (2005).
    """
    inputs, table = read_function(function)
    return Computability(inputs=inputs, lies=tuple(_lies(inputs, table)))


def _lies(inputs: Sequence[str], table: Truth) -> Iterator[Lie]:
    for axis, agent in enumerate(inputs):
        halves = table.reshape(2**axis, 2, -1).swapaxes(0, 1).reshape(2, -1)
        misled = halves[0] != halves[1]
        forcing = [bit for bit in (0, 1) if halves[bit].all() or not halves[bit].any()]
        if misled.any() and (forcing or misled.all()):
            holding = forcing[0] if forcing else 0
            example = [int(bit) for bit in np.unravel_index(misled.argmax(), table.shape)[1:]]
            example.insert(axis, holding)
            yield Lie(agent, holding, int(halves[holding, 0]) if forcing else None, tuple(example))
