"""`auction`: building an auction from options, and choosing the question that they ask."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from ludens.formats.bidders import read_bidders, read_sample
from ludens.games.auctions.priors import prior_of
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.auctions.rules import SINGLE_ITEM, Rules, amounts, bid_grid, format_named
from ludens.kinds.auction import KIND
from ludens.library.saving import GAME, save
from ludens.results import Solution
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.files import names_a_file
from ludens.runtime.limits.markets import MAX_BIDDERS
from ludens.runtime.limits.repeated import MAX_ROUNDS
from ludens.runtime.names import choose, plain_name
from ludens.runtime.options import real_number, refuse_options, whole_number
from ludens.runtime.streams import settled_seed
from ludens.solving.solve import solved
from ludens.verbs import args, verb

_COMPARE = "compare"
_PRIVATE = "private values, such as uniform:0,1, or sample:4 for a known value"
# A name, alone or before `:` or `(`. The first letter rules out numbers, and the second a drive.
_DISTRIBUTION = re.compile(r"(?!(?i:nan|inf|infinity)$)[A-Za-z][\w -]+(?:[:(].*)?", re.DOTALL)


@verb(
    "shortcuts",
    writes={"save_game": GAME},
    measures=("revenue", "efficiency", "equilibria.*.revenue", "equilibria.*.payoffs"),
)
def auction(
    format: str,
    *,
    values: args.Texts,
    bids: args.List = None,
    bidders: int | None = None,
    reserve: Any = 0,
    ties: str = "lowest-index",
    clicks: args.List = None,
    qualities: args.List = None,
    check: args.List = None,
    concept: str = "nash",
    learner: args.ListedNames = None,
    rounds: int | None = None,
    tolerance: float | None = None,
    save_game: args.File | None = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Solution[Any]:
    """Solve a sealed-bid auction, test given bids, or let bidders learn.

    Args:
        format: One of `first-price`, `second-price`, `all-pay`, `gsp` (generalised second price)
            and `vcg`; or `compare`, for the first three side by side with private values.
        values: Public values such as `4,3,1`, or a table of bidders (.csv, .xlsx). Or distributions
            of private values, one for all bidders or one each, such as `uniform:0,1`,
            `lognorm:0.5`, `sample:1..10` or `sample:FILE`. In Python, also numbers, a SciPy
            distribution, a sample, or a mapping of values to probabilities.
        bids: The permitted bids, such as `0..5`, `0..1:0.05` or `1,2,5`; by default any real bid
            from 0.
        bidders: How many bidders share one value or distribution; by default 2.
        reserve: The least bid that can win, or with private values `optimal`. With qualities it
            applies to bid times quality.
        ties: Who wins a tie: `lowest-index` or `random`.
        clicks: For `gsp` and `vcg`, the clicks of each slot from the top, such as `200,100`.
        qualities: For `gsp` and `vcg`, each bidder's quality score, which multiplies its clicks.
        check: Say whether these bids are an equilibrium.
        concept: Either `nash`, or `minimax-regret` if bidders know only their own values.
        learner: Let bidders learn by `regret-matching` or a variant of `cfr`. `compare` takes
            several.
        rounds: How long the learners play; by default 500,000 for `regret-matching`, otherwise
            2,000.
        tolerance: The most that a bidder with private values may gain by deviating. By default it
            is 1e-6 of the range of payoffs, or 1e-4 on a grid of bids.
        save_game: Write the auction as .json or .toml, for `ludens solve`, `learn` and the rest.

    Returns:
        A `Solution`. With public values its `equilibria` have `bids`, `payoffs` and `revenue`. With
        private values it has `bid(values)`, `revenue`, `efficiency` and `regret`.

    Example:
        $ ludens auction first-price --values 4,3,1 --bids 0..5

        >>> len(auction("first-price", values=[4, 3, 1], bids=range(6)).equilibria)
        21
        >>> learnt = auction("first-price", values="uniform:0,1", learner="cfr+", ties="random")
        >>> round(learnt.revenue, 2), round(learnt.efficiency, 2)
        (0.33, 1.0)

    References:
        Vickrey (1961); Myerson (1981).
    """
    form = format_named(format, _COMPARE)
    concept = choose("concept", concept, KIND.solvers)
    optimal = isinstance(reserve, str) and plain_name(reserve) == "optimal"
    rules = Rules.read(
        SINGLE_ITEM[0] if form == _COMPARE else form, 0 if optimal else reserve, ties
    )
    grid = None if bids is None else bid_grid(bids)
    terms: dict[str, Any] = {
        "bids": grid,
        "bidders": bidders,
        "reserve": rules.reserve,
        "ties": ties,
    }
    if tolerance is not None:
        tolerance = real_number("The tolerance", tolerance, 0)
    if form == _COMPARE:
        refuse_options("needs one format", save_game=save_game)
    if isinstance(values, Iterable) and not isinstance(values, str | Mapping | range):
        values = list(values)
        if len(values) == 1 and isinstance(values[0], str | os.PathLike):
            values = values[0]
    listed = values if isinstance(values, list | range) else [values]
    settings: dict[str, Any] = {
        "format": form,
        "ties": rules.ties,
        "bids": grid,
        "concept": concept,
    }
    settings["reserve"] = "optimal" if optimal else rules.reserve
    with limited(time_limit):
        try:
            if not isinstance(listed, range) and any(map(_is_distribution, listed)):
                if concept != "nash":
                    raise InputError(
                        "Minimax regret uses no distribution. Give the bidders' own values, "
                        "such as 10,6: each is taken to know nothing of the others'."
                    )
                refuse_options(
                    "needs public values", check=check, clicks=clicks, qualities=qualities
                )
                first = PrivateValueAuction(rules.format, [*map(_with_sample, listed)], **terms)
                games = _formats(first, form == _COMPARE, optimal)
                if save_game is not None:
                    save(games[0], save_game)
                result = _private(games, learner, rounds, tolerance, seed)
            else:
                refuse_options(
                    f"needs {_PRIVATE}", learner=learner or None, rounds=rounds, tolerance=tolerance
                )
                if optimal or form == _COMPARE:
                    raise InputError(
                        f"{'That reserve' if optimal else 'Comparing'} needs {_PRIVATE}."
                    )
                game = PublicValueAuction(
                    form, **_bidders(values, qualities), clicks=clicks, **terms
                )
                settings |= {"clicks": game.rules.clicks, "qualities": game.qualities}
                if save_game is not None:
                    save(game, save_game)
                result = _public(game, concept, check)
        except Stopped as stop:
            # The distributions may not have been read yet, so the rules stand for the game.
            result = Solution(game=rules, concept=concept, stopped=str(stop))
    return replace(result, settings=settings)


def _is_distribution(item: Any) -> bool:
    if isinstance(item, str):
        return bool(_DISTRIBUTION.fullmatch(item.strip())) and not names_a_file(item)
    return hasattr(item, "cdf") or hasattr(item, "__len__")


def _with_sample(given: Any) -> Any:
    """The distribution itself, unless it names a file that holds a sample."""
    name, _, rest = given.partition(":") if isinstance(given, str) else ("", "", "")
    path = Path(os.path.expanduser(rest.strip()))
    if plain_name(name) == "sample" and (path.suffix[1:].isalpha() or names_a_file(path)):
        return replace(prior_of(read_sample(path)), label=given.strip())
    return given


def _bidders(values: Any, qualities: Any) -> dict[str, Any]:
    """The values, qualities and names, which may be in a table of bidders."""
    names = None
    typed_file = isinstance(values, str) and (
        names_a_file(values) or re.search(r"\.[A-Za-z]+$", values)
    )
    if typed_file or isinstance(values, os.PathLike):
        rows = read_bidders(Path(os.path.expanduser(values)))
        values = [row.value for row in rows]
        if len(rows) > 1:
            names = [row.name or f"Bidder {number}" for number, row in enumerate(rows, 1)]
        if any(row.quality != 1 for row in rows):
            refuse_options("needs a table without a quality column", qualities=qualities)
            qualities = [row.quality for row in rows]
    return {"values": values, "qualities": qualities, "players": names}


def _public(game: PublicValueAuction, concept: str, check: Any) -> Solution[Any]:
    if check is None:
        return solved(game, concept, {"method": "pure" if concept == "nash" else None})
    if concept != "nash":
        refuse_options("needs the concept nash", check=check)
    from ludens.equilibria.auctions.public_values import judged

    return judged(game, amounts("The bids to check", check, MAX_BIDDERS))


def _formats(game: PrivateValueAuction, every: bool, optimal: bool) -> list[PrivateValueAuction]:
    """The auction, or the same bidders in every format, with the best reserves if asked."""
    from ludens.equilibria.auctions.myerson import with_best_reserve

    games = [game.varied(format=form) for form in SINGLE_ITEM] if every else [game]
    return [*map(with_best_reserve, games)] if optimal else games


def _private(
    games: Sequence[PrivateValueAuction],
    learner: str | Sequence[str] | None,
    rounds: int | None,
    tolerance: float | None,
    seed: int | None,
) -> Solution[Any]:
    from ludens.equilibria.auctions.bayes_nash import Comparison, learned
    from ludens.equilibria.auctions.regret_learning import LEARNERS, REGRET_MATCHING

    comparing = len(games) > 1
    named = learner.split(",") if isinstance(learner, str) else learner or []
    learners = list(dict.fromkeys(choose("learner", name, LEARNERS) for name in named))
    if len(learners) > 1 and not comparing:
        raise InputError("Give one learner, or the format compare to see several.")
    if not learners:
        refuse_options("needs a learner", rounds=rounds)
    elif rounds is not None:
        rounds = whole_number("The rounds", rounds, 1, MAX_ROUNDS)
    seed = settled_seed(seed) if REGRET_MATCHING in learners else None
    outcomes = []
    for game in games:
        if comparing or not learners:
            outcomes.append(solved(game, "nash", {"tolerance": tolerance}))
        outcomes += [learned(game, name, rounds, seed or 0, tolerance) for name in learners]
    if not comparing:
        return replace(outcomes[0], seed=seed)
    stopped = next((outcome.stopped for outcome in outcomes if outcome.stopped), None)
    return Solution(
        game=games[0], concept="nash", seed=seed, stopped=stopped, details=Comparison(outcomes)
    )
