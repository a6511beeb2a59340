"""People's rates of cooperation in each treatment of a log, and an agent's on the same terms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from ludens.formats.lab_logs import read_decisions
from ludens.formats.lab_logs.units import Contacts
from ludens.games import NormalForm
from ludens.games.numbers import exact
from ludens.playing.battery.character import FIRST, SHAPE, Estimate, Examiner, Tally, relabelled
from ludens.repeated.conditions import Conditions
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.playing import MAX_BATTERY_ROUNDS, MAX_TREATMENTS
from ludens.runtime.names import column_name
from ludens.strategies import memory_one
from ludens.strategies.strategy import refusal

if TYPE_CHECKING:
    import polars as pl

RATES = {"first": FIRST, "overall": None, "cc": 0, "cd": 1, "dc": 2, "dd": 3}
_PAYOFFS = {"r": "reward", "s": "sucker", "t": "temptation", "p": "punishment"}


@dataclass(frozen=True)
class Treatment:
    """People on common terms.

    Attributes:
        unit: What the tally's units are, such as ``"session"``.
        assumed: The terms that neither the log nor the options gave.
        unused: Columns that are named for a term, but do not hold one number throughout.
    """

    name: str
    tally: Tally
    unit: str
    terms: Conditions
    assumed: tuple[str, ...]
    unused: tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    """The `RATES` of the people in a treatment, and of the agent with a partner like them.

    Attributes:
        refusal: Why the agent cannot play on these terms, if it cannot.
    """

    treatment: Treatment
    humans: Mapping[str, Estimate]
    agent: Mapping[str, Estimate]
    refusal: str | None = None


def treatments(
    source: Any,
    game: NormalForm,
    is_given: bool,
    continuation: float | None,
    *,
    by: Any,
    unit: Any,
    columns: Any,
    cooperate: Any,
) -> list[Treatment]:
    """The log's treatments. `game` has the payoffs to use where it gives none."""
    import polars as pl

    log = read_decisions(
        source, columns=columns, cooperate=cooperate, actions=game.actions[0], by=by
    )
    name, played = log.name, np.where(log.played < 0, log.choice, log.played)
    moves: dict[str, Any] = {
        "#person": log.subject,
        "choice": log.choice,
        "played": played,
        "other_choice": log.other,
    }
    frame = log.frame.with_columns(pl.Series(*column) for column in moves.items())
    outcome = (2 * pl.col("played") + pl.col("other_choice")).shift()
    frame = frame.with_columns(
        pl.when(pl.col("round") == 1).then(FIRST).otherwise(outcome).alias("#before")
    )
    column = column_name(by or "treatment")
    label = pl.col(column).cast(pl.String).fill_null("(blank)")
    frame = frame.with_columns(
        (label if column in frame.columns else pl.lit("all")).alias("#group")
    )
    MAX_TREATMENTS.require(frame["#group"].n_unique(), f"Choose another column of {name}.")
    found, contacts = [], Contacts(log, unit)
    for (group,), rows in frame.group_by("#group", maintain_order=True):
        subjects, places = np.unique(rows["#person"].to_numpy(), return_inverse=True)
        units = contacts.among(subjects)
        people, counts = units.numbers[places], np.zeros((len(units), *SHAPE))
        # The other's move may be unknown in a last round, and no rate here reads it.
        np.add.at(
            counts[..., 0], (people, rows["#before"].to_numpy(), rows["choice"].to_numpy()), 1
        )
        try:
            terms = _terms(rows, game, is_given, continuation)
            found.append(Treatment(group, Tally(counts), units.name, *terms))
        except InputError as error:
            raise InputError(f"{name}, treatment {quoted(group)}: {error}") from None
    return found


def _constant(rows: "pl.DataFrame", *names: str) -> Fraction | None:
    """The number in the first of these columns that holds just one."""
    for name in names:
        if name in rows.columns and len(values := rows[name].drop_nulls().unique()) == 1:
            try:
                return exact(values[0].replace(",", "."))
            except InputError:
                continue
    return None


def _terms(
    rows: "pl.DataFrame", game: NormalForm, is_given: bool, continuation: float | None
) -> tuple[Conditions, tuple[str, ...], tuple[str, ...]]:
    assumed, usual = [], game.payoffs[0].ravel().tolist()
    stated = [_constant(rows, name, letter) for letter, name in _PAYOFFS.items()]
    if None in stated and not is_given:
        # One of a study's payoffs among three of ours would be a game that nobody played.
        stated = usual
        assumed.append("payoffs")
    own = np.reshape([b if a is None else a for a, b in zip(stated, usual, strict=True)], (2, 2))
    if own[0, 0] < own[1, 1]:
        raise InputError(
            "its reward is below its punishment, so its C is not the cooperative move. Give the "
            "log's word for the other move as cooperate, and the payoffs to match."
        )
    stage = NormalForm([own, own.T], game.actions)
    rounds: Any = _constant(rows, "rounds")
    chance: Any = _constant(rows, "continuation", "delta")
    if chance is not None and chance != 1:
        rounds = None
    elif (chance := None if rounds else continuation) is None and not rounds:
        assumed.append("length")
        starts, longest = int((rows["round"] == 1).sum()), int(rows["round"].to_numpy().max())
        if starts * longest == rows.height:
            rounds = longest
        else:
            chance = 1 - starts / rows.height
    noise = float((rows["played"] != rows["choice"]).to_numpy().mean())
    terms = Conditions.of(stage, rounds=rounds, continuation=chance, noise=noise)
    MAX_BATTERY_ROUNDS.require(terms.mean_length)
    named = {*_PAYOFFS, *_PAYOFFS.values(), "rounds", "continuation", "delta"}
    filled = (name for name in rows.columns if name in named and rows[name].count())
    return terms, tuple(assumed), tuple(name for name in filled if _constant(rows, name) is None)


def compare(examiner: Examiner, treatment: Treatment) -> Comparison:
    """The partner cooperates as often as the people did, first and after each outcome."""
    humans = {name: treatment.tally.cooperation(before) for name, before in RATES.items()}
    terms = replace(treatment.terms, game=relabelled(treatment.terms.game, examiner.agent))
    if reason := refusal(examiner.agent, terms.seat(0)):
        return Comparison(treatment, humans, dict.fromkeys(RATES, Estimate(None, None)), reason)
    usual: Any = humans["overall"].value
    rates = {name: usual if own.value is None else own.value for name, own in humans.items()}
    del rates["overall"]
    tally = examiner.tally(memory_one(**rates, name=f"people in {treatment.name}"), terms)
    return Comparison(
        treatment, humans, {name: tally.cooperation(before) for name, before in RATES.items()}
    )
