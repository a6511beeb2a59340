"""Each public data set of first moves, laid out as a user would, with the arguments of `fit`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

Job = tuple[str, Any, Path, dict[str, Any]]

RESPONSE = """oa = 0\nob = 0\nla = 0\nlb = 0\nra = 0\nrb = 0
players: A, B
A:
    Out: oa, ob
    In: B:
        Left: la, lb
        Right: ra, rb
"""
ULTIMATUM = """Proposer chooses x from 0 to 100
Responder chooses y from 0 to 100
Proposer gets 100 - x when x >= y
Responder gets x when x >= y
"""
EXCHANGE = """First chooses x from {0, 50, 100}
Second chooses y from {0, 50, 100} knowing x
First gets 100 - x + 3y
Second gets 100 - y + 3x
"""
GUESSING = """l = 0\nh = 1\nt = 1\nol = 0\noh = 1\not = 1
Me chooses x from l to h
Other chooses y from ol to oh
Me gets max(0, 200 - abs(x - t * y)) + max(0, 100 - abs(x - t * y) / 10)
Other gets max(0, 200 - abs(y - ot * x)) + max(0, 100 - abs(y - ot * x) / 10)
"""
REQUEST = """2 Players each choose x from 11 to 20 by 1
Players each get {base} + 20 * (x == max(others.x) - 1{cycle})
"""
INSPECTION = """players: Inspector, Inspectee
Inspector chooses i from {0, 1}
Inspectee chooses c from {0, 1}
Inspector gets (12 if c else 11) if i else (3 if c else 14)
Inspectee gets (2 if c else 10) if i else (16 if c else 14)
"""


def jobs(data: Path, folder: Path) -> Iterator[Job]:
    """The name, the game, the choices and the options of each. Files are written to the folder."""

    def read(name: str) -> pl.DataFrame:
        return pl.read_csv(data / f"{name}.csv")

    def written(name: str, content: str | pl.DataFrame) -> Path:
        (folder / name).write_text(content if isinstance(content, str) else content.write_csv())
        return folder / name

    yield (
        "volunteer",
        "volunteers-dilemma:players={group_size},benefit=0.8,cost=0.2",
        data / "volunteer.csv",
        {"columns": {"choice": "volunteered"}, "actions": {"Volunteer": 1, "Wait": 0}},
    )

    lines = ["players: First, Second"]
    for node in range(1, 11):
        pays = [30 + 70 * node, 50][:: 1 if node % 2 else -1]
        mover = f"{'First' if node % 2 else 'Second'} [Node {node}]:"
        lines += [" " * (node - 1) + "Pass: " * (node > 1) + mover]
        lines += [" " * node + "Take: {}, {}".format(*pays)]
    game = written("centipede.game", "\n".join([*lines, " " * 10 + "Pass: 0, 0\n"]))
    moves = read("centipede").filter(pl.col("match") != 4)
    moves = moves.with_columns(observation=pl.int_ranges(1, pl.col("stop_node") + 1))
    node = pl.col("observation")
    moves = moves.explode("observation").select(
        "pool",
        "session",
        node,
        subject=pl.when(node % 2 == 1).then("first").otherwise("second"),
        action=pl.when(node == pl.col("stop_node")).then(pl.lit("Take")).otherwise(pl.lit("Pass")),
    )
    yield "centipede", game, written("centipede.csv", moves), {}

    shares = read("response_games").rename({"share_out": "Out", "share_left": "Left"})
    shares = shares.unpivot(["Out", "Left"], index=shares.columns[:7], variable_name="action")
    values = "oa={out_a},ob={out_b},la={left_a},lb={left_b},ra={right_a},rb={right_b}"
    yield (
        "response_games",
        f"{written('response.game', RESPONSE)}:{values}",
        written("response.csv", shares.rename({"value": "share"})),
        {},
    )

    roles = {"Proposer": "offer", "Responder": "least_accepted"}
    game = written("ultimatum.game", ULTIMATUM)
    yield "ultimatum", game, data / "ultimatum.csv", {"columns": roles}

    sets = {"First": "as_first", **{f"x = {x}": f"reply_to_{x}" for x in (0, 50, 100)}}
    yield "exchange", written("exchange.game", EXCHANGE), data / "exchange.csv", {"columns": sets}

    gifts = read("public_goods").join(read("public_goods_groups"), "group")
    yield (
        "public_goods",
        "public-goods:players={players},multiplier={multiplier},endowment=20,levels=21",
        written("public_goods.csv", gifts),
        {
            "columns": {"choice": "contribution", "session": "group"},
            "select": ["round=1", "all_or_nothing=0"],
        },
    )

    picks = read("boxes")
    for game, players, prizes in picks.select("game", "players", "prizes").unique().rows():
        boxes = ", ".join(f"B{k}" for k in range(len(prizes.split())))
        text = f"{players} Players each choose box from {{{boxes}}}\n"
        for k, prize in enumerate(prizes.split()):
            text += f"Players each get {prize} / count(all.box == B{k}) when box == B{k}\n"
        written(f"boxes-{game}.game", text)
    # Which of equal boxes was picked is not recorded, so they are dealt out in turn.
    alike = [
        [k for k, own in enumerate(prizes.split()) if own == str(prize)]
        for prizes, prize in picks.select("prizes", "chosen_prize").rows()
    ]
    picks = picks.with_columns(action=pl.Series(f"B{o[k % len(o)]}" for k, o in enumerate(alike)))
    picks = picks.rename({"players": "session"})
    yield (
        "boxes",
        str(folder / "boxes-{game}.game"),
        written("boxes.csv", picks),
        {"unit": "subject"},
    )

    values = "l={low},h={high},t={target},ol={other_low},oh={other_high},ot={other_target}"
    game = f"{written('guessing.game', GUESSING)}:{values}"
    yield "guessing", game, data / "guessing.csv", {"columns": {"Me": "guess"}}

    written("basic.game", REQUEST.format(base="x", cycle=""))
    written("cycle.game", REQUEST.format(base="x", cycle=" or x == max(others.x) + 9"))
    written("costless.game", REQUEST.format(base="(20 if x == 20 else 17)", cycle=""))
    yield "money_request", str(folder / "{version}.game"), data / "money_request.csv", {}

    tables, span = read("three_by_three"), "123"
    cells = [
        tables.select(
            game_id="game", row=int(i), col=int(j), row_payoff=f"r{i}{j}", col_payoff=f"c{i}{j}"
        )
        for i in span
        for j in span
    ]
    shares = [tables.select("game", role=pl.lit("row"), action=int(i), share=f"f{i}") for i in span]
    games = written("tables.csv", pl.concat(cells))
    yield "three_by_three", games, written("shares.csv", pl.concat(shares)), {}

    totals = read("selten_chmura")
    shares = [
        totals.with_columns(role=pl.lit(role), action=1, share=column)
        for role, column in (("row", "U"), ("col", "L"))
    ]
    table = "[[({UL_R},{UL_C}),({UR_R},{UR_C})],[({DL_R},{DL_C}),({DR_R},{DR_C})]]"
    yield "selten_chmura", table, written("selten_chmura.csv", pl.concat(shares)), {}

    columns = {"Inspector": "inspects", "Inspectee": "cheats"}
    options = {"columns": columns, "unit": "pair"}
    yield "inspection", written("inspection.game", INSPECTION), data / "inspection.csv", options

    actions = {"Rock": "r", "Paper": "p", "Scissors": "s"}
    yield "rps", "rock-paper-scissors", data / "rps.csv", {"actions": actions}

    options = {
        "select": "game=SH",
        "actions": {"Stag": "in", "Hare": "out"},
    }
    pairs = written("coordination.csv", read("coordination").drop("role"))
    yield "coordination", "stag-hunt:reward=3,sucker=1", pairs, options
