import polars as pl

from ludens import read_decisions

COLUMNS = ["subject", "supergame", "round", "choice", "other_choice"]


def log_of(matches, **options):
    """Decisions from (subject, own moves, other's moves), each a supergame."""
    rows = [
        (subject, match, number, *moves)
        for match, (subject, own, other) in enumerate(matches, 1)
        for number, moves in enumerate(zip(own, other, strict=True), 1)
    ]
    return read_decisions(pl.DataFrame(rows, COLUMNS, orient="row"), **options)
