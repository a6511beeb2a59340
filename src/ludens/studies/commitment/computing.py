"""Non-cooperative computing (Shoham and Tennenholtz 2005).

Agents report private bits to a centre, which announces a function of the reports. Each wants first
to learn the true value, and then to mislead the others. A function that is not constant invites a
lie exactly when one input's value forces the output, or one input's flip always flips it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Unpack

import numpy as np

from ludens.results import Block, Result, Table, Text
from ludens.studies.commitment.formulas import Truth, read_function
from ludens.verbs import args, verb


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
    """Whether telling the truth is an equilibrium, with a lie for each agent who has one."""

    inputs: tuple[str, ...]
    lies: tuple[Lie, ...]

    @property
    def computable(self) -> bool:
        return not self.lies

    def content(self) -> Mapping[str, Any]:
        lies = [asdict(lie) for lie in self.lies]
        return {"inputs": self.inputs, "computable": self.computable, "lies": lies}

    def heading(self) -> str:
        return "Non-cooperative computing"

    def describe(self) -> Sequence[Block]:
        reason = "agent can mislead the others and still be sure of the true value."
        if self.computable:
            return [Text(f"The function can be computed non-cooperatively: no {reason}", "lead")]
        rows = [
            [
                lie.agent,
                f"Report {lie.holding} as {1 - lie.holding}",
                "Flip the announcement" if lie.forced is None else f"It must be {lie.forced}",
                "".join(map(str, lie.example)),
            ]
            for lie in self.lies
        ]
        columns = ["Agent", "Lie", "To learn the truth", "Misleads at"]
        note = f"Inputs are in the order {', '.join(self.inputs)}."
        return [
            Text(f"The function cannot be computed non-cooperatively: an {reason}", "lead"),
            Table("Profitable lies", columns, rows, label_columns=3, note=note),
        ]


@verb("mechanisms")
def compute(function: Any, **_files: Unpack[args.Files]) -> Computability:
    """Tell whether rivals would report their bits truthfully to a function.

    Args:
        function: A formula such as 'a and (b xor c)', or the outputs for the inputs 0...00, 0...01
            and so on, such as `00010111`.

    Example:
        $ ludens compute 'a and (b xor c)'

        >>> compute("majority(a, b, c)").computable, compute("a and b").computable
        (True, False)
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
