import pytest

from ludens import InputError
from ludens.people.first_play.data import read_experiment


@pytest.fixture
def counts(tmp_path):
    def read(text, game="stag-hunt", **options):
        (tmp_path / "choices.csv").write_text(text)
        found = read_experiment(game, tmp_path / "choices.csv", **options)
        return [own.round(6).tolist() for own in found.y]

    return read


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (
            "Timestamp,Name,Which do you hunt?\n1 Jan,Al,Stag\n1 Jan,Bo,hare\n2 Jan,Cy,Hare\n,Di,",
            {},
        ),
        ("Week 3\n\nName;Answer\nAl;Stag\nBo;Hare\nCy;Hare\n", {}),
        ("action,n\nHare,2\nStag,1\n", {}),
        ("action,share,count\nHare,0.67,2\nStag,0.33,1\n", {}),
        ("action,share,n\nStag,1/3,3\n", {}),
        ("action;percent\nStag;33,3333333\nHare;66,6666667\n", {"subjects": 3}),
        ("hunts\n1\n0\n0.0\n", {"actions": {"Stag": 1, "Hare": 0}}),
        ("first,second\nStag,Stag\nHare,Stag\nHare,Stag\n", {"columns": {"choice": "first"}}),
        ("round,choice\n1,Stag\n1,Hare\n1,Hare\n2,Hare\n", {"select": "round=1"}),
    ],
)
def test_layouts_read_alike(counts, text, options):
    assert counts(text, **options) == [[1, 2]]


def test_a_column_for_each_information_set(counts):
    text = "Name,Proposer,Offered 1,low\nAl,2,Accept,Reject\nBo,1,,Reject\n"
    found = counts(text, "ultimatum", columns={"Offered 0": "low"})
    assert found == [[0, 1, 1, 0, 0], [0, 2], [1, 0]]


def test_a_parameter_may_be_called_n(counts):
    text = "n,choice\n3,Wait\n3.0,Wait\n20,Volunteer\n"
    assert counts(text, "volunteers-dilemma:players={n}") == [[0, 2], [1, 0]]


@pytest.mark.parametrize(
    ("text", "game", "message"),
    [
        (
            "Name,Answer\nAl,Stag\nBo,Stag\nCy,Rabbit\n",
            "stag-hunt",
            "line 4: .* no action 'Rabbit'",
        ),
        ("Mine,Guess\nStag,Hare\nHare,Hare\n", "stag-hunt", "under 'Mine' or 'Guess'"),
        ("Name,Answer\nAl,yes\n", "stag-hunt", "no column of this game's actions"),
        ("Stag\nHare\nHare\n", "stag-hunt", "line 1: 'Stag' is an action"),
        ("Answer,Students\nStag,12\nHare,18\n", "stag-hunt", "If 'students' holds them"),
        ("action,share\nStag,0.4\nHare,0.4\n", "stag-hunt", "add up to 80.0%"),
        ("action,share\nStag,-0.4\n", "stag-hunt", "below 0"),
        ("action,share,n\nStag,0.4,5\nHare,0.6,6\n", "stag-hunt", "different numbers"),
        ("game,action\na,Stag\nb,Stag\n", "stag-hunt", "names several games"),
        ("action,robot\nStag,1\n", "stag-hunt", "only choices by robots"),
        ("action\nHeads\n", "matching-pennies", "Say whose"),
        ("action\nAccept\n", "ultimatum", "Say where"),
        ("observation,action\nOffered 9,Accept\n", "ultimatum", "no information set 'Offered 9'"),
        ("choice\n4\n40\n", "cournot", "line 3: .* no action '40'"),
        ("n,choice\n3,Wait\nmany,Wait\n", "volunteers-dilemma:players={n}", "line 3: .*many"),
    ],
)
def test_doubtful_files_are_refused(counts, text, game, message):
    with pytest.raises(InputError, match=message):
        counts(text, game)


def test_cooperate_and_defect_may_be_written_out(counts):
    text = "Name,Your choice\nAl,Cooperate\nBo,defect\nCy,D\n"
    assert counts(text, "prisoners-dilemma") == [[1, 2]]


@pytest.mark.parametrize(
    "text",
    [
        "class,action,students\nA,Stag,12\nA,Hare,18\nB,Stag,3\nB,Hare,20\n",
        "year,action,students\n2025,Stag,12\n2025,Hare,18\n2026,Stag,3\n2026,Hare,20\n",
        "action,subjects\nStag,12\nHare,18\n",
    ],
)
def test_counts_under_another_name_are_not_taken_for_decisions(counts, text):
    with pytest.raises(InputError, match="seems to hold counts"):
        counts(text)


def test_a_form_may_ask_for_other_numbers(counts):
    text = "Name,class,choice,age\nAl,A,Stag,19\nBo,A,Hare,20\nCy,B,Hare,19\nDi,B,Hare,21\n"
    assert counts(text) == [[1, 3]]
