"""The explorer's work, each piece a generator of events that runs in a worker."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ludens.analysis.analyze import analyze, parts_of
from ludens.analysis.population import Population, followed
from ludens.browser.events import Events, download, zipped
from ludens.browser.explorer.drafts import TEXT_FILE, Draft, Loaded, draft_of, in_numbers
from ludens.browser.forms.fields import Call
from ludens.formats.language.sketches import parameters_in, sketch_of
from ludens.games import NormalForm
from ludens.games.trees import Tree
from ludens.library import AmbiguousTable
from ludens.library.files import FORMATS
from ludens.report import fragment_of
from ludens.results import Figure, Section
from ludens.results.charts import FlowChart
from ludens.results.values import listed
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose, plain_name
from ludens.solving.solve import solve
from ludens.verbs.declarations import declaration

Game = Mapping[str, Any]

_PICTURES = ("pdf", "svg", "png")
_CONCEPTS = {
    NormalForm: ["nash", "iterated-dominance", "iterated-weak-dominance", "maximin", "correlated"],
    Tree: ["subgame-perfect", "nash", "perfect-bayesian", "sequential"],
}


def answers(game: Game, start: list[Any] | None) -> Events:
    """The game's forms, then each answer in words, and then their pictures."""
    draft = draft_of(game)
    try:
        loaded = draft.game
    except AmbiguousTable as error:
        yield {"kinds": error.kinds}
        return
    except InputError as error:
        with suppress(InputError):
            yield {"parameters": draft.parameters()}
            yield {"text": draft.text}
        yield draft.fault(error)
        return
    yield {"parameters": draft.parameters(), "text": draft.text, "forms": _forms(draft)}
    cards, budget = {}, current_budget()
    for name, part in parts_of(loaded):
        if start and isinstance(part, Population) and part.portrait:
            with suppress(InputError):  # The game may have changed since the start was chosen.
                part = followed(part, start)
        cards[name] = card = part.card()
        words = [block for block in card.blocks if not isinstance(block, Figure)]
        has_picture = len(words) < len(card.blocks)
        yield {"part": name, "words": fragment_of(words), "has_picture": has_picture}
        if budget.stopped:
            break
    for name, card in cards.items():
        if budget.stopped:
            break
        yield _picture(name, card)
    if budget.stopped:
        yield {"stopped": str(budget.stopped)}


def _picture(name: str, card: Section) -> dict[str, Any]:
    figures = [block for block in card.blocks if isinstance(block, Figure)]
    # Learners' pictures may have a flow too, but only a population's can be given a start.
    shapes = [own.shape for own in figures if type(own) is FlowChart and name == "population"]
    picture = fragment_of(figures) if figures else ""
    return {"part": name, "picture": picture, "flow": shapes[0] if shapes else None}


def _forms(draft: Draft) -> dict[str, Any]:
    game, sketch = draft.game, draft.sketch()
    formats: dict[str, str] = {}
    for own in FORMATS:
        if own.name != "game" and own.holds(game):
            formats.setdefault(own.extensions[0], own.name)
    numbers = in_numbers(game)
    worked_out = sketch_of(numbers) if sketch and numbers else None
    return {
        "title": game.title,
        "notice": f"{draft.notice} {_fixed(draft)}".strip(),
        "sketch": sketch and asdict(sketch),
        "in_numbers": "" if sketch else numbers,
        "amounts": worked_out and [own.payoffs for own in worked_out.nodes],
        "source": draft.source if isinstance(draft, Loaded) else draft.text,
        "kind": draft.kind,
        "formats": formats,
        "concepts": _CONCEPTS.get(type(game), ["nash"]),
        **_repeating(draft, "analyze"),
    }


def _fixed(draft: Draft) -> str:
    """A warning of the parameters that the text has as numbers, mostly as they set its size."""
    kept = {*map(plain_name, parameters_in(draft.text))}
    names = [own["name"] for own in draft.parameters() if own["default"]]
    lost = [quoted(name) for name in names if plain_name(name) not in kept]
    return (
        f"Once you edit the game, {listed(lost)} can no longer be set."
        if lost and draft.text
        else ""
    )


def _repeating(draft: Draft, verb: str, **options: str) -> dict[str, Any]:
    """The command and the Python that give the same answer, and the file that they need."""
    texts = {"game": draft.source, "kind": draft.kind or "", **options}
    declared = declaration(verb)
    assert declared
    call = Call.read(declared, texts)
    return {
        "command": call.command(),
        "python": call.python(),
        "needs": None if isinstance(draft, Loaded) else TEXT_FILE,
    }


def path(game: Game, start: list[Any]) -> Events:
    """The population's picture, with the path from a start."""
    population = dict(parts_of(draft_of(game).game, ["population"]))["population"]
    yield _picture("population", followed(population, start).card())


def steps(game: Game, concept: str) -> Events:
    draft = draft_of(game)
    sections = solve(draft.game, concept=concept, steps=True).describe()
    yield {
        "steps": [fragment_of([own]) for own in sections],
        **_repeating(draft, "solve", concept=concept, steps="on"),
    }


def details(game: Game) -> Events:
    """The game as the static page shows it, and then each section that the page folds away."""
    opening, *rest = analyze(draft_of(game).game).illustrated()
    folded = [own for block in rest if isinstance(block, Section) for own in block.blocks]
    for section in (Section("The game", [opening], folded=True), *folded):
        current_budget().check()
        yield {"section": fragment_of([section])}


def export(game: Game, what: str) -> Events:
    """A file to download: the game in a format, the ``page``, its ``report`` or its figures."""
    draft, formats = draft_of(game), {own.name: own for own in FORMATS}
    what = choose("download", what, [*formats, *_PICTURES, "page", "report"])
    content: str | bytes
    if what == "game" and draft.text:
        ending, content = ".game", draft.text
    elif what in formats:
        ending, content = formats[what].extensions[0], formats[what].write(draft.game)
    elif what == "page":
        ending, content = ".html", analyze(draft.game).to_html()
    elif what == "report":
        ending, content = "-analysis.tex", analyze(draft.game).to_latex()
    else:
        ending, content = "-figures.zip", _figures(draft.game, what)
    stem = "".join(c for c in plain_name(draft.game.title) if c.isalnum() or c == "-")[:60]
    yield download((stem or "game") + ending, content)


def _figures(game: Any, kind: str) -> bytes:
    if not analyze(game).save_figures(folder := Path("game-figures"), kind):
        raise InputError("This game's answers have no pictures.")
    return zipped(folder)
