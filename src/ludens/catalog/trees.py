"""Games in which the order of moves, or who knows what, is the point."""

from fractions import Fraction
from typing import Any

from ludens.catalog.entries import Parameter, positive, whole
from ludens.catalog.lettered import Amount, LetteredEntry, tree
from ludens.games.formulas import Formula
from ludens.games.labels import amount_label
from ludens.games.numbers import exact_probability
from ludens.games.trees import Tree, chance, choice
from ludens.runtime.errors import InputError
from ludens.runtime.limits.files import MAX_EXPONENT
from ludens.runtime.limits.games import MAX_STEPS
from ludens.runtime.limits.language import MAX_NESTING


def _ultimatum(pie: Fraction, step: Fraction) -> Tree:
    if pie / step > MAX_STEPS or pie % step:
        raise InputError(f"The step must divide the pie into at most {MAX_STEPS:,} equal parts.")
    offers = {
        f"Offer {amount_label(offer)}": choice(
            "Responder",
            {"Accept": (pie - offer, offer), "Reject": (0, 0)},
            knows=f"Offered {amount_label(offer)}",
        )
        for offer in (step * count for count in range(pie // step + 1))
    }
    return Tree(choice("Proposer", offers, knows="Start"), title="Ultimatum")


def _centipede(moves: int, large: Amount, small: Amount, growth: Amount, increment: Amount) -> Any:
    shares = []
    for move in range(moves + 1):
        if any(map(_is_huge, (large, small))):
            raise InputError(
                f"After {move:,} moves the piles have over {MAX_EXPONENT} digits. "
                "For a long game, set growth=1 and an increment."
            )
        shares.append((small, large) if move % 2 else (large, small))
        large, small = large * growth + increment, small * growth + increment
    players, rest = ("First", "Second"), shares.pop()
    node: Any = rest
    for move in reversed(range(moves)):
        branches = {"Take": shares[move], "Pass": node}
        node = choice(players[move % 2], branches, knows=f"Move {move + 1}")
    return tree("Centipede", node, players, large, small)


def _is_huge(pile: Amount) -> bool:
    if isinstance(pile, Formula):
        MAX_NESTING.require(pile.depth, "With a free letter, take fewer moves.")
        return False
    return bool(max(abs(pile.numerator), pile.denominator) > 10**MAX_EXPONENT)


def _trust(endowment: Fraction, multiplier: Amount, share: Amount, levels: int) -> Any:
    options: dict[str, Any] = {"Send 0": (endowment, 0)}
    for level in range(1, levels):
        sent = endowment * level / (levels - 1)
        kept, pot = endowment - sent, sent * multiplier
        replies = {"Keep": (kept, pot), "Repay": (kept + share * pot, (1 - share) * pot)}
        label = amount_label(sent)
        options[f"Send {label}"] = choice("Trustee", replies, knows=f"Sent {label}")
    root = choice("Investor", options, knows="Start")
    return tree("Trust", root, ["Investor", "Trustee"], multiplier, share)


def _entry_deterrence(monopoly: Amount, duopoly: Amount, war: Amount) -> Any:
    replies = {"Fight": (war, war), "Accommodate": (duopoly, duopoly)}
    options = {"Stay out": (0, monopoly), "Enter": choice("Incumbent", replies, knows="Entry")}
    root = choice("Entrant", options, knows="Start")
    return tree("Entry deterrence", root, ["Entrant", "Incumbent"], monopoly, duopoly, war)


def _beer_quiche(strong: Amount, breakfast: Amount, peace: Amount) -> Any:
    def sender(kind: str, favourite: str) -> Any:
        meals = {}
        for meal in ("Beer", "Quiche"):
            taste, weak = breakfast * (meal == favourite), int(kind == "Weak")
            replies = {"Duel": (taste, weak), "Retreat": (taste + peace, 1 - weak)}
            meals[meal] = choice("Receiver", replies, knows=meal)
        return choice("Sender", meals, knows=kind)

    types = {
        "Strong": (strong, sender("Strong", "Beer")),
        "Weak": (1 - strong, sender("Weak", "Quiche")),
    }
    return tree("Beer and quiche", chance(types), ["Sender", "Receiver"], strong, breakfast, peace)


def _job_market(
    able: Fraction, high: Fraction, low: Fraction, cost_high: Amount, cost_low: Amount
) -> Any:
    if low >= high:
        raise InputError("The high productivity must be above the low one.")
    wages = sorted({low, able * high + (1 - able) * low, high})

    def worker(kind: str, worth: Fraction, cost: Amount) -> Any:
        options = {
            schooling: choice(
                "Employer",
                # This loss makes the best wage the one nearest to expected productivity, as
                # competition among employers would.
                {
                    f"Pay {amount_label(wage)}": (wage - paid, -((wage - worth) ** 2))
                    for wage in wages
                },
                knows=schooling,
            )
            for schooling, paid in (("Degree", cost), ("No degree", Fraction(0)))
        }
        return choice("Worker", options, knows=kind)

    types = {
        "High": (able, worker("High", high, cost_high)),
        "Low": (1 - able, worker("Low", low, cost_low)),
    }
    return tree("Job-market signalling", chance(types), ["Worker", "Employer"], cost_high, cost_low)


def _seltens_horse() -> Tree:
    def third(left: tuple[int, ...], right: tuple[int, ...]) -> Any:
        return choice("Player 3", {"Left": left, "Right": right}, knows="Someone went down")

    options = {"Across": (1, 1, 1), "Down": third((4, 4, 0), (0, 0, 1))}
    second = choice("Player 2", options, knows="Player 1 went across")
    first = {"Across": second, "Down": third((3, 2, 2), (0, 0, 0))}
    return Tree(choice("Player 1", first, knows="Start"), title="Selten's horse")


def _golden_balls(jackpot: Amount, kept: Amount) -> Any:
    """The sender first picks Split or Steal in secret, and then announces either.

    With ``kept=0`` the announcement is cheap talk.
    """

    def announcement(ball: str) -> Any:
        options = {}
        for said in ("split", "steal"):
            given = jackpot / 2 * (1 if ball == "Split" else kept * (said == "steal"))
            replies = {"Split": (jackpot - given, given), "Steal": (0, jackpot * (ball == "Split"))}
            options[f"Say {said}"] = choice("Receiver", replies, knows=f"Heard {said}")
        return choice("Sender", options, knows=f"Chose {ball}")

    balls = {ball: announcement(ball) for ball in ("Split", "Steal")}
    root = choice("Sender", balls, knows="Start")
    return tree("Golden Balls", root, ["Sender", "Receiver"], jackpot, kept)


ENTRIES = [
    LetteredEntry(
        "ultimatum",
        "One offers a share of a pie; the other accepts, or both get nothing.",
        _ultimatum,
        [
            Parameter("pie", "4", "the amount to divide", positive),
            Parameter("step", "1", "the distance between offers", positive),
        ],
        fixed=["pie", "step"],
    ),
    LetteredEntry(
        "centipede",
        "In turn, each takes the larger of two piles or passes, and the piles grow; if "
        "nobody takes, the next in turn gets the larger.",
        _centipede,
        [
            Parameter("moves", "4", "the number of chances to take", whole(1, MAX_STEPS)),
            Parameter("large", "4", "the taker's pile at the start"),
            Parameter("small", "1", "the other pile at the start"),
            Parameter("growth", "2", "what a pass multiplies each pile by", positive),
            Parameter("increment", "0", "what a pass then adds to each pile"),
        ],
        fixed=["moves"],
    ),
    LetteredEntry(
        "trust",
        "Money sent to a trustee is multiplied; the trustee keeps it all or repays a share.",
        _trust,
        [
            Parameter("endowment", "10", "what the investor starts with", positive),
            Parameter("multiplier", "3", "what the amount sent is multiplied by", positive),
            Parameter(
                "share",
                "0.5",
                "the share of the multiplied sum that the trustee repays",
                exact_probability,
            ),
            Parameter(
                "levels", "2", "how many amounts may be sent, from none to all", whole(2, MAX_STEPS)
            ),
        ],
        fixed=["endowment", "levels"],
    ),
    LetteredEntry(
        "entry-deterrence",
        "A firm may enter a market whose incumbent threatens a price war.",
        _entry_deterrence,
        [
            Parameter("monopoly", "2", "the incumbent's profit alone"),
            Parameter("duopoly", "1", "each firm's profit if they share the market"),
            Parameter("war", "-1", "each firm's profit in a price war"),
        ],
    ),
    LetteredEntry(
        "beer-quiche",
        "A strong or weak sender picks a breakfast; a rival sees it, and wants to duel the weak.",
        _beer_quiche,
        [
            Parameter(
                "strong", "0.9", "the probability that the sender is strong", exact_probability
            ),
            Parameter("breakfast", "1", "the worth of the sender's favourite breakfast"),
            Parameter("peace", "2", "the worth to the sender of avoiding a duel"),
        ],
    ),
    LetteredEntry(
        "job-market",
        "A degree teaches nothing but costs able workers less; an employer sees it and pays the "
        "low, mean or high productivity, losing the square of any error.",
        _job_market,
        [
            Parameter("able", "0.5", "the probability of the high type", exact_probability),
            Parameter("high", "6", "the high type's productivity"),
            Parameter("low", "2", "the low type's productivity"),
            Parameter("cost-high", "1", "what a degree costs the high type"),
            Parameter("cost-low", "5", "what a degree costs the low type"),
        ],
        fixed=["able", "high", "low"],
    ),
    LetteredEntry(
        "seltens-horse",
        "Three players, the last of whom cannot tell which of the others gave it the move.",
        _seltens_horse,
    ),
    LetteredEntry(
        "golden-balls",
        "Split or steal, after one player announces a choice and perhaps promises to share.",
        _golden_balls,
        [
            Parameter("jackpot", "13600", "the prize", positive),
            Parameter(
                "kept",
                "0",
                "the probability that a sender who announces a steal, and steals, hands over half",
                exact_probability,
                "q",
            ),
        ],
    ),
]
