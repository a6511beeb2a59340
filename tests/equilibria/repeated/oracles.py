"""Plain, slow ways to the same answers."""

from itertools import product

import numpy as np

ANGLES = np.linspace(0, 2 * np.pi, 180, endpoint=False)


def reach(corners):
    """How far a polygon reaches in each of many directions."""
    return (np.array(corners, float) @ [np.cos(ANGLES), np.sin(ANGLES)]).max(axis=0)


def cells(game):
    """What each cell pays, and what each player's best reply there would."""
    for cell in product(*map(range, game.shape)):
        best = [max(own[*cell[:p], :, *cell[p + 1 :]]) for p, own in enumerate(game.payoffs)]
        yield tuple(game.payoffs[:, *cell]), best


def totals_by_brute_force(game, rounds, discount):
    """Try every way to follow every cell by an equilibrium of the remaining rounds."""
    positions = list(product(*map(range, game.shape)))
    later = {(0,) * len(game.players)}
    for _ in range(rounds):
        found = set()
        for futures in product(later, repeat=len(positions)):
            table = game.payoffs + discount * np.array(futures, object).T.reshape(
                game.payoffs.shape
            )
            stable = [own == own.max(axis=p, keepdims=True) for p, own in enumerate(table)]
            found |= {tuple(table[:, *cell]) for cell in np.argwhere(np.all(stable, axis=0))}
        later = found
    return sorted(later)


def abreu_pearce_stacchetti(game, discount):
    """Iterate the whole operator, with every corner of every set of futures, in floats."""
    table = [(np.array(now, float), np.array(best, float)) for now, best in cells(game)]
    corners = _hull([now for now, _ in table])
    for _ in range(int(20 / (1 - discount))):
        threat, points = np.min(corners, axis=0), []
        for now, best in table:
            futures = corners
            for player, least in enumerate(threat + (best - now) * (1 - discount) / discount):
                futures = _clipped(futures, player, least - 1e-11)
            points += [(1 - discount) * now + discount * future for future in futures]
        if not (corners := _hull(points)):
            break
    return corners


def _clipped(corners, axis, least):
    kept = []
    for here, there in zip(corners, corners[1:] + corners[:1], strict=True):
        if here[axis] >= least:
            kept.append(here)
        if (here[axis] >= least) != (there[axis] >= least):
            kept.append(here + (there - here) * (least - here[axis]) / (there[axis] - here[axis]))
    return kept


def _hull(points):
    ordered, corners = sorted(set(map(tuple, points))), []
    for sweep in ordered, ordered[::-1]:
        chain = []
        for x, y in sweep:
            while len(chain) > 1:
                (x0, y0), (x1, y1) = chain[-2:]
                if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                    break
                chain.pop()
            chain.append((x, y))
        corners += chain[:-1]
    return list(map(np.array, corners or ordered))
