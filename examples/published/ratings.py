"""A copy of an agent reorders Elo and leaves Nash averages alone (Balduzzi and others 2018).

The table is our own, in which D is a copy of C. The figures beside ours were computed without
ludens, and are not from the paper.
"""

from beside import show

import ludens

RATES = {
    "A": {"B": 0.9, "C": 0.2, "D": 0.2, "E": 0.7},
    "B": {"C": 0.7, "D": 0.7, "E": 0.6},
    "C": {"D": 0.5, "E": 0.9},
    "D": {"E": 0.9},
}

copied, single = ludens.rate(RATES), ludens.rate(RATES, agents="A,B,C,E")
show(
    "Reference values, computed",
    ("Elo of A and B", [f"{single.elo[name]:.1f}" for name in "AB"], "56.6, -17.5"),
    ("The same with the copy", [f"{copied.elo[name]:.1f}" for name in "AB"], "2.3, 17.1"),
    ("Nash average of E", f"{single.nash_average['E']:.6f}", "-0.255556"),
    ("Nash average of E with the copy", f"{copied.nash_average['E']:.6f}", "-0.255556"),
    ("Nash weights of C and its copy", [f"{copied.nash[n]:.4f}" for n in "CD"], "0.2222, 0.2222"),
    ("Alpha-rank of B with the copy", f"{copied.alpha_rank['B']:.8f}", "0.30482222"),
)
