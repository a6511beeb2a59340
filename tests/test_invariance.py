"""No answer depends on an action that nobody would take, on the order of the actions, on a copy of
one, on the units of one player's payoffs, or on payoffs that no choice of that player can change.

Each game is changed in one of these ways. The answer for the changed game is then carried back to
the plain one, and must be right there.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest

import ludens
from ludens import NormalForm, StochasticGame, Tree, choice


@dataclass(frozen=True)
class Changed:
    """`origins` gives, for each player's actions, the plain game's action or None."""

    game: NormalForm
    origins: list
    units: tuple = (1, 0)

    def back(self, profile):
        """The profile in the plain game, which must leave no weight on a new action."""
        mixtures = []
        for origins, own in zip(self.origins, profile, strict=True):
            mixture = np.zeros(max(filter(None, origins), default=0) + 1)
            for origin, chance in zip(origins, own, strict=True):
                if origin is None:
                    assert float(Fraction(chance)) < 1e-6
                else:
                    mixture[origin] += float(Fraction(chance))
            mixtures.append(mixture / mixture.sum())
        return mixtures

    def forth(self, profile):
        """The profile in the changed game, with nothing on a new action."""
        return [
            [0 if k is None or k in origins[:at] else own[k] for at, k in enumerate(origins)]
            for origins, own in zip(self.origins, profile, strict=True)
        ]


def picked(payoffs, player, origins, **rest):
    everyone = [list(range(size)) for size in payoffs.shape[1:]]
    everyone[player] = origins
    return payoffs.take([origin or 0 for origin in origins], axis=1 + player), everyone


def forbidden(cost, spill):
    """It costs its owner a different sum in each cell, and pays the others `spill` times that."""

    def change(payoffs, player):
        table, origins = picked(payoffs, player, [None, *range(payoffs.shape[1 + player])])
        cells = np.moveaxis(table, 1 + player, 1)[:, 0]
        fines = cost + np.arange(cells[0].size).reshape(cells[0].shape)
        cells[:] = spill * fines
        cells[player] = -fines
        return Changed(NormalForm(table), origins)

    return change


def reordered(payoffs, player):
    table, origins = picked(payoffs, player, list(range(payoffs.shape[1 + player]))[::-1])
    return Changed(NormalForm(table), origins)


def duplicated(payoffs, player):
    table, origins = picked(payoffs, player, [*range(payoffs.shape[1 + player]), 1])
    return Changed(NormalForm(table), origins)


def rescaled(payoffs, player):
    table, origins = picked(payoffs, player, list(range(payoffs.shape[1 + player])))
    table[player] = table[player] * 10**6 + 10**9
    return Changed(NormalForm(table), origins)


CHANGES = {
    "forbidden": forbidden(999_999, 0),
    "forbidden, and a gift": forbidden(1_000, 1),
    "forbidden, and ruin for all": forbidden(10**12, -1),
    "reordered": reordered,
    "duplicated": duplicated,
    "rescaled": rescaled,
}
every_change = pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
SEEDS = range(3)


def drawn(seed, *shape, zero_sum=False):
    payoffs = np.random.default_rng([seed, *shape]).integers(0, 100, (len(shape), *shape))
    return np.stack([payoffs[0], -payoffs[0]]) if zero_sum else payoffs


def regret(payoffs, profile):
    """As a share of the plain game's range."""
    gains = []
    for player, table in enumerate(payoffs):
        values = np.moveaxis(table, player, 0).astype(float)
        for other in [own for k, own in enumerate(profile) if k != player][::-1]:
            values = values @ other
        gains.append((values.max() - values @ profile[player]) / np.ptp(table))
    return max(gains)


def profiles(answer):
    """A tree's answer has a mapping of one information set for each player."""
    for each in answer.to_dict()["equilibria"]:
        yield [
            next(iter(own.values())) if isinstance(own, dict) else own for own in each["strategies"]
        ]


SOLVERS = [
    *(((3, 3), {"method": name}, 1e-5) for name in ("auto", "lemke-howson", "logit")),
    *(((2, 2, 2), {"method": name}, 1e-5) for name in ("auto", "logit", "homotopy", "supports")),
    *(((2, 2, 2), {"concept": name}, 1e-5) for name in ("sequential", "trembling-hand", "proper")),
    ((3, 3), {"concept": "quantal-response"}, 1e-5),
    ((2, 3), {"concept": "subgame-perfect"}, 0),
]


@every_change
@pytest.mark.parametrize(("shape", "options", "allowed"), SOLVERS, ids=str)
def test_equilibria_stay_equilibria(shape, options, allowed, change):
    for seed in SEEDS:
        changed = change(payoffs := drawn(seed, *shape), seed % len(shape))
        found = list(profiles(ludens.solve(changed.game, **options)))
        assert found
        assert max(regret(payoffs, changed.back(each)) for each in found) <= allowed + 1e-12


@every_change
@pytest.mark.parametrize("shape", [(3, 3), (2, 2, 2)], ids=str)
def test_a_list_keeps_its_equilibria(shape, change):
    for seed in SEEDS:
        changed = change(payoffs := drawn(seed, *shape), seed % len(shape))
        found = [np.concatenate(changed.back(p)) for p in profiles(ludens.solve(changed.game))]
        for each in profiles(ludens.solve(payoffs)):
            plain = [float(Fraction(chance)) for own in each for chance in own]
            assert any(np.allclose(plain, other, atol=1e-6) for other in found)


@every_change
@pytest.mark.parametrize("method", ["cfr+", "blended-cfr", "discounted-cfr", "predictive-cfr+"])
def test_regret_minimisation_converges_to_an_equilibrium(method, change):
    for seed in SEEDS:
        changed = change(payoffs := drawn(seed, 3, 3, zero_sum=True), seed % 2)
        answer = ludens.solve(changed.game, method=method)
        assert answer.converged
        assert regret(payoffs, changed.back(next(profiles(answer)))) <= 1e-4


@every_change
def test_a_check_gives_the_same_verdict(change):
    for seed in SEEDS:
        changed = change(payoffs := drawn(seed, 3, 3), seed % 2)
        exact = ludens.solve(payoffs).equilibria[-1].strategies
        rounded = [[float(chance) for chance in own] for own in exact]
        off = [[0.99 * chance + 0.01 / 3 for chance in own] for own in rounded]
        for profile, is_nash in (exact, True), (rounded, True), (off, False):
            assert ludens.verify(changed.game, changed.forth(profile)).tests["nash"] is is_nash


@pytest.mark.parametrize(
    "change", ["forbidden", "forbidden, and a gift", "reordered", "duplicated"]
)
@pytest.mark.parametrize("discount", [0.9, "average"])
def test_a_stochastic_game_keeps_its_value(change, discount):
    def value(table):
        rich = {"payoffs": table.tolist(), "next": {"rich": 0.5, "poor": 0.5}}
        game = StochasticGame({"rich": rich, "poor": {"payoffs": [[1, 0], [0, 2]], "next": "rich"}})
        answer = ludens.stochastic(game, discount=discount)
        assert answer.converged
        return answer.value

    for seed in SEEDS:
        payoffs = drawn(seed, 2, 3, zero_sum=True)
        changed = CHANGES[change](payoffs, 0).game.numerators[0]
        assert value(changed) == pytest.approx(value(payoffs[0]), rel=1e-4)


@every_change
@pytest.mark.parametrize("learner", ["hedge", "regret-matching", "fictitious-play", "exp3"])
def test_learners_converge_only_at_an_equilibrium(learner, change):
    for payoffs in ludens.load("prisoners-dilemma").numerators, drawn(0, 3, 3):
        changed = change(payoffs, 0)
        answer = ludens.learn(changed.game, [learner] * 2, rounds=300, runs=1, seed=1).to_dict()
        if answer["verdict"] == "converged":
            kept = [
                [chance * (k is not None) for chance, k in zip(own, origins, strict=True)]
                for own, origins in zip(answer["final"], changed.origins, strict=True)
            ]
            assert min(map(sum, kept)) > 0.9
            assert regret(payoffs, changed.back(kept)) < 0.1


@every_change
def test_analyze_tells_the_same_story(change):
    payoffs = ludens.load("prisoners-dilemma").numerators
    changed = change(payoffs, 0)
    answer = ludens.analyze(changed.game).to_dict()
    for each in answer["rational"]["equilibria"]:
        assert np.concatenate(changed.back(each["strategies"])).tolist() == [0, 1, 0, 1]
    if change is duplicated:
        return  # People who choose at random do take an action more often when it is listed twice.
    plain = ludens.predict(payoffs).probabilities
    people = changed.back(answer["people"]["probabilities"])
    if change is rescaled:
        # Fairness compares the players' payoffs, so making one rich moves the shares.
        assert np.argmax(people, axis=1).tolist() == np.argmax(plain, axis=1).tolist()
    else:
        assert np.allclose(people, plain, atol=1e-9)


PRIZE = 999_999


def coin(win, lose):
    return ludens.chance({"win": (Fraction(1, 2), win), "lose": (Fraction(1, 2), lose)})


def kuhn(paid=lambda won, cards: (won, -won)):
    def deal(first, second):
        def end(won):
            return paid(won, (first, second))

        def reply(player, card, folded):
            return choice(player, {"call": end(2 * sign), "fold": end(folded)}, knows=f"{card} bet")

        sign = 1 if first > second else -1
        checked = choice("B", {"bet": reply("A", first, -1), "check": end(sign)}, knows=f"{second}")
        return choice("A", {"bet": reply("B", second, 1), "check": checked}, knows=f"{first}")

    return ludens.chance(
        {f"{a}{b}": (Fraction(1, 6), deal(a, b)) for a, b in permutations(range(3), 2)}
    )


def beside(prize, playing):
    lottery = coin((prize, -prize), (-prize, prize))
    return ludens.chance({"play": (playing, kuhn()), "draw": (1 - playing, lottery)})


def transfer(won, cards):
    won += PRIZE * (cards[0] - cards[1])
    return won, -won


def gamble(won, cards):
    return coin((won + PRIZE, -won - PRIZE), (won - PRIZE, PRIZE - won))


# Kuhn poker with payoffs that no move can change, and the chance that it is played.
WINDFALLS = {
    "a lottery beside it": (beside(PRIZE, Fraction(1, 2)), 1 / 2),
    "a small lottery": (beside(1_000, Fraction(1, 2)), 1 / 2),
    "a rare lottery": (beside(PRIZE, Fraction(9_999, 10_000)), 0.9999),
    "a rare game": (beside(1, Fraction(1, 10_000)), 0.0001),
    "a transfer by the deal": (kuhn(transfer), 1),
    "a lottery at each end": (kuhn(gamble), 1),
}


@pytest.mark.parametrize("windfall", WINDFALLS)
@pytest.mark.parametrize(
    "options",
    [{"method": "cfr+"}, {"method": "blended-cfr"}, {"concept": "quantal-response"}],
    ids=str,
)
def test_kuhn_poker_is_played_as_well_beside_a_windfall(windfall, options):
    root, playing = WINDFALLS[windfall]
    answer = ludens.solve(Tree(root), **options)
    assert "concept" in options or answer.converged
    assert answer.equilibria[0].regret / playing < 2e-3
    assert answer.equilibria[0].payoffs[0] / playing == pytest.approx(-1 / 18, abs=2e-3)


@pytest.mark.parametrize("windfall", WINDFALLS)
def test_a_windfall_excuses_no_poor_play(windfall):
    tree = Tree(WINDFALLS[windfall][0])
    sampled = ludens.solve(tree, method="external-sampling", iterations=20, seed=1)
    assert not sampled.converged
    poor = [{label: [1 / 3, 2 / 3] for label in own} for own in sampled.equilibria[0].strategies]
    assert not ludens.verify(tree, poor).tests["nash"]


def tipped(payoffs, prize=10**9):
    """Each player also gets a sum that only the next player's action moves."""
    actions = np.indices(payoffs.shape[1:])
    return payoffs + prize * np.roll(actions, 1, axis=0)


@pytest.mark.parametrize(("shape", "options", "allowed"), SOLVERS[:-1], ids=str)
def test_a_sum_that_only_another_moves_changes_no_equilibrium(shape, options, allowed):
    for seed in SEEDS:
        payoffs = drawn(seed, *shape)
        found = list(profiles(ludens.solve(tipped(payoffs), **options)))
        assert found
        for each in found:
            mixtures = [np.array([float(Fraction(p)) for p in own]) for own in each]
            assert regret(payoffs, mixtures) <= allowed
        poor = [[1 / 3] * 3 if n == 3 else [1 / 3, 2 / 3] for n in shape]
        assert not ludens.verify(tipped(payoffs), poor).tests["nash"]


@pytest.mark.parametrize("shape", [(3, 3), (2, 2, 2)], ids=str)
@pytest.mark.parametrize("concept", ["nash", "minimax-regret"])
def test_a_bonus_by_state_or_by_another_changes_no_equilibrium_of_types(shape, concept):
    for seed in SEEDS:
        tables = [tipped(drawn(seed, *shape)), drawn(seed + 10, *shape) + 10**9]
        types = [[0, 1], *[[0, 0]] * (len(shape) - 1)]
        found = ludens.solve(
            ludens.TypedGame(tables, types, [0.5, 0.5]), concept=concept
        ).equilibria
        assert found
        assert max(each.regret for each in found) < 1e-3


@pytest.mark.parametrize("discount", [0.9, "average"])
@pytest.mark.parametrize("zero_sum", [True, False])
def test_a_bonus_that_nobody_can_steer_to_loosens_no_stochastic_game(zero_sum, discount):
    for seed in SEEDS:
        first, second = (drawn(seed + k, 2, 2, zero_sum=zero_sum) for k in (0, 10))
        bonus = 10**8 * np.array([1, -1])[:, None, None]
        ahead = [[{"a": 0.4, "b": 0.1}, {"a": 0.1, "b": 0.4}], [{"b": 0.5}, {"a": 0.5}]]
        ahead = [[cell | {"prize": 0.5} for cell in row] for row in ahead]
        states = {
            "a": {"payoffs": first[0], "column_payoffs": first[1], "next": ahead},
            "b": {"payoffs": second[0], "column_payoffs": second[1], "next": ahead},
            "prize": {"payoffs": bonus[0], "column_payoffs": bonus[1], "next": "a"},
        }
        game = StochasticGame(states, discount=discount)
        found = ludens.solve(game).equilibria
        assert found
        assert max(each.regret for each in found) < 0.01
        poor = {"a": [1 / 3, 2 / 3], "b": [1 / 3, 2 / 3], "prize": [1]}
        assert not ludens.verify(game, [poor, poor]).tests["nash"]
