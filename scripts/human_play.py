"""The experiments that the default model is fitted on, each game as a user would enter it."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ludens import NormalForm, Tree, choice, load
from ludens.people.first_play.readings import reading

CREDITS = {
    "lab": "Nine of the studies collected by Wright and Leyton-Brown (2017)",
    "2×2": "Zhu, Peterson, Enke and Griffiths (2025)",
    "symmetric 3×3": "Harvard's CS236r (2020), apparently from Fudenberg and Liang (2019)",
    "asymmetric 3×3": "Harvard's CS236r (2020), apparently from Fudenberg and Liang (2019)",
    "boxes": "Emirahmetoglu, Goksel and Gurdal (2025)",
    "response": "Charness and Rabin (2002), as tabulated by Manning and Horton",
    "exchange": "Andreozzi, Ploner and Saral (2020)",
    "centipede": "Brocas and Carrillo (2025)",
    "ultimatum": "Mei, Xie, Yuan and Jackson (2024)",
    "volunteers": "Goeree, Holt and Smith (2017)",
    "public goods": "Alsobay, Rand, Watts and Almaatouq (2025)",
    "guessing": "Costa-Gomes and Crawford (2006)",
    "11-20": "Arad and Rubinstein (2012), as tabulated by Manning and Horton",
}
# The game has the payoffs of another. The study's counts are not in the order of its actions: in 6
# of the 14 roles with a dominated action, 75% or more would have taken one.
_FAULTY = {"GH01_kreps_treasure", "CGCB98"}
# Where only shares are published, this many people are assumed.
_PEOPLE = 40


@dataclass(frozen=True)
class Played:
    """A game, and the counts at some of its decisions, which are numbered as `predict` does."""

    data_set: str
    study: str
    name: str
    game: Any
    counts: dict[int, Any]


def read_all(folder: Path) -> list[Played]:
    found = [*_tables(folder / "initial-play" / "lab", "lab")]
    found += _tables(folder / "initial-play" / "zhu2025", "2×2")
    for read in _READERS:
        found += read(folder / "human-play")
    return found


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _grouped(rows: list[dict[str, str]], *columns: str) -> dict[tuple[str, ...], list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def _tally(values: Any, among: Any) -> np.ndarray:
    counts = Counter(map(float, values))
    return np.array([counts[own] for own in among], float)


def _written(text: str) -> Any:
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "played.game").write_text(text)
        return load(path)


def _tables(folder: Path, data_set: str) -> Iterator[Played]:
    chosen = _grouped(_rows(folder / "choices.csv"), "game_id")
    for (name, study), cells in _grouped(_rows(folder / "games.csv"), "game_id", "study").items():
        shape = [max(int(cell[side]) for cell in cells) + 1 for side in ("row", "col")]
        payoffs, counts = np.zeros((2, *shape)), dict[int, Any]()
        for cell in cells:
            payoffs[:, int(cell["row"]), int(cell["col"])] = cell["row_payoff"], cell["col_payoff"]
        for row in chosen[name,]:
            role = int(row["role"] == "col")
            counts.setdefault(role, np.zeros(shape[role]))[int(row["action"])] += int(row["count"])
        # The files count actions from 0, where the subjects saw claims and efforts.
        first = 180 if "travellers" in name else 110 if "minimum_effort" in name else 1
        if _FAULTY.isdisjoint([name, study]):
            game = NormalForm(payoffs, [range(first, first + size) for size in shape])
            yield Played(data_set, study, name, game, counts)


def _three_by_three(folder: Path) -> Iterator[Played]:
    for row in _rows(folder / "three_by_three.csv"):
        payoffs = [[[float(row[f"{p}{i}{j}"]) for j in "123"] for i in "123"] for p in "rc"]
        counts = _PEOPLE * np.array([float(row[f"f{i}"]) for i in "123"])
        yield Played(f"{row['kind']} 3×3", "FL19", row["game"], NormalForm(payoffs), {0: counts})


def _boxes(folder: Path) -> Iterator[Played]:
    """Only the prize was recorded, so those who chose it are spread over its boxes."""
    for (players, text), rows in _grouped(_rows(folder / "boxes.csv"), "players", "prizes").items():
        prizes = np.array(text.split(), float)
        picks = np.indices([len(prizes)] * int(players))
        game = NormalForm(np.array([prizes[own] / (picks == own).sum(axis=0) for own in picks]))
        counts = _tally((row["chosen_prize"] for row in rows), prizes) / _tally(prizes, prizes)
        yield Played("boxes", "EGG25", f"{players}: {text}", game, {0: counts})


def _response_games(folder: Path) -> Iterator[Played]:
    for row in _rows(folder / "response_games.csv"):
        out, left, right = (
            (int(row[f"{end}_a"]), int(row[f"{end}_b"])) for end in ("out", "left", "right")
        )
        game = Tree(choice("A", {"Out": out, "In": choice("B", {"Left": left, "Right": right})}))
        shares = enumerate(float(row[own]) for own in ("share_out", "share_left"))
        counts = {who: _PEOPLE * np.array([share, 1 - share]) for who, share in shares}
        yield Played("response", "CR02", str((out, left, right)), game, counts)


def _exchange(folder: Path) -> Iterator[Played]:
    rows, gifts = (
        [row for row in _rows(folder / "exchange.csv") if row["round"] == "1"],
        (0, 50, 100),
    )
    replies = {
        str(x): choice("B", {str(y): (100 - x + 3 * y, 100 - y + 3 * x) for y in gifts})
        for x in gifts
    }
    columns = ["as_first", *(f"reply_to_{gift}" for gift in gifts)]
    counts = {k: _tally((row[own] for row in rows), gifts) for k, own in enumerate(columns)}
    yield Played("exchange", "APS20", "exchange", Tree(choice("A", replies)), counts)


def _centipede(folder: Path) -> Iterator[Played]:
    """Adults only, and without the match whose label is in doubt. Nobody passed the last node."""
    rows = _rows(folder / "centipede.csv")
    adults = (row for row in rows if not row["pool"].startswith("grades") and row["match"] != "4")
    stops = np.array([int(row["stop_node"]) for row in adults])
    rest: Any = (50, 730)
    for node in range(9, 0, -1):
        taken = (30 + 70 * node, 50)[:: 1 if node % 2 else -1]
        rest = choice("A" if node % 2 else "B", {"Take": taken, "Pass": rest})
    counts = [
        np.array([(stops == k).sum(), (stops > k).sum()], float)
        for k in (1, 3, 5, 7, 9, 2, 4, 6, 8)
    ]
    seen = {k: own for k, own in enumerate(counts) if own.sum() >= 10}
    yield Played("centipede", "BC25", "centipede", Tree(rest), seen)


def _ultimatum(folder: Path) -> Iterator[Played]:
    """The reply to every fifth offer is kept, since neighbouring ones say nearly the same."""
    rows = _rows(folder / "ultimatum.csv")
    offers, least, people = np.array([[*row.values()] for row in rows], float).T
    counts = {0: np.bincount(offers.round().astype(int), people, 101)}
    for offer in range(0, 101, 5):
        counts[1 + offer] = (
            np.array([people[least <= offer].sum(), people[least > offer].sum()]) / 5
        )
    yield Played("ultimatum", "MXYJ24", "ultimatum", load("ultimatum:pie=100"), counts)


def _volunteers(folder: Path) -> Iterator[Played]:
    first = [row for row in _rows(folder / "volunteer.csv") if row["round"] == "1"]
    for (size,), rows in _grouped(first, "group_size").items():
        game = load(f"volunteers-dilemma:players={size},benefit=0.8,cost=0.2")
        counts = _tally((row["volunteered"] for row in rows), (1, 0))
        yield Played("volunteers", "GHS17", size, game, {0: counts})


def _public_goods(folder: Path) -> Iterator[Played]:
    """First rounds in the groups that had no chat, punishment or reward."""
    first = _grouped(
        [row for row in _rows(folder / "public_goods.csv") if row["round"] == "1"], "group"
    )
    for group in _rows(folder / "public_goods_groups.csv"):
        rows = first.get((group["group"],), [])
        if len(rows) < 2 or "1" in (group["chat"], group["punishment"], group["reward"]):
            continue
        size, step = group["players"], 20 if group["all_or_nothing"] == "1" else 1
        game = _written(
            f"{size} Members each choose gift from 0 to 20 by {step}\n"
            f"Members each get 20 - gift + {group['multiplier']} * mean(all.gift)\n"
        )
        counts = _tally((row["contribution"] for row in rows), range(0, 21, step))
        yield Played("public goods", "ARWA25", group["group"], game, {0: counts})


def _guessing(folder: Path) -> Iterator[Played]:
    """Each guess counts for the nearest number that the model considers."""
    roles = _grouped(_rows(folder / "guessing.csv"), "game")
    for (number,), rows in roles.items():
        if int(number) % 2 == 0:
            continue
        game = _written(
            "points(e) = max(0, 200 - e) + max(0, 100 - e / 10)\n"
            "A chooses x from {low} to {high}\nB chooses y from {other_low} to {other_high}\n"
            "A gets points(abs(x - {target} * y))\n"
            "B gets points(abs(y - {other_target} * x))\n".format(**rows[0])
        )
        counts = {}
        for role, decision in enumerate(reading(game).decisions):
            guesses = [float(row["guess"]) for row in roles[str(int(number) + role),]]
            nearest = np.abs(np.subtract.outer(guesses, decision.values)).argmin(axis=1)
            counts[role] = _tally(nearest, range(len(decision.actions)))
        yield Played("guessing", "CGC06", number, game, counts)


def _money_requests(folder: Path) -> Iterator[Played]:
    for (version,), rows in _grouped(_rows(folder / "money_request.csv"), "version").items():
        mine, theirs = np.indices((10, 10)) + 11
        wins = (mine == theirs - 1) | ((version == "cycle") & (mine == 20) & (theirs == 11))
        table = np.where((version == "costless") & (mine < 20), 17, mine) + 20 * wins
        counts = np.array([int(row["percent"]) * int(row["subjects"]) / 100 for row in rows])
        game = NormalForm([table, table.T], [range(11, 21)] * 2)
        yield Played("11-20", "AR12", version, game, {0: counts})


_READERS = (
    _three_by_three,
    _boxes,
    _response_games,
    _exchange,
    _centipede,
    _ultimatum,
    _volunteers,
    _public_goods,
    _guessing,
    _money_requests,
)
