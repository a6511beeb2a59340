"""The leading eight of Ohtsuki and Iwasa (2004), and their fate when opinions are private.

The papers were not at hand. That there are eight, and that private errors ruin L6 and L8 (Hilbe and
others 2018), is recalled. The margins and rates were computed by a separate program.
"""

from beside import show

import ludens

found = {pair.name: pair for pair in ludens.search(goal="norms").norms}
margins = [0.001276, 0.001276, 0.00145, 0.004334, 0.00145, 0.004334, 0.001565, 0.001565]
show(
    "Public labels, beside recalled and computed values",
    ("Stable, cooperative pairs", list(found), [f"L{k}" for k in range(1, 9)]),
    *(
        (f"Margin of {name}", round(pair.margin, 6), margin)
        for (name, pair), margin in zip(found.items(), margins, strict=True)
    ),
)
rows = []
for name, rate in {"L1": 0.9, "L2": 0.6, "L3": 0.9, "L6": 0.5, "L8": 0.0}.items():
    village = ludens.society({name: 50}, observation=0.9, misperception=0.05, samples=4, seed=1)
    rows.append((f"Rate of help under {name}", f"{village.cooperation:.1f}", rate))
show("Private labels, beside computed values", *rows)
