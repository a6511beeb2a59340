"""What a society would take in time and memory, worked out before anything is allocated."""

from dataclasses import dataclass

from ludens.repeated.societies.engine.bits import words_for
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.societies import MAX_SOCIETY_BYTES, MAX_SOCIETY_OPERATIONS
from ludens.strategies.rules.plan import NOTICED, Node, Plan

# What one call from Python costs, in operations on 64-bit words.
CALL = 2_000
# A summary stops being evaluated once it is true everywhere, which with noise comes early.
_ROUNDS_TO_SATURATE = 10


@dataclass(frozen=True)
class Cost:
    name: str
    operations: float
    memory: float


def rule_cost(name: str, plan: Plan, members: int, players: int, rounds: int, past: int) -> Cost:
    """The cost of a rule when `past` different windows can occur in `rounds` rounds."""

    def words(node: Node) -> float:
        across = len(node.players - {"me"})
        rows = members if "me" in node.players else 1
        return float(rows) * words_for(players) * _power(players, max(across - 1, 0))

    def operations(node: Node, times: float) -> float:
        own = times * (words(node) + CALL) * max(len(node.parts) - 1, 1)
        if node.is_summary:
            times = min(rounds, _ROUNDS_TO_SATURATE) if len(node.players) > 1 else rounds
        elif node.op == "ever":
            times *= past
        return own + sum(operations(part, times) for part in node.parts)

    nodes = list(plan.root.walk())
    kept = sum(words(node) for node in nodes if node.is_summary)
    if NOTICED in plan.relations:
        frames = rounds if plan.keeps_history else plan.reach + 1
        kept += 2.0 * frames * members * players * words_for(players)
    passing = 4 * words_for(players) * _power(min(64, players), plan.width - 2)
    return Cost(name, operations(plan.root, rounds), 8 * (kept + passing))


def _power(base: int, exponent: int) -> float:
    """Capped far beyond every limit, and far below where floats overflow."""
    return float(min(base**exponent, 10**200))


def check_costs(costs: list[Cost], players: int, advice: str) -> None:
    """Refuse a society that is over a limit, naming its dearest part."""
    society = f"Playing {players:,} players one by one" if advice else "This society"
    if (memory := sum(cost.memory for cost in costs)) > MAX_SOCIETY_BYTES:
        name = max(costs, key=lambda cost: cost.memory).name
        need = f"{memory / 2**30:.3g} GB, over the limit of {MAX_SOCIETY_BYTES // 2**30} GB"
    elif (operations := sum(cost.operations for cost in costs)) > MAX_SOCIETY_OPERATIONS:
        name = max(costs, key=lambda cost: cost.operations).name
        need = f"{operations:.1e} operations, over the limit of {MAX_SOCIETY_OPERATIONS:.0e}"
    else:
        return
    blame = f", mostly for {quoted(name)}" if name else ""
    advice = advice or "Use rules that speak of fewer players or rounds at once."
    raise InputError(f"{society} would take about {need}{blame}. {advice}")
