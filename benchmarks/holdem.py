"""Hold'em to 0.5% of the pot on one thread, beside release 0.2.0."""

from benchmarks.release import cost, now_and_then
from benchmarks.timing import duration, print_table

ANY = "out_of_position='any', in_position='any'"
USUAL = (
    "out_of_position='66+,A8s+,A4s-A5s,AJo+,K9s+,KQo,QTs+,JTs,96s+,85s+,75s+,65s,54s', "
    "in_position='22-QQ,A2s-AQs,ATo+,K5s+,KJo+,Q8s+,J8s+,T7s+,96s+,86s+,75s+,64s+,53s+'"
)
# With how many times faster than 0.2.0 postflop-solver was, where that has been measured.
TURNS = [
    ("Ks 7d 2c 9h", ANY, "stack=400, most_raises=20", 2.0),
    ("Ks 7s 2s 9s", ANY, "stack=200, bets='75%'", 6.5),
    ("Ks 7s 2c 9c", ANY, "stack=400", None),
    ("Qh Jd 4c 4s", USUAL, "stack=400", None),
    ("Ah 8h 5h Td", USUAL, "stack=300, bets='33%,100%'", None),
]
FLOP = "Td 9d 6h", USUAL, "pot=200, stack=900, bets='60%'"


def job(board: str, ranges: str, options: str, workers: int = 1) -> str:
    return f"assert ludens.holdem({board!r}, {ranges}, {options}, workers={workers}).converged"


def main() -> None:
    rows = []
    for board, ranges, options, peer in TURNS:
        now, then = (own.seconds for own in now_and_then(job(board, ranges, options)))
        beside = f"{then / now / peer:.1f}" if peer else ""
        spot = [f"`{board}`", "All hands" if ranges == ANY else "About 200 hands", f"`{options}`"]
        rows.append([*spot, duration(now), duration(then), f"{then / now:.1f}", beside])
    columns = ["Turn", "Ranges", "Options", "Now", "0.2.0", "Times faster", "Than postflop-solver"]
    print_table("Hold'em turns", columns, rows)
    costs = {workers: cost(job(*FLOP, workers)) for workers in (1, 2)}
    rows = [[str(n), duration(own.seconds), f"{own.megabytes:.0f} MB"] for n, own in costs.items()]
    print_table(f"The flop `{FLOP[0]}`, with `{FLOP[2]}`", ["Threads", "Time", "Memory"], rows)
