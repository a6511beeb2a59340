"""How often `infer` finds a difference that is not there, in logs of real people.

A placebo deals a label at random, so a 5% test should reject 5% of the time. Each is tested with
the default unit, and again as if every subject in every arm were independent of the others.

    python -m benchmarks.placebos [REPEATS]
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import print_table
from ludens import NormalForm, infer, read_decisions
from ludens.formats.lab_logs.units import Contacts
from ludens.people.inference.population.candidates import gather, load_candidates
from ludens.people.inference.population.comparisons import comparison
from ludens.people.inference.population.fit import Fit
from ludens.strategies import Seat

DATA = Path(__file__).resolve().parents[2] / "shared/data"
# With 99 permutations, exactly 5 of the 100 ranks reject.
PERMUTATIONS = 99
CANDIDATES = load_candidates(None, Seat())[0]
INSPECTION = NormalForm([[[14, 3], [11, 12]], [[14, 16], [10, 2]]], [["0", "1"]] * 2)


def stag_hunts():
    """Both stag-hunt supergames of Brocas and Carrillo (2025), numbered 1 and 2."""
    rows = pl.read_csv(DATA / "human-play/coordination.csv").filter(game="SH")
    return rows.drop("role").with_columns(
        pair=pl.struct("session", "supergame", "group").rank("dense"),
        supergame=(pl.col("supergame") - 1) % 2 + 1,
        choice=pl.col("choice").replace({"in": "C", "out": "D"}),
    )


def dilemmas():
    """The first ten supergames of each session of Dal Bó and Fréchette (2011)."""
    rows = pl.read_csv(DATA / "repeated-play/df2011/decisions_full.csv", infer_schema_length=None)
    return rows.filter(pl.col("supergame") <= 10).drop("treatment")


def inspections():
    """Both roles of the 50 pairs of Ferraz and co-authors."""
    rows = pl.read_csv(DATA / "human-play/inspection.csv")
    return pl.concat(
        rows.select("pair", "round", supergame=1, role=role, choice=own, other_choice=other)
        for role, own, other in [(1, "inspects", "cheats"), (2, "cheats", "inspects")]
    ).with_columns(subject=2 * pl.col("pair") + pl.col("role"))


def dealt(rows, column, dice, share=0.5):
    """Whole values of the column go to the arms 0 and 1."""
    labels = rows[column].unique().sort()
    arms = (dice.permutation(len(labels)) < share * len(labels)).astype(int)
    return rows.with_columns(arm=pl.col(column).replace_strict(labels, arms))


def crossed(rows, dice):
    """In each session, a coin says whether the odd or the even supergames are arm 1."""
    return dealt(rows, "session", dice).with_columns(arm=(pl.col("arm") + pl.col("supergame")) % 2)


def some(rows, column, count, dice):
    return rows.filter(pl.col(column).is_in(dice.permutation(rows[column].unique().sort())[:count]))


def drawn(rows, column, count, dice):
    """A new experiment of so many values of the column, drawn with replacement."""
    labels = pl.DataFrame({column: dice.choice(rows[column].unique().sort(), count)})
    rows = labels.with_row_index("session_drawn").join(rows, on=column)
    return rows.with_columns(session="session_drawn")


def tests(rows, hidden, seed):
    """`infer`'s comparison without its intervals: for independent subjects, then by default."""
    log = read_decisions(rows, by="arm")
    evidence, arms = gather(CANDIDATES, log, "played", None), log.frame["arm"].to_numpy()
    fits = {
        arm: Fit(evidence, np.unique(log.subject[arms == arm]), 2, 1) for arm in sorted({*arms})
    }
    shown = replace(log, frame=log.frame.drop(hidden), partner=None) if hidden else log
    for contacts in Contacts(log, "arm,subject"), Contacts(shown):
        yield comparison(fits, contacts, 2, 1, PERMUTATIONS, seed)


def rate(hits):
    mean = np.mean(hits)
    return f"{100 * mean:.1f} ± {100 * np.sqrt(mean * (1 - mean) / len(hits)):.1f}"


def rejections(title, designs, repeats):
    table = []
    for name, (design, hidden) in designs.items():
        found = []
        for seed in range(repeats):
            before, after = tests(design(np.random.default_rng(seed)), hidden, seed)
            found.append([(test.p_value or 1) <= 0.05 for test in (before, after)])
        table.append([name, after.unit, *map(rate, np.transpose(found))])
    columns = ["Design", "Default unit", "Independent subjects, %", "Default, %"]
    print_table(f"{title}, of {repeats:,} each", columns, table)


def false_rejections(repeats):
    both, long = stag_hunts(), dilemmas()
    first = both.filter(supergame=1)
    pairs = partial(dealt, first, "pair")
    designs = {
        "Stag hunt, pairs dealt": (pairs, []),
        "The same with a quarter in one arm": (partial(pairs, share=0.25), []),
        "The same, with only the moves to show who met": (pairs, ["session", "group", "pair"]),
        "Stag hunt, 27 sessions dealt": (partial(dealt, both, "session"), []),
        "Stag hunt, 8 sessions dealt": (
            lambda dice: dealt(some(both, "session", 8, dice), "session", dice),
            [],
        ),
        "Stag hunt, the same people in both arms": (partial(crossed, both), []),
        "Dilemma, 18 sessions dealt": (partial(dealt, long, "session"), []),
        "Dilemma, the same people in both arms": (partial(crossed, long), []),
    }
    rejections("Placebos that a 5% test rejects", designs, repeats)


def power(repeats):
    both, long = stag_hunts(), dilemmas()

    def apart(rows, arm, count, dice):
        parts = rows.with_columns(arm=arm).partition_by("arm")
        return pl.concat(some(part, "session", count, dice) for part in parts)

    ages = both.filter(pl.col("pool") != "grades 6-10")
    designs = {
        "Stag hunt, 5 sessions of children and 5 of students": (
            partial(apart, ages, "pool", 5),
            [],
        ),
        "Dilemma, 6 sessions at each chance of going on": (partial(apart, long, "delta", 6), []),
        "Stag hunt, first against second supergame in 12 sessions": (
            lambda dice: some(both, "session", 12, dice).with_columns(arm="supergame"),
            [],
        ),
    }
    rejections("Real differences that a 5% test finds", designs, repeats)


def coverage(repeats):
    """The whole data set is the population, and its estimate the truth."""

    def share(rows, **options):
        group = infer(rows, samples=199, starts=1, workers=1, seed=0, **options).groups["all"]
        name = next(name for name in group.shares if "always-defect" in name)
        return group.shares[name], *group.intervals["shares"][name]

    def imagination(rows, **options):
        learner = "ewa:kappa=0,experience=1,retention=0.9"
        fit = infer(rows, learner=learner, game=INSPECTION, player=1, **options)
        return tuple(vars(fit.parameters["imagination"]).values())

    long, pairs, table = dilemmas(), inspections(), []
    for name, rows, column, count, estimate, unit in [
        ("Share of always-defect, 3 sessions", long, "session", 3, share, "subject"),
        ("Share of always-defect, 12 sessions", long, "session", 12, share, "subject"),
        ("Inspectors' imagination, 12 pairs", pairs, "pair", 12, imagination, "whole"),
    ]:
        truth, found = estimate(rows)[0], []
        for seed in range(repeats):
            sample = drawn(rows, column, count, np.random.default_rng(seed))
            # As one unit, a learner's log gets the interval for independent choices.
            ends = estimate(sample.with_columns(whole=1), unit=unit), estimate(sample)
            found.append([low <= truth <= high for _, low, high in ends])
        table.append([name, *map(rate, np.transpose(found))])
    title = f"95% intervals that hold the truth, of {repeats:,} each"
    print_table(title, ["Estimate", "Independence assumed, %", "Default, %"], table)


def main(repeats=300):
    if not DATA.is_dir():
        print("Skipped: the public data folder ../shared/data is absent.")
        return
    false_rejections(repeats)
    power(repeats // 3)
    coverage(repeats // 2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
