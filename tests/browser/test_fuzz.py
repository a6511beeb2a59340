"""Whatever a page sends, the answer is a result or a sentence."""

import re
import time
from contextlib import chdir, suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ludens import InputError
from ludens.browser.forms.fields import Call, fields_of
from ludens.browser.uploads import uploads_in
from ludens.runtime.budget import Budget, Stopped, under
from ludens.runtime.files import confined
from ludens.runtime.outputs import Writes
from ludens.verbs import verb_named
from ludens.verbs.declarations import declarations
from tests.serving import encoded, events

TEXTS = [
    *["0", "-1", "1e18", "1e400", "1e-320", "inf", "9" * 5_000, "9^9^9^9", "0..1e12", "1e400,1"],
    *['"" ""', "=", "a=1e30", "x:y=1e400", "é\u202e😀", "²", "(" * 3_000],
]
BODIES = [
    *[b"", b"{", b"null", b"a=1", b"\xff\xfe{\0}\0", b'{"a": "\xe9"}', b'{"a": "\\ud800"}'],
    *[b"[" * 9_000, b'{"a": NaN}', b'{"a": 1e999}', b'{"a": ' + b"9" * 5_000 + b"}"],
]


def is_sentence(text):
    return bool(re.search(r"\w \w.*[.?]$", text, re.DOTALL))


def refusal_of(declared, texts):
    """As a worker makes the call, without the pictures and downloads, which take far longer."""
    try:
        with suppress(Stopped):
            verb_named(declared.name)(Call.read(declared, texts).values, Writes())
    except InputError as error:
        return str(error)
    return None


@settings(max_examples=4)
@given(seed=st.integers())
def test_an_odd_value_beside_each_forms_example(tmp_path_factory, seed):
    random = Random(seed)
    for verb, declared in declarations().items():
        if verb in ("play", "serve"):
            continue
        fields = fields_of(declared)
        texts = {name: own.example for name, own in fields.items() if own.control != "flag"}
        typed = [name for name, own in fields.items() if own.control in ("text", "game")]
        texts[random.choice(typed)] = random.choice(TEXTS)
        # The time is up at once, since reading the values is what is tested.
        budget = Budget(time.monotonic())
        with chdir(tmp_path_factory.mktemp("form")), confined(), under(budget):
            message = refusal_of(declared, texts)
        assert message is None or is_sentence(message), (verb, texts)


@pytest.mark.parametrize("path", ["/explore/export", "/verbs/solve/answer", "/classes", "/join/B"])
def test_an_oddly_encoded_body(lecturer, path):
    for body in BODIES:
        response = lecturer.post(path, content=body, headers={"content-type": "application/json"})
        assert response.status_code == 400, body[:20]
        assert is_sentence(response.text)


@pytest.mark.parametrize("path", ["/nothing", "/static/%00", "/verbs/%ff", "/explore/answers"])
def test_a_mistyped_address(lecturer, path):
    response = lecturer.get(path)
    assert response.status_code in (404, 405)
    assert is_sentence(response.text)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a.csv"], "names with their contents"),
        ({"a.csv": 1}, "names with their contents"),
        ({"a.csv": "é"}, "arrived damaged"),
        ({"12:30.csv": ""}, "without a colon"),
        ({"game.py": ""}, "runs no code"),
        ({"x" * 300: ""}, "shorter"),
        (dict.fromkeys(map(str, range(21)), ""), "limit of 20"),
    ],
)
def test_forms_and_classes_refuse_the_same_uploads(lecturer, files, message):
    [event] = events(lecturer.post("/verbs/list/answer", json={"texts": {}, "files": files}))
    game = {"source": "chicken", "files": files}
    response = lecturer.post("/classes/describe", json={"game": game})
    assert (response.status_code, response.text) == (400, event["error"])
    assert message in response.text


def test_an_upload_keeps_its_name_and_content():
    assert uploads_in({"Juego ñ (1).csv": encoded("é")}) == {"Juego ñ (1).csv": "é".encode()}
    with pytest.raises(InputError, match="without a colon or a slash"):
        uploads_in({"": ""})


def test_the_editor_says_how_to_give_a_letter_its_value(lecturer):
    game = {"text": "Ann chooses x from 0 to top\nAnn gets x"}
    found = events(lecturer.post("/explore/answers", json={"game": game}))
    assert found[-1]["error"].endswith("If it is a parameter, add a line such as top = 2.")
