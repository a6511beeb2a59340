import numpy as np
import pytest

from ludens import InputError, NormalForm, load_strategy
from ludens.people.inference.learners import fit_learner
from ludens.people.inference.likelihood import prescribed
from ludens.strategies import Monitoring
from ludens.strategies.learners.base import Feedback, View
from tests.people.individual.logs import log_of

ROTH_EREV = {"strength": 2, "forgetting": 0.1, "experimentation": 0.2}
EWA = {"precision": 4, "imagination": 0.4, "retention": 0.8, "cumulation": 0.3, "experience": 2}
TABLE = np.array([[2, 0, 6], [5, 1, 0], [0, 4, 3]])


def game_of(table, labels="xyz"):
    return NormalForm([table.tolist(), table.T.tolist()], [list(labels)] * 2)


GAME = game_of(TABLE)


def text(name, values):
    return f"{name}:{','.join(f'{key}={value}' for key, value in values.items())}"


def simulated(learner, lengths, seed):
    """The learner against random moves, in one supergame of each length."""
    learner, view, dice = load_strategy(learner), View.of(GAME, 0), np.random.default_rng(seed)
    memory, moves = learner.begin(view, len(lengths)), []
    for _ in range(max(lengths)):
        own = dice.multinomial(1, learner.chances(memory)).argmax(axis=1)
        moves.append((own, other := dice.integers(3, size=len(lengths))))
        learner.absorb(memory, Feedback.of_moves(view, Monitoring.IMPERFECT, own, other))
    words = np.array(list("xyz"))[np.transpose(moves)]
    matches = ((k // 10, *words[k, :, :n].tolist()) for k, n in enumerate(lengths))
    return log_of(matches, actions="x,y,z")


@pytest.mark.parametrize("learner", [text("roth-erev", ROTH_EREV), text("ewa", EWA)])
def test_the_likelihood_is_that_of_the_learner_that_plays(learner):
    log = simulated(learner, [1, 2, 3, 4, 9, 14, 30], 0)
    chances = prescribed(load_strategy(learner), log, game=GAME)[np.arange(len(log)), log.choice]
    for game in GAME, game_of(7 * TABLE - 100), game_of(TABLE[::-1, ::-1], "zyx"):
        fit = fit_learner(log, learner, game=game)
        assert fit.log_likelihood == pytest.approx(np.log(chances).sum())


@pytest.mark.parametrize(
    ("name", "truth", "free"),
    [("roth-erev", ROTH_EREV, "roth-erev"), ("ewa", EWA, "ewa:kappa=0.3,experience=2")],
)
def test_known_parameters_are_recovered(name, truth, free):
    fit = fit_learner(simulated(text(name, truth), [30] * 80, 1), free, game=GAME)
    assert fit.converged
    assert len(fit.parameters) == 3
    for key, own in fit.parameters.items():
        assert abs(own.value - truth[key]) < own.high - own.low < 1.5 * truth[key]


def test_intervals_cover_at_their_rate():
    covered, log = [], simulated(text("ewa", EWA), [16] * 250, 0)
    for subject in log.subjects:
        fit = fit_learner(
            log, text("ewa", EWA).replace("precision=4,", ""), game=GAME, subject=subject
        )
        covered.append(fit.parameters["precision"].low < 4 < fit.parameters["precision"].high)
    assert np.mean(covered) >= 0.85


def test_first_rounds_determine_nothing():
    fit = fit_learner(simulated("roth-erev", [1] * 5, 0), "roth-erev", game=GAME)
    assert fit.undetermined == list(ROTH_EREV)


@pytest.mark.parametrize(
    ("learner", "game", "message"),
    [
        ("hedge", GAME, "Unknown learner to fit"),
        ("ewa", None, "Give the game"),
        ("ewa:delta=2", GAME, "from 0 to 1"),
        ("ewa", "stag-hunt", "'x' is no action of player 1"),
        ("ewa", "rock-paper-scissors", "does not match the game"),
        ("ewa", "matching-pennies", "which player"),
    ],
)
def test_refusals(learner, game, message):
    with pytest.raises(InputError, match=message):
        fit_learner(log_of([("s", "xy", "yz")], actions="x,y,z"), learner, game=game)
