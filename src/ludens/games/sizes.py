"""Refusing a table or a tree that is too large, before it is built."""

from collections.abc import Sequence
from math import prod

from ludens.runtime.errors import InputError
from ludens.runtime.limits.games import MAX_EXACT_BITS, MAX_NODES, MAX_PAYOFFS, MAX_PLAYERS


def check_table_size(shape: Sequence[int]) -> None:
    """Refuse a payoff table in which the players have `shape` actions, if it is too large."""
    MAX_PLAYERS.require(len(shape))
    if len(shape) * prod(shape) > MAX_PAYOFFS:
        sizes = "x".join(str(size) if size < 10**15 else "(over 10^15)" for size in shape)
        raise InputError(f"A {sizes} table is over the limit of {MAX_PAYOFFS:,} payoffs.")


def check_exact_size(bits: int, payoffs: int) -> None:
    """Refuse so many payoffs of so many bits. Arithmetic on even a few long ones is slow."""
    if bits * max(payoffs, 10_000) > MAX_EXACT_BITS:
        raise InputError(
            "The payoffs have too many different denominators, or too many digits, to hold "
            "exactly. Give them as shorter decimals."
        )


def check_tree_size(nodes: int) -> None:
    MAX_NODES.require(nodes)
