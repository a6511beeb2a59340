"""No option of any verb reaches a file outside the job's folder."""

import builtins
import io
import os
import threading
from contextlib import suppress

import pytest

from ludens import InputError
from ludens.browser.forms.fields import Call, fields_of
from ludens.runtime.budget import Budget, limited, under
from ludens.runtime.files import confined
from ludens.runtime.outputs import Writes
from ludens.verbs import verb_named
from ludens.verbs.declarations import declarations

FORMS = [name for name in declarations() if name not in ("play", "serve")]
SHAPES = ["{}", "{}:a=1", "sample:{}", "{}=5", "a={}"]
ROUNDABOUT = ["../elsewhere/private.csv", "~no-such-user/private.json"]


@pytest.fixture
def outside(tmp_path, monkeypatch):
    """A file outside, and every path near it that the system is then asked about."""
    (folder := tmp_path / "elsewhere").mkdir()
    (file := folder / "private.csv").write_text("a,b\nb,a\n")
    (tmp_path / "job").mkdir()
    monkeypatch.chdir(tmp_path / "job")
    touched = []

    def watching(function):
        def watched(path=".", *rest, **keywords):
            is_named = isinstance(path, str | os.PathLike)
            if is_named and os.path.abspath(path).startswith(str(folder)):
                touched.append(path)
            return function(path, *rest, **keywords)

        return watched

    calls = [(os, name) for name in ("stat", "lstat", "listdir", "scandir", "access", "mkdir")]
    for module, name in [*calls, (io, "open"), (builtins, "open")]:
        monkeypatch.setattr(module, name, watching(getattr(module, name)))
    return file, touched


@pytest.mark.parametrize("verb", FORMS)
def test_no_option_reaches_outside(verb, outside):
    file, touched = outside
    declared = declarations()[verb]
    fields = fields_of(declared)
    texts = {name: own.example or own.wanted.rpartition("/")[2] for name, own in fields.items()}
    usual = Call.read(declared, texts).values
    # Files are looked for before the work starts, so the work itself is cut short.
    (stop := threading.Event()).set()
    for name, parameter in declared.parameters.items():
        for text in [shape.format(file) for shape in SHAPES] + ROUNDABOUT:
            with confined(), under(Budget(interrupt=stop)), suppress(InputError):
                if (spelling := parameter.spelling) and spelling.metavar:
                    value = spelling.value(
                        text if spelling.words == 1 else [text] * (spelling.words or 1)
                    )
                    verb_named(verb)({**usual, name: value}, Writes())
            assert not touched, (name, text)


@pytest.mark.parametrize(
    ("command", "option"), [("solve", "game"), ("rank", "graph"), ("infer", "log")]
)
def test_a_sweep_names_no_file_outside(command, option, outside):
    file, touched = outside
    plan = {"command": command, "options": {option: str(file)}}
    with confined(), suppress(InputError):
        verb_named("sweep")({"file": plan}, Writes())
    assert not touched


def test_there_is_no_cluster():
    with (
        confined(),
        pytest.raises(InputError, match="cannot use a cluster"),
        limited(cluster="local"),
    ):
        pass
