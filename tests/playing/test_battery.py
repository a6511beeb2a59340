import json

import numpy as np
import polars as pl
import pytest

from ludens import InputError, battery, tournament
from ludens.cli import run

MEASURES = ("nice", "retaliatory", "forgiving", "exploitable")
HEADER = "subject,supergame,round,choice,other_choice"
ROWS = ["a,1,1,C,D", "a,1,2,D,D", "a,1,3,C,", "b,1,1,D,C", "b,1,2,D,D", "b,1,3,D,", "b,2,1,C,C"]
LOG = "\n".join([HEADER, *ROWS])
QUICK = {"game": "prisoners-dilemma", "rounds": 40, "seed": 1}


def measures(result):
    return [getattr(result.dilemmas[0], name).value for name in MEASURES]


def compared(tmp_path, text, agent="tft", **options):
    (path := tmp_path / "log.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return battery(agent, humans=path, **QUICK | options).to_dict()["treatments"]


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("always-cooperate", [1, 0, 1, 1]),
        ("always-defect", [0, 0, 0, 0]),
        ("tit-for-tat", [1, 1, 1, 1 / 40]),
        ("grim", [1, 1, 0, 1 / 40]),
        ("tit-for-two-tats", [1, 0, 1, 0.5]),
        ("win-stay-lose-shift", [1, 1, 0, 0.5]),
        ("reactive:p=0.9,q=0.3,first=0.9", [0.9, 0.6, 0.9, (0.9 + 39 * 0.3) / 40]),
    ],
)
def test_known_characters(agent, expected):
    result = battery(agent, **QUICK)
    assert measures(result) == pytest.approx(expected)
    assert result.exact


def test_payoffs_are_those_of_a_tournament():
    for game, found in zip(
        ["prisoners-dilemma", "stag-hunt", "chicken"],
        battery("joss", rounds=30).dilemmas,
        strict=True,
    ):
        names = ["joss", *(meeting.opponent for meeting in found.opponents[:-1])]
        table = np.roll(tournament(names, game=game, rounds=30).payoffs, -1, (0, 1))
        assert [m.payoff.value for m in found.opponents] == pytest.approx(table[-1])
        assert [m.other_payoff.value for m in found.opponents] == pytest.approx(table[:, -1])


def test_a_sampled_function_agrees_with_its_machine_within_its_errors(tmp_path):
    def generous(own, other):
        return 0.3 if other and other[-1] == "D" else 0.9

    (path := tmp_path / "log.csv").write_text(LOG + "\nc,1,1,C,C\nc,1,2,C,C")
    options = QUICK | {"game": "stag-hunt", "humans": path, "samples": 30}
    sampled, exact = (battery(a, **options) for a in (generous, "reactive:p=.9,q=.3,first=.9"))
    pairs = [(getattr(sampled.dilemmas[0], n), getattr(exact.dilemmas[0], n)) for n in MEASURES]
    pairs += zip(*(r.treatments[0].agent.values() for r in (sampled, exact)), strict=True)
    assert not sampled.exact
    for estimate, truth in pairs:
        assert abs(estimate.value - truth.value) < 4 * estimate.standard_error
    assert pairs[0][0].standard_error == pytest.approx((0.09 / 1200) ** 0.5, rel=0.4)


def test_learners_and_refusals():
    assert battery("fictitious-play", **QUICK, samples=2).dilemmas[0].nice.value < 0.05
    result = battery("zd-extortion", rounds=30)
    assert list(result.skipped) == ["Chicken"]
    with pytest.raises(InputError, match="zd-extortion"):
        battery("zd-extortion", game="chicken")


def test_axelrod_players():
    axelrod = pytest.importorskip("axelrod")
    assert measures(battery(axelrod.Grudger(), **QUICK)) == pytest.approx([1, 1, 0, 1 / 40])


def test_human_rates_and_the_agents(tmp_path):
    found = compared(tmp_path, LOG, continuation=0.5)["all"]
    rates = {name: rate["value"] for name, rate in found["humans"].items()}
    expected = {"first": 2 / 3, "overall": 3 / 7, "cc": None, "cd": 0, "dc": 0, "dd": 0.5}
    assert rates == pytest.approx(expected)
    assert found["humans"]["dd"]["standard_error"] == pytest.approx(0.5)
    # Tit for tat against those rates, as a chain over CC, CD, DC and DD.
    partner = [3 / 7, 0, 0, 0.5]
    chain = [
        np.outer([p, 1 - p], [q, 1 - q]).ravel() for p, q in zip([1, 0, 1, 0], partner, strict=True)
    ]
    visits = [2 / 3, 1 / 3, 0, 0] @ np.linalg.inv(np.eye(4) - 0.5 * np.array(chain))
    assert found["agent"]["overall"]["value"] == pytest.approx(visits[:2].sum() / 2)
    assert compared(tmp_path, LOG)["all"]["continuation"] == pytest.approx(1 - 3 / 7)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return compared(tmp_path_factory.mktemp("clean"), LOG)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LOG.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"), {}),
        (LOG.replace(",", "\t").encode("utf-16"), {}),
        ("# A note\n\n" + LOG.replace(",", " , ").lower() + "\n\n,,,,\n", {}),
        (LOG.replace("a,", "\xe9,").replace("\xe9", "e\u0301", 1).replace("2", "２"), {}),
        ("Lab results\n" + LOG, {}),
        ("\n".join([HEADER.title().replace("_", " "), *ROWS[::-1]]), {}),
        (LOG.replace("C", "Cooperate").replace("D", "DEFECT").replace(",\n", ",NA\n"), {}),
        (LOG.replace("C", "1").replace("D", "0"), {"cooperate": 1}),
        (LOG.replace(",choice", ",Coop"), {"columns": {"choice": "coop"}}),
    ],
)
def test_logs_as_people_save_them(tmp_path, text, options, clean):
    assert compared(tmp_path, text, **options) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEADER, "no moves"),
        (LOG.replace("round", "period"), "no column 'round'"),
        (LOG.replace("other_choice", "Choice"), "two columns"),
        (LOG.replace("a,1,2,D", "a,1,2,X"), "row 3: choice is 'X'"),
        (LOG.replace("C", "1").replace("D", "0"), "--cooperate"),
        (LOG.replace("a,1,2,", "a,1,2.5,"), "row 3: round is '2.5'"),
        (LOG.replace("a,1,3,", "a,1,4,"), "row 4.*without gaps"),
        (LOG + "\nb,2,1,D,D", "row 9.*already"),
        (LOG.replace("a,1,1,C,D", "a,1,1,C,"), "row 2: other_choice is blank"),
        (LOG + ",1,2,3", "row 8.* more cells"),
    ],
)
def test_bad_logs(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        compared(tmp_path, text)


def test_terms_come_from_the_log_before_the_options(tmp_path):
    lines = [f"{row},{end}" for end in ("x,4,0.75", "y,2,") for row in ROWS]
    text = "\n".join([HEADER + ",treatment,r,delta", *lines])
    found = compared(tmp_path, text, continuation=0.1)
    assert [(t["payoffs"]["r"], t["continuation"]) for t in found.values()] == [
        ("4", 0.75),
        ("2", 0.1),
    ]
    mixed = compared(tmp_path, text.replace("x,4", "x,5", 1))["x"]
    assert (mixed["payoffs"]["r"], mixed["unused_columns"]) == ("3", ["r"])
    partial = compared(tmp_path, text, game=None)["x"]
    assert (partial["payoffs"]["r"], partial["assumed"]) == ("3", ["payoffs"])


def test_a_tournaments_log_gives_back_its_strategies(tmp_path):
    tournament(["pavlov", "random"], rounds=50, noise=0.1, log=tmp_path / "t.parquet", seed=1)
    found = battery("pavlov", humans=tmp_path / "t.parquet", by="strategy", **QUICK)
    pavlov = found.to_dict()["treatments"]["pavlov"]
    for side in "humans", "agent":
        assert [pavlov[side][key]["value"] for key in ("cc", "cd", "dc", "dd")] == [1, 0, 0, 1]
    assert pavlov["noise"] > 0
    assert [figure.name for figure in found.figures()] == ["character", "people"]


def test_dal_bo_and_frechette(public_data, capsys):
    path = public_data / "repeated-play" / "df2011" / "decisions_full.csv"
    game = "prisoners-dilemma:reward=32,sucker=12,temptation=50,punishment=25"
    assert run(["battery", "grim", "--humans", str(path), "--game", game, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["treatments"]
    assert len(found) == 6
    for (name,), rows in pl.read_csv(path).group_by("treatment"):
        for key, some in ("overall", rows), ("first", rows.filter(round=1)):
            assert found[name]["humans"][key]["value"] == pytest.approx(
                (some["choice"] == "C").mean()
            )
        assert found[name]["payoffs"] == {"r": name[-2:], "s": "12", "t": "50", "p": "25"}
        assert found[name]["continuation"] == rows["delta"][0]


def test_a_time_limit_is_reported():
    result = battery(lambda own, other: 0.5, rounds=10**5, time_limit=0.05)
    assert (result.stopped, result.dilemmas) == ("time limit", ())
    assert "Stopped" in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "matching-pennies"}, "symmetric"),
        ({"rounds": 5}, "from 30"),
        ({"by": "treatment"}, "needs --humans"),
        ({"humans": 3}, "A log is"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        battery("tft", **options)


def test_it_says_which_action_is_c():
    result = battery("grim", game="stag-hunt", rounds=30)
    assert result.to_dict()["dilemmas"][0]["cooperative_actions"] == ["Stag", "Stag"]
    assert "counts as C is Stag" in str(result)
