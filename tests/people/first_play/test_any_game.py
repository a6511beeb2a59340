"""`fit` on trees, types, groups and grids, against `solve`, plain definitions and simulation."""

import csv
import json
import math
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar
from scipy.special import expit, softmax

from ludens import InputError, NormalForm, fit, load, predict, solve
from ludens.cli import run
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.trees import Tree
from ludens.kinds import as_form
from ludens.people.first_play import agent_form, agent_logit
from ludens.people.first_play.agent_form import AgentForm
from ludens.people.first_play.models import MODELS

EXAMPLES = Path(__file__).parents[3] / "examples"
VOLUNTEERS = "volunteers-dilemma:players={size}"
SOCIAL = "fehr-schmidt:alpha=0.8,beta=0.3,lambda=3"
RESPONSE = "players: A, B\nA:\n  Out: {}, {}\n  In: B:\n    Left: {}, {}\n    Right: {}, {}\n"


@pytest.fixture
def saved(tmp_path):
    def written(text, name="choices.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


def played(model, game):
    form = AgentForm.of(load(game))
    return MODELS.build(model).predict_proba([(form, k) for k in range(len(form.seats))])


@pytest.mark.parametrize("precision", [0.7, 6])
@pytest.mark.parametrize(
    "game",
    [
        *("centipede", "beer-quiche", "kuhn", "seltens-horse", "meet-or-avoid", "chicken"),
        *("battle-of-the-sexes", "random:players=3,size=2,high=9", "volunteers-dilemma:players=5"),
    ],
)
def test_quantal_response_is_that_of_solve(game, precision):
    form = AgentForm.of(load(game))
    if game == "meet-or-avoid":
        form = AgentForm.of(as_form(form.game, Tree))
    solution = solve(form.game, concept="quantal-response", precision=precision)
    expected = np.concatenate(form.by_set(solution.equilibria[0].strategies))
    found = played(f"quantal-response:lambda={precision}", game)
    assert np.concatenate(found) == pytest.approx(expected, abs=1e-6)


def test_the_climb_keeps_to_the_branch_that_the_tracer_follows(monkeypatch):
    random = np.random.default_rng(0)
    games = [NormalForm(random.integers(0, 20, (2, 3, 3))) for _ in range(25)]
    X = [(AgentForm(game, game), role) for game in games for role in (0, 1)]
    model = MODELS.build("quantal-response:precision=40")
    expected = np.concatenate(model.predict_proba([(form.game, role) for form, role in X]))
    assert np.concatenate(model.predict_proba(X)) == pytest.approx(expected, abs=1e-6)
    monkeypatch.setattr(agent_logit, "_FIRST_STEP", 0.0)
    assert np.concatenate(model.predict_proba(X[:4])) == pytest.approx(expected[:12], abs=1e-6)


@pytest.mark.parametrize(
    "model",
    [
        "level-2:tremble=0.2",
        "quantal-level-1:alpha=0.6,precision=5",
        "cognitive-hierarchy:tau=1.5",
        "quantal-hierarchy:tau=1.5,precision=5",
        "quantal-level-1:alpha=0.6,lambda=0.5",
        "quantal-hierarchy:tau=1.5,λ=0.3",
        "fehr-schmidt:alpha=0.8,beta=0.3,precision=3",
        SOCIAL,
    ],
)
def test_a_table_plays_alike_as_a_batch_an_agent_form_and_a_tree(model):
    game = NormalForm(np.random.default_rng(1).integers(-5, 20, (2, 3, 4)))
    expected = np.concatenate(MODELS.build(model).predict_proba([(game, 0), (game, 1)]))
    for form in game, as_form(game, Tree):
        assert np.concatenate(played(model, form)) == pytest.approx(expected, abs=1e-8)


def fehr_schmidt(payoffs, player):
    gaps = payoffs[player] - np.delete(payoffs, player, axis=0)
    return payoffs[player] - (0.8 * (-gaps).clip(0) + 0.3 * gaps.clip(0)).mean(axis=0)


@pytest.mark.parametrize(
    "game",
    [
        "volunteers-dilemma:players=4",
        "volunteers-dilemma:players=12",
        "public-goods:players=4,levels=5,endowment=1",
        "minimum-effort:players=4,high=5,step=1",
        "3 Bees each choose b from {0, 1, 2}\n4 Wasps each choose w from {0, 1, 3}\n"
        "Bees each get b * (4 - sum(all.w)) / 9\nWasps each get w * max(all.b) / 5 - w^2 / 9\n",
    ],
)
def test_groups_are_in_equilibrium_by_the_definition_of_fehr_and_schmidt(game):
    form, found = AgentForm.of(load(game)), played(SOCIAL, game)
    payoffs = as_form(form.game, NormalForm).floats
    seats = [found[k] for k in range(len(found)) for _ in range(form.stands_for(k))]
    for (player, _), own in zip(form.seats, found, strict=True):
        values = np.moveaxis(fehr_schmidt(payoffs, player), player, 0)
        for other in reversed([*seats[:player], *seats[player + 1 :]]):
            values = values @ other
        assert own == pytest.approx(softmax(3 * values), abs=1e-8)


@pytest.mark.parametrize(("out", "weight"), [((5, 1), 0.4), ((5, 9), 0.1)])
def test_reciprocity_lowers_the_weight_on_one_who_misbehaved(out, weight):
    game = RESPONSE.format(*out, 1, 4, 3, 3.5)
    _, reply = played("reciprocity:rho=0.4,sigma=-0.2,theta=0.3,lambda=2", game)
    utilities = weight * np.array([1, 3]) + (1 - weight) * np.array([4, 3.5])
    assert reply == pytest.approx(softmax(2 * utilities))


def test_a_level_foresees_its_own_later_moves():
    # Passing is worth 3 to one who will then take 6, and only 1.5 to one who will toss a coin.
    game = "players: A, B\nA:\n T: 2, 0\n P: B:\n  T: 0, 1\n  P: A:\n   T: 6, 0\n   P: 0, 9\n"
    found = played("level-1:tremble=0", game)
    assert [own.tolist() for own in found] == [[0, 1], [1, 0], [0, 1]]


def test_a_large_group_is_simulated(saved, monkeypatch):
    game, model = "beauty-contest:players=7,grid=6", "cognitive-hierarchy:tau=1.5"
    (listed,) = played(model, game)
    monkeypatch.setattr(agent_form, "MAX_FITTED_OUTCOMES", 10)
    assert played(model, game)[0] == pytest.approx(listed)
    result = fit(
        "beauty-contest:players=30", saved("guess\n33\n22\n30\n31\n70\n"), models="level-1"
    )
    assert result.fits["level-1"].chances[0].argmax() == 3
    assert "simulated groups" in " ".join(str(result).split())
    with pytest.raises(InputError, match="too many outcomes"):
        played("quantal-response:precision=1", game)


def test_one_game_by_hand(saved):
    choices = saved("action,count\nStag,12\nHare,18\n")
    answer = fit("stag-hunt", choices, models=["uniform", "quantal-response"]).to_dict()
    own = answer["models"]["quantal-response"]
    # Against these shares the hare earns 2 and the stag 1.2.
    precision, likelihood = math.log(1.5) / 0.8, 12 * math.log(0.4) + 18 * math.log(0.6)
    assert own["precision_per_payoff"] == pytest.approx([precision] * 2, rel=1e-4)
    assert own["parameters"]["precision"] == pytest.approx(3 * precision, rel=1e-4)
    assert [own["aic"], own["bic"]] == pytest.approx(
        [2 - 2 * likelihood, math.log(30) - 2 * likelihood]
    )
    (shares,) = answer["shares"]
    assert [shares["data"][0], shares["equilibrium"][0]] == pytest.approx([0.4, 2 / 3])
    assert sum(shares["prediction"]) == pytest.approx(1)


def test_what_one_share_cannot_settle_is_called_unidentified(saved):
    choices = saved("action,count\nStag,12\nHare,18\n")
    result = fit("stag-hunt", choices, models="fehr-schmidt")
    own = result.to_dict()["models"]["fehr-schmidt"]
    assert (own["unidentified"], own["free_parameters"]) == (["alpha", "beta", "lambda"], 1)
    assert own["standard_errors"] == {}
    assert "not identified" in str(result)
    assert "fehr-schmidt" in fit("stag-hunt", choices).left_out


def test_a_few_choices_that_agree_get_no_false_precision(saved):
    result = fit("prisoners-dilemma", saved("choice\nD\nD\nD\nD\n"), models="cognitive-hierarchy")
    # Only level 0 cooperates, half of the time.
    least = -math.log(2 * (1 - math.exp(-1.92 / 4)))
    interval = result.fits["cognitive-hierarchy"].intervals["tau"]
    assert interval == pytest.approx([least, 4], abs=0.06)


def test_shares_without_subjects_get_no_false_precision(saved):
    choices = saved("action,share\nStag,40%\n")
    result = fit("stag-hunt", choices, models=["uniform", "level-1"])
    answer = result.to_dict()
    own = answer["models"]["level-1"]
    assert own["parameters"]["tremble"] == pytest.approx(0.8, abs=1e-5)
    assert [own[key] for key in ("aic", "log_likelihood", "log_loss_error")] == [None] * 3
    assert (own["intervals"], answer["choices"], answer["tests"][0]["p_value"]) == ({}, None, None)
    assert "without the number of people" in " ".join(str(result).split())
    told = fit("stag-hunt", choices, models="level-1", subjects=100).fits["level-1"]
    assert told.uncertainty.errors["tremble"] == pytest.approx(2 * math.sqrt(0.24 / 99), rel=1e-3)


def test_errors_and_the_paired_test_are_clustered_by_session(saved):
    stags = np.array([1, 9, 2, 8, 0, 3, 1, 4])
    rows = [
        f"{session},{subject},{'Stag' if subject < count else 'Hare'}\n"
        for (session, count), subject in product(enumerate(stags), range(10))
    ]
    choices = saved("session,subject,choice\n" + "".join(rows))
    models = ["level-1", "level-1:tremble=0.2"]
    answer = fit("stag-hunt", choices, models=models).to_dict()
    error = answer["models"]["level-1"]["standard_errors"]["tremble"]
    assert answer["clusters"] == {"session": 8}
    assert error == pytest.approx(2 * (stags / 10).std(ddof=1) / math.sqrt(8), rel=1e-3)
    leads = stags * math.log(0.35 / 0.1) + (10 - stags) * math.log(0.65 / 0.9)
    statistic = (leads.sum() - 1) / (leads.std(ddof=1) * math.sqrt(8))
    assert answer["tests"][0]["statistic"] == pytest.approx(statistic, rel=1e-3)
    assert fit("stag-hunt", choices, models=models, unit="subject").to_dict()["clusters"] == {
        "subject": 80
    }


def test_a_classrooms_log_leaves_out_robots_and_joins_those_who_met(saved):
    rows = ["subject,supergame,round,group,role,observation,choice,other_choice,payoff,robot"]
    for pair, (offer, reply) in enumerate([(2, "Accept"), (1, "Reject"), (2, "Accept")]):
        rows.append(f"p{pair},1,1,{pair},Proposer,Start,Offer {offer},{reply},0,false")
        rows.append(f"r{pair},1,1,{pair},Responder,Offered {offer},{reply},,0,{pair == 2}")
    answer = fit("ultimatum", saved("\n".join(rows)), models="quantal-response").to_dict()
    assert (answer["choices"], answer["clusters"]) == (5, {"partner": 3})
    assert [own["counts"] for own in answer["shares"]] == [[0, 1, 2, 0, 0], [0, 1], [1, 0]]
    assert "Left out: 1 choice by robots." in answer["notes"]


def test_a_column_gives_each_rows_game_and_treatments_stand_side_by_side(tmp_path):
    files = VOLUNTEERS, EXAMPLES / "volunteers.csv"
    result = fit(*files, models="quantal-response", by="size", table=tmp_path / "table.csv", seed=0)
    rows = {
        row[0]: row[1:] for row in csv.reader((tmp_path / "table.csv").read_text().splitlines())
    }
    assert rows["Parameter"][::2] == ["size = 2", "size = 6", "size = 12", "All"]
    for size, cell in zip((2, 6, 12), rows["lambda (per unit of payoff)"][::2], strict=False):
        (counts,) = result.groups[str(size)].experiment.y
        share = counts[0] / counts.sum()
        gain = 4 * (1 - share) ** (size - 1) - 1
        assert float(cell) == pytest.approx(math.log(share / (1 - share)) / gain, rel=1e-3)
    result.to_table(tmp_path / "table.tex")
    assert "clustered by session" in (tmp_path / "table.tex").read_text()


def test_the_estimate_maximises_the_likelihood_of_a_tree(saved):
    counts = {"Move 1": (20, 260), "Move 2": (100, 160), "Move 3": (104, 56), "Move 4": (42, 14)}
    rows = [
        f"{at},{a},{n}\n"
        for at, own in counts.items()
        for a, n in zip(("Take", "Pass"), own, strict=True)
    ]
    choices = saved("observation,action,count\n" + "".join(rows))

    def loss(precision):
        solution = solve("centipede", concept="quantal-response", precision=precision)
        chances = {k: v for own in solution.equilibria[0].strategies for k, v in own.items()}
        return -sum(np.log(np.array(chances[at], float)) @ own for at, own in counts.items())

    best = minimize_scalar(loss, bounds=(0.05, 0.4), options={"xatol": 1e-4})
    own = fit("centipede", choices, models="quantal-response").fits["quantal-response"]
    assert own.precision_per_payoff[0] == pytest.approx(best.x, abs=2e-4)
    assert own.log_likelihood == pytest.approx(-best.fun, abs=1e-3)


def test_social_preferences_are_recovered_and_their_intervals_cover():
    random = np.random.default_rng(0)
    games = [load(RESPONSE.format(*random.integers(0, 10, 6))) for _ in range(12)]
    X = [(form, k) for game in games for form in [AgentForm(game, game, (0, 10))] for k in (0, 1)]
    truth, covered = MODELS.build("charness-rabin:rho=0.4,sigma=-0.2,lambda=0.8"), 0
    for _ in range(20):
        y = random.multinomial(100, truth.predict_proba(X))
        model = MODELS.build("charness-rabin").fit(X, y)
        assert model.parameters == pytest.approx(truth.parameters, rel=0.2, abs=0.15)
        intervals = model.intervals(X, y).items()
        covered += sum(low <= truth.parameters[name] <= high for name, (low, high) in intervals)
    assert covered >= 54


def pennies(saved, alpha, factor):
    """Goeree and Holt's games, and the logit equilibrium of x^α in 10,000 choices by each role."""
    rows, gap = ["x,role,action,count"], factor * (80**alpha - 40**alpha)

    def left(top):
        return expit(gap * (1 - 2 * top))

    def excess(top, x):
        return expit(factor * left(top) * (x**alpha - 40**alpha) - (1 - left(top)) * gap) - top

    for x in 320, 160, 44:
        top = brentq(excess, 0, 1, args=(x,))
        shares = {"Row,Top": top, "Row,Bottom": 1 - top}
        shares |= {"Column,Left": left(top), "Column,Right": 1 - left(top)}
        rows += [f"{x},{move},{round(10_000 * own)}" for move, own in shares.items()]
    game = saved(",Left,Right\nTop,(x, 40),(40, 80)\nBottom,(40, 80),(80, 40)\n", "pennies.csv")
    return f"{game}:x={{x}}", saved("\n".join(rows))


def test_everybody_has_one_utility_and_one_lambda(saved):
    result = fit(*pennies(saved, 0.5, 0.8), models="quantal-response-alpha", seed=0)
    own = result.fits["quantal-response-alpha"]
    assert own.parameters == pytest.approx({"alpha": 0.5, "lambda": 0.8}, abs=0.002)

    def logs(alpha, factor):
        model = MODELS.build(f"quantal-response-alpha:alpha={alpha},lambda={factor}")
        return np.log(np.concatenate(model.predict_proba(result.experiment.X)))

    slopes = np.array([logs(0.5001, 0.8), logs(0.5, 0.8001)]) - logs(0.5, 0.8)
    information = slopes * np.concatenate(result.experiment.y) @ slopes.T / 1e-8
    errors = np.sqrt(np.linalg.inv(information).diagonal())
    assert [*own.uncertainty.errors.values()] == pytest.approx(errors, rel=0.01)


def test_a_model_plays_alike_in_fit_and_predict(saved, tmp_path):
    games, choices = pennies(saved, 1, 0.0389)
    file, table = tmp_path / "model.json", tmp_path / "table.csv"
    result = fit(games, choices, models="quantal-response", save=file, table=table, seed=0)
    own = result.fits["quantal-response"]
    assert own.parameters == pytest.approx({"lambda": 0.0389}, rel=1e-3)
    assert f"lambda (per unit of payoff),{own.parameters['lambda']}," in table.read_text()
    assert " 0.0389 " in str(result)
    assert str(result).startswith("Fit to 60,000 choices in 3 games")
    names = [f"quantal-response:lambda={own.parameters['lambda']}", "quantal-response:precision=9"]
    fixed = fit(games, choices, models=[*names, file], seed=0).fits
    for model, found in [(file, own), (names[0], own), (own.model, own), *fixed.items()]:
        predicted = predict(games.format(x=44), model=model).probabilities
        assert np.array(predicted) == pytest.approx(np.array(found.chances[-2:]), abs=1e-6)


def test_models_that_fit_equally_well_tie(saved):
    choices = saved("action,count\nStag,12\nHare,18\n")
    result = fit("stag-hunt", choices, models=["quantal-response", "level-1"])
    assert "quantal-response and level-1 tie for the least AIC" in str(result)


def test_the_mixture_has_criteria_and_its_types_are_in_the_table(tmp_path):
    files = EXAMPLES / "first-play-games.csv", EXAMPLES / "first-play-choices.csv"
    result = fit(*files, models="mixture", folds=2, seed=0, table=tmp_path / "table.csv")
    own = result.fits["mixture"]
    assert own.aic == pytest.approx(2 * (len(result.persons.shares) - 1) - 2 * own.log_likelihood)
    share, error = result.persons.shares["level-1"], result.persons.errors["level-1"]
    assert f"share of level-1,,,{share},{error}" in (tmp_path / "table.csv").read_text()


def test_a_risk_neutral_bidder_is_found_to_be_so(saved):
    rows = "".join(f"{value},{value / 2}\n" for value in np.arange(0.005, 1, 0.01).round(3))
    choices, name = saved("observation,choice\n" + rows), "quantal-response-alpha:lambda=500"
    result = fit(EXAMPLES / "uniform-auction.toml", choices, models=name)
    assert result.fits[name].parameters["alpha"] == pytest.approx(1, abs=0.03)
    bids = result.figures()[0].panels[0].series[0]
    assert bids.y == pytest.approx(np.array(bids.x) / 2)


@pytest.mark.parametrize("rules", ["first-price", "all-pay"])
@pytest.mark.parametrize("bidders", [2, 3])
def test_a_tie_is_a_lottery_to_a_risk_averse_bidder(rules, bidders):
    auction = PrivateValueAuction(rules, "sample:4,9", bids="1..3", bidders=bidders, ties="random")
    found = played("quantal-response-alpha:alpha=0.5,lambda=2", auction)
    rival, bids = np.mean(found, axis=0), np.arange(1, 4)
    below = rival.cumsum()
    wins = np.diff(below**bidders) / (bidders * rival[1:])
    for value, own in zip((4, 9), found, strict=True):
        utility = wins * np.sqrt(value - bids) - (1 - wins) * np.sqrt(bids) * (rules == "all-pay")
        assert own == pytest.approx(softmax(2 * np.append(0, utility)), abs=1e-7)


@pytest.mark.parametrize(
    ("game", "text", "counts"),
    [
        ("cournot", "q\n3.9\n4.2\n4.4\n6\n", {"4": 3, "6": 1}),
        (
            "examples/uniform-auction.toml",
            "observation,choice\n0.83,0.44\n0.86,0.41\n",
            {"0.425": 2},
        ),
        ("examples/private-auction.toml", "observation,choice\n3,1\n3,1\n3,2\n", {"1": 2, "2": 1}),
    ],
)
def test_real_choices_and_bids(saved, capsys, monkeypatch, game, text, counts):
    monkeypatch.chdir(EXAMPLES.parent)
    assert not run(["fit", game, str(saved(text)), "--model", "quantal-response", "--json"])
    answer = json.loads(capsys.readouterr().out)
    (shares,) = answer["shares"]
    assert {a: n for a, n in zip(shares["actions"], shares["counts"], strict=True) if n} == counts
    assert any("grid" in note for note in answer["notes"]) == ("private" not in game)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("entry-deterrence", {"models": "hybrid"}, "for two-player tables"),
        ("entry-deterrence", {"scale": "cents"}, "scale"),
        ("entry-deterrence", {"subjects": 30}, "column of shares"),
        ("entry-deterrence", {"by": "sex"}, "no column 'sex'"),
        ("entry-deterrence", {"columns": {"chioce": "action"}}, "not 'chioce'"),
        ("entry-deterrence", {"models": "quantal-response:precision=1,lambda=1"}, "not both"),
        ("entry-deterrence:monopoly={m}", {}, "no column 'm'"),
    ],
)
def test_refusals(saved, tmp_path, monkeypatch, game, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        fit(game, saved("action\nEnter\nEnter\nFight\n"), **options)
