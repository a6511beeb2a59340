"""Fitted models as versioned JSON, and the model that a name, file or object stands for."""

import json
import os
from pathlib import Path
from typing import Any

from ludens.formats.experiments import File
from ludens.people.first_play.estimator import Model
from ludens.people.first_play.models import MODELS
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import names_a_file, read_bytes, read_text
from ludens.runtime.outputs import Output

_FORMAT = "ludens-first-play-model"
_VERSION = 1
MODEL = Output("a model", lambda path: json.loads(read_bytes(path))["format"] == _FORMAT)


def save_model(model: Model, path: File, *, overwrite: bool = False) -> None:
    """Write a fitted model of first play as versioned JSON, for `predict`, `fit` or `design`.

    Args:
        model: A fitted model of a built-in kind, such as ``fit(...).fits[name].model``.
        path: The file to write.
        overwrite: Replace an existing file even if it is not a saved model.

    Example:
        >>> from ludens import fit
        >>> found = fit("stag-hunt", "examples/class-choices.csv", models="level-1")
        >>> save_model(found.fits["level-1"].model, "model.json")
    """
    kinds = [entry.name for entry in MODELS if type(entry.build({})) is type(model)]
    if not kinds:
        raise InputError(f"Only built-in models can be saved, not a {type(model).__name__}.")
    content = {"format": _FORMAT, "version": _VERSION, "model": kinds[-1], "data": model.to_data()}
    MODEL.write(path, json.dumps(content) + "\n", overwrite=overwrite)


def load_model(path: File) -> Model:
    """Read a fitted model of first play.

    Args:
        path: A file that `save_model` or `ludens fit --save` wrote.

    Returns:
        The model, as a scikit-learn estimator.

    Example:
        >>> from ludens import fit
        >>> _ = fit("stag-hunt", "examples/class-choices.csv", models="level-1", save="level.json")
        >>> round(load_model("level.json").parameters["tremble"], 2)
        0.8
    """
    text = read_text(Path(os.path.expanduser(path)))
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}.") from None
    if not isinstance(content, dict) or content.get("format") != _FORMAT:
        raise InputError(f"{path} is not a model that `ludens fit --save` wrote.")
    if (version := content.get("version")) != _VERSION:
        raise InputError(f"{path} has version {quoted(version)}, and this ludens reads {_VERSION}.")
    try:
        return type(MODELS.build(str(content["model"]))).from_data(content["data"])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (LookupError, TypeError, ValueError, OverflowError):
        raise InputError(f"{path} is damaged: its data do not make up the model.") from None


def is_saved(source: Any) -> bool:
    """Whether the source is the file of a fitted model, and not a name."""
    return isinstance(source, os.PathLike) or (
        isinstance(source, str)
        and source not in MODELS
        and (source.lower().endswith(".json") or names_a_file(source))
    )


def named_model(source: Any) -> tuple[str, Model]:
    """The model with its label for tables."""
    if isinstance(source, Model):
        return repr(source), source
    if is_saved(source):
        return os.fspath(source), load_model(source)
    if not isinstance(source, str):
        raise InputError(
            f"A model is a name, a file or an estimator, not a {type(source).__name__}."
        )
    return source, MODELS.build(source)
