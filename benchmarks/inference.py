"""Strategy frequency estimation against plain EM in NumPy, and on long logs."""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import duration, peak_memory, print_table, timed
from ludens import infer
from ludens.formats.lab_logs import read_decisions
from ludens.library.strategies import load_strategy
from ludens.people.inference.likelihood import prescribed
from ludens.strategies import Seat

DF2011 = Path(__file__).resolve().parents[2] / "shared/data/repeated-play/df2011"
TWENTY = [
    *("allc", "alld", "tft", "stft", "tf2t", "tf3t", "2tft", "2tf2t", "t2", "grim:watch=both"),
    *("grim2", "grim3", "wsls", "2ptft", "c-to-alld", "d-tf2t", "d-tf3t", "d-grim2", "fbf"),
    "alternator",
]
SAMPLES, BASELINE_SAMPLES = 1000, 8
# The usual rule for stopping. It ends short of the library's maximum, which favours the baseline.
LEAST_GAIN = 1e-8


def simulated(counts, *, supergames=10, rounds=6, tremble=0.05, seed=0):
    """A log of so many subjects of each machine, whose partners cooperate 60% of the time."""
    generator, parts = np.random.default_rng(seed), []
    for name, count in counts.items():
        machine, size = load_strategy(name).machine(Seat()), count * supergames
        other = (generator.random((rounds, size)) > 0.6).astype(np.int8)
        own, state = np.empty_like(other), np.zeros(size, int)
        for now in range(rounds):
            meant = generator.random(size) < machine.outputs[state, 1]
            own[now] = meant ^ (generator.random(size) < tremble)
            state = machine.transitions[state, own[now], other[now]]
        parts.append(np.stack([own.T.ravel(), other.T.ravel()]))
    own, other = np.hstack(parts)
    row, words = np.arange(len(own), dtype=np.int32), pl.Series(["C", "D"], dtype=pl.Categorical)
    return pl.DataFrame(
        {
            "subject": row // (supergames * rounds) + 1,
            "supergame": row // rounds % supergames + 1,
            "round": row % rounds + 1,
            "choice": words.gather(own),
            "other_choice": words.gather(other),
        }
    )


def mistakes(decisions, names):
    """``[subject, candidate]``, and each subject's number of decisions."""
    rows, people = np.arange(len(decisions)), decisions.subject
    right = [prescribed(load_strategy(n), decisions)[rows, decisions.choice] for n in names]
    return np.array([np.bincount(people, 1 - own) for own in right]).T, np.bincount(people)


def plain_em(wrong, total, shares, tremble):
    """Textbook EM for pure candidates."""
    right, last = total[:, None] - wrong, -np.inf
    while True:
        logs = wrong * np.log(tremble) + right * np.log(1 - tremble)
        top = logs.max(axis=1, keepdims=True)
        joint = np.exp(logs - top) * shares
        mixed = joint.sum(axis=1, keepdims=True)
        if (value := (np.log(mixed) + top).sum()) - last < LEAST_GAIN:
            return shares, tremble, value
        posteriors, last = joint / mixed, value
        # The floor keeps the baseline out of slow subnormal arithmetic.
        shares = np.maximum(posteriors.mean(axis=0), 1e-100)
        tremble = (posteriors * wrong).sum() / total.sum()


def plain_bootstrap(decisions, samples):
    """For each treatment, the log likelihood; and the seconds that the resampling took."""
    wrong, total = mistakes(decisions, TWENTY)
    treatments = decisions.frame["treatment"].to_numpy()[np.cumsum(total) - 1]
    generator, found, seconds = np.random.default_rng(1), {}, 0.0
    for name in np.unique(treatments):
        people = np.flatnonzero(treatments == name)
        equal = np.full(len(TWENTY), 1 / len(TWENTY))
        shares, tremble, found[name] = plain_em(wrong[people], total[people], equal, 0.1)
        start = 0.9 * shares + 0.1 * equal, tremble
        began = time.perf_counter()
        for own in generator.choice(people, (samples, len(people))):
            plain_em(wrong[own], total[own], *start)
        seconds += time.perf_counter() - began
    return found, seconds


def against_plain_em():
    decisions = read_decisions(DF2011 / "decisions_sfem.csv")
    plain, seconds = plain_bootstrap(decisions, BASELINE_SAMPLES)
    baseline = seconds * SAMPLES / BASELINE_SAMPLES
    rows = [[f"Plain EM, scaled from {BASELINE_SAMPLES} samples", duration(baseline), "1", ""]]
    for workers in 1, 2:
        options = {"by": "treatment", "samples": SAMPLES, "seed": 1, "workers": workers}
        seconds, result = timed(lambda o=options: infer(decisions, TWENTY, **o), seconds=0.5)
        gap = max(abs(result.groups[name].log_likelihood - plain[name]) for name in plain)
        ratio = f"{baseline / seconds:.0f}"
        rows.append([f"ludens, workers={workers}", duration(seconds), ratio, f"{gap:.0e}"])
    title = f"20 candidates and {SAMPLES:,} bootstrap samples in each treatment of df2011"
    print_table(title, ["Method", "Time", "Speed-up", "Gap in log likelihood"], rows)


def long_logs():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for count in 25, 250, 2500:
            path = Path(folder) / "log.csv"
            counts = dict.fromkeys(["tft", "alld", "wsls", "grim:watch=both"], count)
            simulated(counts, supergames=100, rounds=10).write_csv(path)
            began = time.perf_counter()
            memory = peak_memory(f"from ludens import infer; infer({str(path)!r})")
            rows.append([f"{4000 * count:,}", duration(time.perf_counter() - began), memory])
    title = "From a CSV file to intervals in a new process, with 1,000 decisions a subject"
    print_table(title, ["Decisions", "Time", "Memory"], rows)


def main():
    if DF2011.is_dir():
        against_plain_em()
    else:
        print("Skipped df2011: the public data folder ../shared/data is absent.")
    long_logs()
