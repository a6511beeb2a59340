"""Seeded games with small whole coefficients, so that ties, kinks and corners are common."""

import random


def payoff(rng, own, others, letter):
    other = rng.choice(others)

    def small():
        return rng.choice([-2, -1, 1, 2, 3])

    def linear():
        return f"({small()}*{own} + {small()}*{rng.choice(others)} + {rng.randint(-3, 3)})"

    extras = [
        f"{small()}*min({linear()}, {linear()})",
        f"{own}*max(0, {linear()})",
        f"{small()}*abs({own} - {other})",
        f"{small()}*({own} {rng.choice(['<', '<=', '>', '>='])} {other})",
        f"{small()}*({linear()} >= 0)",
        f"-{rng.randint(1, 3)}*({own} > 0)",
        f"{own}*(({own} < {other}) + ({own} == {other})/2)",
        f"{rng.randint(2, 9)}*{own}/(1 + {own} + {other})",
    ]
    terms = [f"{own}*({'k' if letter else rng.randint(0, 6)} + {small()}*{other})"]
    terms += [f"{rng.choice([-2, -1, -1, -1, 0, 1])}*{own}^2"]
    return " + ".join(terms + rng.sample(extras, rng.choice([1, 1, 2]) if len(others) < 2 else 1))


def random_game(seed, players=2, in_order=False, letter=False):
    """With a letter, the first player's payoff has the parameter k."""
    rng = random.Random(f"{seed} {players} {in_order} {letter}")
    names = list("xyz"[:players])
    lines = ["k = 1"] if letter else []
    for place, name in enumerate(names):
        knowing = f" knowing {', '.join(names[:place])}" if in_order and place else ""
        lines.append(f"{name.upper()} chooses {name} from 0 to {rng.choice([2, 3, 4])}{knowing}")
    for place, name in enumerate(names):
        others = [other for other in names if other != name]
        lines.append(f"{name.upper()} gets {payoff(rng, name, others, letter and not place)}")
    return "\n".join(lines) + "\n"
