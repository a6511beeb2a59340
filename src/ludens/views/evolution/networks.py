"""What is said and drawn of a population on a network."""

import math
from collections.abc import Sequence
from itertools import permutations

from ludens.evolution.critical_ratio import CriticalRatio
from ludens.evolution.graph_fixation import GraphFixation
from ludens.evolution.graphs import Graph
from ludens.evolution.result import Evolution
from ludens.results import Figure, Table
from ludens.results.lattices import LatticeChart
from ludens.results.values import listed

KEYS = ("critical_ratio", "critical_fraction", "fixation", "fixation_intervals", "trials")

_MAX_ROWS = 20
_MAX_DENOMINATOR = 10_000


def setting(graph: Graph) -> str:
    clauses = ["plays its neighbours" + " and itself" * graph.self_play]
    clauses += ["counts each by the weight of its link"] * graph.is_weighted
    clauses += ["is updated at the same time as the rest"] * graph.synchronous
    return f"Each of the {graph.size:,} nodes {listed(clauses)}."


def threshold_text(ratio: CriticalRatio) -> str:
    opening = "In the donation game on this network, weak selection"
    if ratio.value == math.inf:
        return (
            f"{opening} never favours a donor: the critical ratio of benefit to cost is infinite."
        )
    text, fraction = f"{ratio.value:,.6g}", ratio.fraction
    if fraction and 1 < fraction.denominator <= _MAX_DENOMINATOR:
        text = f"{fraction} ({text})"
    if ratio.value > 0:
        return f"{opening} favours a donor if the ratio of benefit to cost is above {text}."
    return (
        f"{opening} never favours a donor. The critical ratio of benefit to cost is {text}, and "
        "below that it favours paying to harm a neighbour."
    )


def fixation_table(fixation: GraphFixation, names: Sequence[str]) -> Table:
    rows, intervals = [], fixation.intervals
    for resident, mutant in permutations(range(len(names)), 2):
        rows.append([names[mutant], names[resident], f"{fixation.chances[resident, mutant]:.4g}"])
        if intervals is not None:
            rows[-1].append("{:.3g} to {:.3g}".format(*intervals[resident, mutant]))
    columns = [
        "Mutant",
        "Residents",
        "Chance of taking over",
        *["95% interval"] * bool(fixation.trials),
    ]
    notes = [
        f"Each is from {fixation.trials:,} trials." if fixation.trials else "These are exact.",
        f"The mutant starts on a random node, and a neutral one has {fixation.chances[0, 0]:.4g}.",
        *["The JSON has every pair."] * (len(rows) > _MAX_ROWS),
    ]
    return Table("Fixation", columns, rows[:_MAX_ROWS], note=" ".join(notes))


def lattice_chart(result: Evolution) -> Figure:
    return LatticeChart(
        name="lattice",
        title="The lattice over time",
        caption="The first run. Opposite edges are joined.",
        labels=result.names,
        frames={f"Generation {number:,}": sites for number, sites in result.lattices.items()},
    )
