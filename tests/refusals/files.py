import zipfile
from pathlib import Path

import ludens
from ludens.runtime.limits import files as limits

CELLS = "game_id,row,col,row_payoff,col_payoff\n"


def written(text, name="game.csv"):
    Path(name).write_text(text)
    return name


def large_file():
    with Path("game.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    ludens.load("game.csv")


def workbook(sheet, claimed_bytes=0):
    with zipfile.ZipFile("game.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", sheet)
        archive.infolist()[0].file_size += claimed_bytes
    ludens.load("game.xlsx")


def log(rows, **options):
    import polars as pl

    row = {"subject": 1, "supergame": 1, "round": 1, "choice": 0, "other_choice": 0}
    frame = pl.select(pl.repeat(v, rows, dtype=pl.Int8).alias(k) for k, v in row.items())
    ludens.read_decisions(frame, **options)


def experiment(actions=1, count=1):
    games = CELLS + "".join(f"g,{action},0,1,1\n" for action in range(actions))
    choices = f"game_id,role,action,count\ng,row,0,{count}\n"
    ludens.fit(written(games, "games.csv"), written(choices, "choices.csv"))


CASES = {
    "MAX_FILE_BYTES": (large_file, "limit of 256 MB"),
    "MAX_WORKBOOK_BYTES": (lambda: workbook("x", limits.MAX_WORKBOOK_BYTES), "unpacks to over"),
    "MAX_SHEET_CELLS": (lambda: workbook('<c r="XFD1048576"><v>1</v></c>'), "20,000,000 cells"),
    "MAX_CELL_CHARACTERS": (
        lambda: ludens.load(written("x" * (limits.MAX_CELL_CHARACTERS + 1))),
        f"limit ({limits.MAX_CELL_CHARACTERS})",
    ),
    "MAX_DIGITS": (lambda: ludens.load(written(f"(0.{'1' * 1000}, 1)")), "1,000 digits"),
    "MAX_EXPONENT": (lambda: ludens.load(written("(2e300, 1)")), "limit of 1e300"),
    "MAX_LOG_ROWS": (lambda: log(limits.MAX_LOG_ROWS + 1), "limit of 10,000,000 rows"),
    "MAX_LOGGED_ACTIONS": (lambda: log(1, actions=[*range(101)]), "2 to 100 actions"),
    "MAX_EXPERIMENT_ACTIONS": (lambda: experiment(actions=501), "over 500 actions"),
    "MAX_COUNT": (lambda: experiment(count=limits.MAX_COUNT + 1), "0 to 1,000,000,000"),
    "MAX_EDGES": (
        lambda: ludens.evolve({"tft": 5_000, "grim": 5_000}, dynamics="moran", network="complete"),
        "20,000,000 edges",
    ),
}
