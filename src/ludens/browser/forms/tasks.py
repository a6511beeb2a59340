"""What a form asks of a worker: suggestions for its fields, and the answer with its files."""

import json
import re
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ludens import report
from ludens.browser.events import Events, download, zipped
from ludens.browser.forms.fields import Call, Field, FieldError, fields_of
from ludens.results import Result
from ludens.runtime.budget import Budget, current_budget, under
from ludens.runtime.errors import InputError
from ludens.runtime.outputs import Output, Writes
from ludens.verbs import verb_named
from ludens.verbs.declarations import declarations

# The words in a field's name or meaning that call for each catalogue.
_CATALOGUES = {
    "strategies": r"strateg|opponent|\bagent",
    "learners": "learner",
    "rules": r"\brules?\b",
    "models": "model",
}
# For the kinds of output that go by any name.
_ENDINGS = {"log": ".csv", "strateg": ".toml", "machine": ".toml", "checkpoint": ".npz"}


def suggestions(verb: str) -> Events:
    """Names for each field that takes some, and the types of each file that can be written."""
    listed = verb_named("list").function().categories  # type: ignore[attr-defined]
    found = {}
    for name, field in fields_of(declarations()[verb]).items():
        if field.control == "file":
            found[name] = _endings(verb_named(verb).output(name), field, listed["formats"])
        else:
            records = (own for category in _categories(field) for own in listed.get(category, ()))
            found[name] = list(dict.fromkeys([*field.choices, *(own["name"] for own in records)]))
    yield {"suggestions": found}


def _categories(field: Field) -> list[str]:
    if field.spelling.metavar == "GAME":
        return ["games", "stochastic-games"]
    said = f"{field.name} {field.parameter.meaning}".casefold()
    named = re.findall(r"`ludens list ([\w-]+)`", said)
    if named or not (field.takes_uploads and field.spelling.metavar.startswith("NAME")):
        return named
    return [category for category, words in _CATALOGUES.items() if re.search(words, said)]


def _endings(output: Output, field: Field, formats: Any) -> list[str]:
    from ludens.library.saving import GAME

    if output is GAME:
        return list(dict.fromkeys(own for form in formats for own in form["extensions"]))
    said = re.findall(r"(?<!\w)\.[a-z]{3,7}\b", field.parameter.meaning)
    usual = [ending for word, ending in _ENDINGS.items() if word in output.name]
    return list(output.suffixes) or said or usual[:1] or [".json"]


def answer(verb: str, texts: Mapping[str, str]) -> Events:
    """The view and how to repeat it, and then each download as it is ready."""
    declared, writes = declarations()[verb], Writes()
    try:
        call = Call.read(declared, texts)
    except FieldError as error:
        yield {"error": str(error), "field": error.field}
        return
    try:
        result = verb_named(verb)(call.values, writes)
    except InputError as error:
        yield {"error": str(error), "field": call.blamed(str(error))}
        return
    seed = str(result.seed) if result.seed is not None and "seed" in call.fields else None
    call = Call.read(declared, {**texts, "seed": seed}) if seed else call
    # Whoever stopped the work still wants to see what it found.
    with under(Budget()) if result.stopped else nullcontext():
        yield {
            "view": report.fragment(result),
            "stopped": result.stopped,
            "seed": seed,
            "command": call.command(),
            "python": call.python(),
        }
        yield from _written(call)
        yield from _documents(verb, result)
    if writes.failed:
        yield {"error": " ".join(writes.failed.values())}


def _written(call: Call) -> Events:
    for name, words in call.words.items():
        control = call.fields[name].control
        if control == "file" and (path := Path(words[0])).is_file():
            yield download(path.name, path.read_bytes())
        elif control == "folder" and (path := Path(words[0])).is_dir():
            yield download(f"{path}.zip", zipped(path))


def _documents(verb: str, result: Result) -> Events:
    yield download(f"{verb}.json", json.dumps(result.to_dict(), indent=2)) | {"label": "JSON"}
    current_budget().check()
    yield download(f"{verb}.html", result.to_html()) | {"label": "Page"}
    current_budget().check()
    folder = Path(f"{verb}-figures")
    if pictures := result.save_figures(folder):
        yield download(f"{folder}.zip", zipped(folder)) | {"label": "Figures"}
    yield download(f"{verb}.tex", result.to_latex(pictures=pictures)) | {"label": "LaTeX"}
