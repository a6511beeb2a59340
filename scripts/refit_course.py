"""Refit the learner behind ``predict --rounds``: ``python -m scripts.refit_course DATA``.

DATA is a folder that holds ``human-play/`` and ``repeated-play/``. Each data set counts equally.
The fit draws nothing at random. With ``--check``, nothing is written: each set is instead left out
in turn and predicted, by simulations with a fixed seed.
"""

import json
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
from scipy import optimize

import ludens
from benchmarks.timing import print_table
from ludens.people.course import WEIGHTS_FILE, People, Weights, feedback, simulated
from ludens.people.rounds import are_alike, load_round
from ludens.runtime.outputs import write_atomically

CREDITS = {
    "coordination": "Brocas and Carrillo (2025)",
    "inspection": "Ferraz and co-authors",
    "rock-paper-scissors": "Wang, Xu and Zhou (2014)",
    "volunteers": "Goeree, Holt and Smith (2017)",
    "public goods": "Alsobay, Rand, Watts and Almaatouq (2025)",
    "prisoner's dilemmas": "the studies collected by Nay and Vorobeychik (2016)",
}
START = Weights(1, 0.2, 0.9, 1, 0.8, 0.5)
BOUNDS = [(0, 10), (0, 10), (0, 1), (0, 10), (0, 0.99), (0, 10)]
# Later rounds would let the one long experiment settle how quickly people forget.
MOST_ROUNDS = 70


@dataclass
class Treatment:
    """`moves` are ``[round, group, player]``, with -1 where there is none.

    Only the first `recorded` players of a group are subjects. The rest fill in what those saw.
    """

    game: object
    fixed: bool
    moves: np.ndarray
    recorded: int

    def __post_init__(self) -> None:
        self.game, self.moves = load_round(self.game), self.moves[:MOST_ROUNDS]
        self.first = [np.array(own, float) for own in ludens.predict(self.game).probabilities]
        self.alike = are_alike(self.game)

    def roles(self) -> list[np.ndarray]:
        """The subjects' moves in each role, as ``[round, person]``."""
        subjects = self.moves[..., : self.recorded]
        return [subjects.reshape(len(subjects), -1)] if self.alike else [*subjects.T.swapaxes(1, 2)]

    def tracks(self) -> Iterator[list[np.ndarray]]:
        """For each role: taken, paid, seen, present and first, as ``[round, action, person]``."""
        rounds, _, players = self.moves.shape
        found = feedback(self.game, self.moves.reshape(-1, players).clip(0))
        for (taken, paid, seen), moves, first in zip(found, self.roles(), self.first, strict=False):
            shape = len(taken), rounds, -1, players if self.alike else 1
            arrays = taken, paid, paid * 0 if seen is None else seen * self.fixed
            kept = (own.reshape(shape)[..., : self.recorded] for own in arrays)
            arrays = [own.reshape(len(taken), rounds, -1).swapaxes(0, 1) for own in kept]
            yield [*arrays, moves[:, None] >= 0, np.broadcast_to(first[:, None], arrays[0].shape)]


def _moves(rows: pl.DataFrame, group: list[str], *players: pl.Expr) -> np.ndarray:
    places = rows.select(pl.col("round") - 1, pl.struct(group).rank("dense").cast(int) - 1)
    moves = np.full((*places.to_numpy().max(axis=0) + 1, len(players)), -1)
    values = rows.select(own.cast(int).fill_null(0).alias(str(k)) for k, own in enumerate(players))
    moves[*places.to_numpy().T] = values.to_numpy()
    return moves


def _symmetric(table: list[list[float]]) -> ludens.NormalForm:
    return ludens.NormalForm([table, np.transpose(table).tolist()])


def _coordination(folder: Path) -> Iterator[Treatment]:
    pair, rows = ["session", "supergame", "group"], pl.read_csv(folder / "coordination.csv")
    rows = rows.sort("role").group_by("game", *pair, "round").agg(pl.col("choice"))
    second = [pl.col("choice").list.get(k).is_in(["out", "red"]) for k in (0, 1)]
    sexes = ludens.NormalForm([[[5, 1], [1, 3]], [[3, 1], [1, 5]]])
    for name, game in ("SH", _symmetric([[3, 1], [2, 2]])), ("BOS", sexes):
        yield Treatment(game, True, _moves(rows.filter(game=name), pair, *second), 2)


def _inspection(folder: Path) -> Iterator[Treatment]:
    rows = pl.read_csv(folder / "inspection.csv")
    game = ludens.NormalForm([[[14, 3], [11, 12]], [[14, 16], [10, 2]]])
    moves = _moves(rows, ["framed", "pair"], pl.col("inspects"), pl.col("cheats"))
    yield Treatment(game, True, moves, 2)


def _rock_paper_scissors(folder: Path) -> Iterator[Treatment]:
    codes = {"r": 0, "p": 1, "s": 2}
    both = (pl.col(own).replace_strict(codes) for own in ("choice", "other_choice"))
    moves = _moves(pl.read_csv(folder / "rps.csv"), ["subject"], *both)
    yield Treatment(_symmetric([[1, 0, 2], [2, 1, 0], [0, 2, 1]]), False, moves, 1)


def _volunteers(folder: Path) -> Iterator[Treatment]:
    for (size,), rows in pl.read_csv(folder / "volunteer.csv").group_by(
        "group_size", maintain_order=True
    ):
        waits = 1 - pl.col("volunteered")
        others = (pl.col("volunteers") - pl.col("volunteered") <= k for k in range(size - 1))
        game = f"volunteers-dilemma:players={size},benefit=0.8,cost=0.2"
        yield Treatment(game, False, _moves(rows, ["session", "subject"], waits, *others), 1)


def _public_goods(folder: Path) -> Iterator[Treatment]:
    """The groups without chat, punishment or reward, until somebody drops out."""
    groups = pl.read_csv(folder / "public_goods_groups.csv").filter(chat=0, punishment=0, reward=0)
    every = pl.read_csv(folder / "public_goods.csv").sort("round", "subject")
    for about in groups.iter_rows(named=True):
        rounds = every.filter(group=about["group"]).group_by("round", maintain_order=True)
        rounds = rounds.agg("contribution", pl.col("present").first())
        size = rounds["present"][0]
        whole = (
            (pl.col("present") == size) & (pl.col("contribution").list.len() == size)
        ).cum_min()
        if len(gifts := rounds.filter(whole)["contribution"].to_list()) > 1:
            levels = 2 if about["all_or_nothing"] else 21
            terms = f"players={size},endowment=20,multiplier={about['multiplier']},levels={levels}"
            moves = np.array(gifts)[:, None] * (levels - 1) // 20
            yield Treatment(f"public-goods:{terms}", True, moves, size)


def _dilemmas(folder: Path) -> Iterator[Treatment]:
    """The treatments without noise, random payoffs or continuous time."""
    every = pl.read_csv(folder / "decisions.csv", infer_schema_length=None)
    treatments = pl.read_csv(folder / "treatments.csv").filter(error=0, risk=0, contin=0)
    for own in treatments.iter_rows(named=True):
        rows = every.filter(pl.col("round") <= 10, treatment=own["treatment"])
        moves = _moves(rows, ["supergame"], pl.col("choice") == "D", pl.col("other_choice") == "D")
        game = _symmetric([[own["r"], own["s"]], [own["t"], own["p"]]])
        yield Treatment(game, True, moves, 1)


def read_sets(data: Path) -> dict[str, list[Treatment]]:
    readers = _coordination, _inspection, _rock_paper_scissors, _volunteers, _public_goods
    found = [list(read(data / "human-play")) for read in readers]
    found.append(list(_dilemmas(data / "repeated-play/nay2016")))
    return dict(zip(CREDITS, found, strict=True))


def joined(treatments: list[Treatment]) -> list[list[np.ndarray]]:
    """One track for each number of actions, in which people with the same record count as one."""
    tracks = [track for treatment in treatments for track in treatment.tracks()]
    longest, found = max(len(track[0]) for track in tracks), []
    for size in sorted({track[0].shape[1] for track in tracks}):
        parts = [
            np.pad(np.concatenate(own, axis=1), [(0, longest - len(own[0])), (0, 0), (0, 0)])
            for own in tracks
            if own[0].shape[1] == size
        ]
        records, counts = np.unique(np.concatenate(parts, axis=2), axis=2, return_counts=True)
        arrays = np.split(np.ascontiguousarray(records), np.cumsum([size, size, size, 1]), axis=1)
        taken, paid, seen, present, first = arrays
        found.append([taken, paid, seen, present[:, 0] * counts, first[0]])
    return found


def ahead(weights: Weights, tracks: list[list[np.ndarray]]) -> Iterator[tuple]:
    """For each round but the first: the chances, the moves, those before, and who counts."""
    for taken, paid, seen, counts, first in tracks:
        people = People(weights, first, imitate=True)
        for now in range(1, len(taken)):
            people.learn(taken[now - 1], paid[now - 1], seen[now - 1])
            yield people.chances, taken[now], taken[now - 1], counts[now]


def mean_of(loss, weights: Weights, tracks: list[list[np.ndarray]]) -> float:
    totals = [(loss(*moves) @ counts, counts.sum()) for *moves, counts in ahead(weights, tracks)]
    return np.divide(*np.sum(totals, axis=0))


def log_loss(chances, taken, _before):
    return -np.log((chances * taken).sum(axis=0) + 1e-12)


def fitted(sets: list[list[list[np.ndarray]]], start: Weights = START) -> Weights:
    def loss(point: np.ndarray) -> float:
        return np.mean([mean_of(log_loss, Weights(*point), tracks) for tracks in sets])

    found = optimize.minimize(loss, [*asdict(start).values()], bounds=BOUNDS, tol=1e-6)
    return Weights(*found.x.round(3).tolist())


def _equilibria(treatment: Treatment) -> list[list[np.ndarray]]:
    """Each role's mixture in every equilibrium. Like players play alike."""
    found = ludens.solve(treatment.game, symmetric=treatment.alike)
    return [[np.array(own, float) for own in each.strategies] for each in found.equilibria]


def _observed(treatment: Treatment) -> list[np.ndarray]:
    """For each role, the counts as ``[round, action]``."""
    pairs = zip(treatment.roles(), treatment.first, strict=False)
    return [np.equal.outer(moves, range(len(first))).sum(axis=1) for moves, first in pairs]


def _miss(treatment: Treatment, paths: list) -> np.ndarray:
    """The choices after round 1 that would have to change to match the shares, and all of them."""
    total = np.zeros(2)
    for counts, path in zip(_observed(treatment), paths, strict=False):
        people = counts.sum(axis=1, keepdims=True)
        total += np.abs(people * path - counts)[1:].sum() / 2, people[1:].sum()
    return total


def _path(treatment: Treatment, first: list, weights: Weights) -> list[np.ndarray]:
    rounds = simulated(treatment.game, first, treatment.fixed, weights, people=1_500)
    return [np.array(own) for own in zip(*islice(rounds, len(treatment.moves)), strict=True)]


def _scores(treatment: Treatment, weights: Weights) -> tuple[list[np.ndarray], np.ndarray]:
    """The misses of five paths, and the Brier score and number of choices for equilibrium."""
    counts = _observed(treatment)
    seen = [
        (own[0] + first) / (own[0].sum() + 1)
        for own, first in zip(counts, treatment.first, strict=False)
    ]
    seen *= len(treatment.first) // len(seen)
    nearest = min(_equilibria(treatment), key=lambda own: _miss(treatment, own)[0])
    paths = [_path(treatment, treatment.first, weights), nearest, treatment.first]
    paths += [_path(treatment, seen, weights), seen]
    brier = np.zeros(2)
    for own, mixture in zip(counts, nearest, strict=False):
        later = own[1:].sum(axis=0)
        brier += later @ (1 - 2 * mixture + mixture @ mixture), later.sum()
    return [_miss(treatment, path) for path in paths], brier


def _next_moves(weights: Weights, tracks: list, stays: float) -> list[float]:
    """Brier scores of the learner, and of repeating the last move with a chance."""

    def learner(chances, taken, _before):
        return ((chances - taken) ** 2).sum(axis=0)

    def repeating(_chances, taken, before):
        return learner(stays * before + (1 - stays) * (1 - before) / (len(taken) - 1), taken, None)

    return [mean_of(own, weights, tracks) for own in (learner, repeating)]


def _long_run(folder: Path, weights: Weights) -> list[float]:
    """Mean misses over Selten and Chmura's 200 rounds: learner, equilibrium and first play."""
    misses = []
    games = pl.read_csv(folder / "selten_chmura.csv").group_by("Game", maintain_order=True).mean()
    for own in games.iter_rows(named=True):
        cells = [[[own[f"{r}{c}_{who}"] for c in "LR"] for r in "UD"] for who in "RC"]
        treatment = Treatment(ludens.NormalForm(cells), False, np.zeros((1, 1, 2), int), 2)
        treatment.moves = np.zeros((200, 1, 2), int)
        means = [path.mean(axis=0) for path in _path(treatment, treatment.first, weights)]
        guesses = np.array([means, _equilibria(treatment)[0], treatment.first])[..., 0]
        misses.append(np.abs(guesses - [own["U"], own["L"]]).mean(axis=1))
    return np.mean(misses, axis=0).tolist()


def check(data: Path, sets: dict, tracks: dict, whole: Weights) -> None:
    def stays(_chances, taken, before):
        return (taken * before).sum(axis=0)

    steps, paths = {}, {}
    for name, treatments in sets.items():
        others = [own for other, own in tracks.items() if other != name]
        weights = fitted(others)
        misses, briers = zip(*(_scores(own, weights) for own in treatments), strict=True)
        chance = np.mean([mean_of(stays, weights, own) for own in others])
        learner, repeating = _next_moves(weights, tracks[name], chance)
        steps[name] = [learner, np.divide(*np.sum(briers, axis=0)), repeating]
        paths[name] = np.divide(*np.sum(misses, axis=0).T)
    names = ["Left out", "Learner", "Equilibrium", "Repeating"]
    given = ["Learner, given round 1", "Repeating, given round 1"]
    for title, columns, rows in ("One round ahead", names, steps), ("Path", names + given, paths):
        rows["mean"] = np.mean(list(rows.values()), axis=0)
        print_table(title, columns, [[n, *(f"{x:.3f}" for x in own)] for n, own in rows.items()])
    misses = [f"{own:.3f}" for own in _long_run(data / "human-play", whole)]
    print_table("Means over 200 rounds", names, [["Selten and Chmura (2008)", *misses]])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--check", action="store_true")
    given = parser.parse_args()
    sets = read_sets(given.data)
    tracks = {name: joined(treatments) for name, treatments in sets.items()}
    print(weights := fitted(list(tracks.values())), flush=True)
    if given.check:
        check(given.data, sets, tracks, weights)
    else:
        content = {"format": 1, "fitted_to": CREDITS, "weights": asdict(weights)}
        write_atomically(WEIGHTS_FILE, json.dumps(content, indent=2) + "\n")


if __name__ == "__main__":
    main()
