from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from ludens import InputError, Machine, Rule, Strategy
from ludens.repeated.societies.engine import (
    Kind,
    Mistake,
    Society,
    Terms,
    bits,
    bits_kernel,
    evaluator,
    play_generation,
    rounds,
)
from ludens.repeated.societies.engine import rounds as generation
from ludens.repeated.societies.engine.record import Frame
from tests.strategies.rules.generators import random_formula
from tests.strategies.rules.oracle import truth

DILEMMA = np.array([[3.0, 0], [5, 1]])
COPY = Machine(np.eye(2), [[[0, 1], [0, 1]]] * 2)
BULLY = Rule("not exists t: D(you, me, t)")


def random_kinds(random, counts, depth=5, relations="D"):
    def rule():
        return Rule(random_formula(random, depth, relations=relations))

    return [
        Kind(str(k), rule(), count, rule() if "S" in relations else None)
        for k, count in enumerate(counts)
    ]


def assert_follows_the_formulas(society, observers=None):
    """Play with errors, and judge each decision before them on the full history."""
    size = society.players
    frames = list(society)
    done, said = (np.array([bits.unpack(f.matrix(r), size) for f in frames], bool) for r in "DS")
    meant = {r: bits.unpack(np.array([f.meant[r] for f in frames]), size) for r in "DS"}
    for position, kind in enumerate(society.kinds):
        for me in society.rows(position)[observers or slice(None)]:
            seen = done
            if society.terms.observation < 1:
                views = [frame.noticed(range(me, me + 1))[0] for frame in frames]
                seen = bits.unpack(np.array(views), size).astype(bool)
            if society.terms.network is not None:
                near = society.terms.network[me] | (np.arange(size) == me)
                seen = seen & (near[:, None] | near)
            for t in range(len(frames)):
                expected = truth(kind.strategy.formula, {"D": seen[:t], "S": said[:t]}, me)
                assert (meant["D"][t, me] == expected).all(), kind.strategy.text
                if society.heard:
                    heard = np.concatenate([said[:t], np.zeros_like(said[:1])])
                    expected = truth(
                        kind.announcement.formula, {"D": seen[: t + 1], "S": heard}, me
                    )
                    assert (meant["S"][t, me] == expected).all(), kind.announcement.text


@pytest.mark.parametrize("seed", range(56))
def test_random_rules_agree_with_the_literal_evaluator(seed):
    random = Random(seed)
    network = np.random.default_rng(seed).random((4, 4)) < 0.3
    terms = Terms(4, 0.3, random.choice([1, 1, 0.6]), random.choice([None, None, network]), 0.2)
    kinds = random_kinds(random, [2, 1, 1], 4, random.choice(["D", "DDS"]))
    assert_follows_the_formulas(Society(kinds, terms, seed=seed))


@pytest.mark.parametrize("observation", [1, 0.7])
@pytest.mark.parametrize(
    "text",
    [
        "exists t: exists j: D(me, j, t) and D(you, j, t) and not D(j, you, before(t))",
        "forall j: D(j, me, last) implies exists t: D(j, you, t) xor D(me, j, t)",
        "exists j: D(you, j, last) and not exists k: D(j, k, before(last)) and D(k, j, last)",
        "exists t: forall j: D(you, j, t) implies (D(j, me, last) xor j = me)",
        "exists j: D(j, you, last) and exists k: D(me, k, p) and D(k, j, b(p)) and k != you",
    ],
)
def test_rules_that_span_words_and_blocks(text, observation, monkeypatch):
    monkeypatch.setattr(evaluator, "_BLOCK_WORDS", 1000)
    size = 70 if "exists k" in text else 140
    kinds = [Kind("calm", Rule("false"), size - 12), Kind("rule", Rule(text), 12)]
    society = Society(kinds, Terms(4, 0.03, observation))
    assert_follows_the_formulas(society, slice(11, 12))


@pytest.mark.parametrize("seed", range(36))
def test_representatives_give_the_result_of_the_whole_society(seed, monkeypatch):
    random = Random(seed)
    kinds = random_kinds(random, [7, 2, 1], 4, random.choice(["D", "DS"]))
    kinds += [Kind("bully", BULLY, 3), Kind("copy", COPY, 5)]
    terms = Terms(25, mistake=random.choice([None, Mistake(3, "0", "0"), Mistake(6, "copy", "1")]))
    few = play_generation(Society(kinds, terms))
    groups_of = rounds.groups_of
    monkeypatch.setattr(
        rounds, "groups_of", lambda kinds, mistake, _: groups_of(kinds, mistake, 99)
    )
    everyone = Society(kinds, terms)
    moves = np.array([bits.unpack(frame.matrix("D"), 18) for frame in everyone])
    earned = (DILEMMA[moves, moves.swapaxes(1, 2)] * ~np.eye(18, dtype=bool)).sum(axis=(0, 2))
    expected = [earned[everyone.rows(k)].mean() / 25 / 17 for k in range(5)]
    assert few.scores(DILEMMA) == pytest.approx(expected, rel=1e-12)
    leaders = [group.players[0] for group in everyone.groups]
    lasts = [group.players[-1] for group in everyone.groups]
    assert np.array_equal(few.defections, moves[:, leaders][:, :, lasts])
    ends = np.ix_(*([group.players[end] for group in few.groups] for end in (0, -1)))
    assert np.array_equal(bits.unpack(few.final.matrix("D"), 18)[ends], few.defections[-1])


def test_a_trillion_rounds_of_a_cycle():
    kinds = [Kind("copy", COPY, 1), Kind("wary", Rule("not D(me, you, last)"), 1)]
    encounters = play_generation(Society(kinds, Terms(10**12)))
    assert encounters.scores(DILEMMA).tolist() == [2.5, 2.5]
    assert (encounters.defections[:, 0, 1] == 0.5).all()


def test_a_repeat_is_found_after_the_search_starts_afresh(monkeypatch):
    monkeypatch.setattr(generation, "_TRAIL_BYTES", 12_000)
    late = Rule("not D(me, you, before(last))")
    kinds = [Kind("copy", COPY, 1), Kind("late", late, 1), Kind("bully", BULLY, 2)]
    quick = play_generation(Society(kinds, Terms(103)))
    moves = np.array([bits.unpack(f.matrix("D"), 4) for f in Society(kinds, Terms(103))])
    assert np.array_equal(quick.defections[:, :2, :2], moves[:, :2, :2])
    assert np.array_equal(bits.unpack(quick.final.meant["D"], 4), moves[-1])


def test_a_python_strategy_plays_like_the_same_rule():
    class Opaque(Strategy):
        transparent = False

        def probabilities(self, memory, seat):
            return [not memory, bool(memory)]

        def update(self, memory, own, other, seat):
            return other

    scores = [
        play_generation(Society([Kind("a", own, 3), Kind("b", BULLY, 2)], Terms(30, 0.1)))
        .scores(DILEMMA)
        .tolist()
        for own in (Opaque(), COPY, Rule("D(you, me, last)"))
    ]
    assert scores[0] == scores[1] == scores[2]


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("size", [129, 192, 300])
def test_kernels_agree_with_unpacked_bits(size, plain, monkeypatch):
    monkeypatch.setattr(bits, "_is_plain", lambda _: plain)
    moves = np.random.default_rng(size).random((size, size)) < 0.3
    assert np.array_equal(bits.transposed(bits.pack(moves)), bits.pack(moves.T))
    chosen = np.arange(size) % 60 == 7
    united = bits.union(bits.pack(moves), bits.pack(chosen))
    assert np.array_equal(united, bits.pack(moves[chosen].any(axis=0)))
    starts = np.array([0, 3, 64, 70, 128, size])
    blocks = [slice(*ends) for ends in pairwise(starts)]
    expected = [[[m[a, b].sum() for b in blocks] for a in blocks] for m in (moves, moves & moves.T)]
    assert bits.tally(bits.pack(moves), bits.pack(moves.T), starts).tolist() == expected


@pytest.mark.parametrize("rate", [0.01, 0.3, 0.9])
def test_errors_and_sightings_have_their_rates(rate):
    calm = [Kind("calm", Rule("false"), 100)]
    moves = np.array([bits.unpack(f.matrix("D"), 128) for f in Society(calm, Terms(300, rate))])
    assert moves.sum() / (300 * 9900) == pytest.approx(rate, rel=0.03)
    assert np.array_equal(moves.sum(axis=(0, 1)) > 0, np.arange(128) < 100)
    assert not moves.diagonal(axis1=1, axis2=2).any()
    everything = bits.pack(~np.eye(100, dtype=bool))
    seen = bits.unpack(Frame(everything, everything, rate, 1).noticed(range(100)), 100)
    assert (seen.sum() - 100 * 198) / (100 * 99 * 98) == pytest.approx(rate, rel=0.04)
    assert seen[70, 70].sum() == seen[70, :, 70].sum() == 99


@pytest.mark.parametrize("chance", [1e-9, 0.001, 0.01, 0.5, 0.999])
def test_the_alias_table_gives_geometric_gaps(chance):
    limits, pairs = bits.gap_table(chance)
    kept, gaps = limits / 2**64, np.arange(len(limits))
    drawn = np.bincount(pairs.ravel(), np.column_stack([1 - kept, kept]).ravel()) / len(limits)
    expected = (1 - chance) ** gaps * np.where(gaps < gaps[-1], chance, 1)
    assert drawn == pytest.approx(expected, rel=1e-6, abs=1e-15)


def test_flips_are_independent_of_their_neighbours():
    ones = np.bitwise_count(bits.flipped(np.zeros((2560, 40), np.uint64), 0.02, 1))
    assert (ones.mean(), ones.var()) == pytest.approx((1.28, 1.28 * 0.98), rel=0.02)
    rare = np.bitwise_count(bits.flipped(np.zeros((8000, 125), np.uint64), 1e-4, 1))
    assert rare.mean() == pytest.approx(64e-4, rel=0.05)


def test_a_costly_society_is_refused_with_the_estimate():
    clique = " and ".join(
        f"D({a}, {b}, last)"
        for a, b in (
            "jk",
            "jl",
            "kl",
            ("j", "me"),
            ("k", "me"),
            ("l", "you"),
            ("k", "you"),
            ("l", "me"),
        )
    )
    kind = Kind("deep", Rule(f"exists j: exists k: exists l: {clique}"), 1000)
    with pytest.raises(InputError, match=r"about .* operations, over the limit .* for 'deep'"):
        Society([kind], Terms(noise=0.01))
    with pytest.raises(InputError, match="GB, over the limit"):
        Society([replace(kind, strategy=BULLY, count=10**9)], Terms(noise=0.01))


@pytest.mark.parametrize("players", [2, 64, 70])
def test_noise_flips_the_same_bits_plain_and_compiled(players):
    results = []
    for flip in bits_kernel.flip.plain, bits_kernel.flip.compiled:
        source = bits.pack(np.random.default_rng(0).random((players, players)) < 0.5).ravel()
        flip(source, players, *bits.gap_table(0.3), np.uint64(7), words := np.empty_like(source))
        results.append(words.tolist())
    assert results[0] == results[1]
