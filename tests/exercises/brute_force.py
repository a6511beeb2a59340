"""A second reading of the game language, and checks by scanning. Nothing here uses ludens.

A label is a large number, and a move that was not made is NaN. A member's variable is `q#0`.
"""

import ast
import itertools
import operator
import re
import zlib
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce

import numpy as np

TIE = 1e-11
FAR = 200.0  # Stands for infinity in a scan.
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Eq: lambda a, b: abs(a - b) <= TIE,
    ast.NotEq: lambda a, b: abs(a - b) > TIE,
    ast.Lt: lambda a, b: a < b - TIE,
    ast.LtE: lambda a, b: a <= b + TIE,
    ast.Gt: lambda a, b: a > b + TIE,
    ast.GtE: lambda a, b: a >= b - TIE,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
}
UNARY = {"abs": np.abs, "sqrt": np.sqrt, "exp": np.exp, "log": np.log}
FOLDS = {"min": np.fmin, "max": np.fmax, "product": np.multiply}


@cache
def parsed(formula):
    formula = re.sub(r"\b(\d+\.?\d*) ?(?!(?:if|else|and|or)\b)(?=[A-Za-z(])", r"\1*", formula)
    return ast.parse(formula.strip().replace("^", "**"), mode="eval").body


def value(formula, names=None, member=None):
    """The formula's value, over arrays. A name may stand for a further formula."""
    names = names or {}

    def of(node, peer=None):
        match node:
            case ast.Constant(number):
                return np.float64(number)
            case ast.Name(name):
                found = names.get(f"{name}#{member}", names.get(name))
                if found is None and (numbered := re.fullmatch(r"(\w+)_(\d+)", name)):
                    found = names.get(f"{numbered[1]}#{int(numbered[2]) - 1}")
                if found is None:
                    return FAR if name == "infinity" else 1e6 + zlib.crc32(name.encode())
                return of(parsed(found)) if isinstance(found, str) else found
            case ast.Attribute(_, name):
                return names[f"{name}#{peer}"]
            case ast.UnaryOp(ast.Not(), inner):
                return 1.0 * (of(inner, peer) == 0)
            case ast.UnaryOp(ast.USub(), inner):
                return -of(inner, peer)
            case ast.BinOp(left, op, right):
                return OPERATORS[type(op)](of(left, peer), of(right, peer))
            case ast.BoolOp(op, parts):
                return 1.0 * reduce(OPERATORS[type(op)], [of(part, peer) for part in parts])
            case ast.Compare(left, ops, rights):
                sides = [of(side, peer) for side in (left, *rights)]
                pairs = zip(ops, itertools.pairwise(sides), strict=True)
                return 1.0 * reduce(operator.and_, [OPERATORS[type(o)](*p) for o, p in pairs])
            case ast.IfExp(test, yes, no):
                return np.where(of(test, peer), of(yes, peer), of(no, peer))
            case ast.Call(ast.Name(name), [inner]) if name in UNARY:
                return UNARY[name](of(inner, peer))
            case ast.Call(ast.Name(name), arguments):
                parts = [of(each, p) for each in arguments for p in peers(each, peer, arguments)]
                if name in FOLDS:
                    return reduce(FOLDS[name], parts)
                return sum(map(np.nan_to_num, parts)) / (len(parts) if name == "mean" else 1)
        raise ValueError(formula)

    def peers(node, peer, arguments):
        crowd = [each for each in ast.walk(node) if isinstance(each, ast.Attribute)]
        if not crowd or len(arguments) > 1:
            return [peer]
        everyone = itertools.takewhile(lambda k: f"{crowd[0].attr}#{k}" in names, itertools.count())
        return [k for k in everyone if crowd[0].value.id == "all" or k != member]

    with np.errstate(all="ignore"):
        return of(parsed(str(formula)))


@dataclass
class Move:
    player: str | None  # None for chance.
    key: str
    member: int | None
    among: str
    knows: set
    when: str

    def options(self, names, points):
        if self.among.startswith("{"):
            items = self.among[1:-1].split(",")
            return np.array([value(item.split(":")[0], names) for item in items])
        ends = re.fullmatch(r"uniform\((.*),(.*)\)", self.among) or re.fullmatch(
            "(.*) to (.*)", self.among
        )
        low, high = (value(end, names, self.member) for end in ends.groups())
        return np.linspace(np.nanmin(low), np.nanmax(high), points)


class Game:
    def __init__(self, text, **letters):
        self.names, self.moves, self.draws, self.lines = {}, [], [], {}
        members, known = {}, {}
        for line in filter(None, (line.split("#")[0].strip() for line in text.splitlines())):
            line, _, when = line.partition(" when ")
            line, _, knowing = line.partition(" knowing ")
            if found := re.fullmatch(r"(\w+) = (.*)", line):
                self.names[found[1]] = str(letters.get(found[1], found[2]))
            elif found := re.fullmatch(r"(\w+) (?:gets|each get) (.*)", line):
                for player, member in members[found[1]]:
                    self.lines.setdefault(player, []).append((found[2], when or "1", member))
            elif found := re.fullmatch(
                r"(?:(\w+) )??(\w+) (?:each )?(choose|draw)s? (\w+) from (.*)", line
            ):
                size, who, verb, name, among = found.groups()
                count = range(int(value(size, self.names))) if size else ()
                members[who] = [(f"{who} {k + 1}", k) for k in count] or [(who, None)]
                # To know a formula is taken as knowing its parts: a stricter check.
                knowing = re.sub(r"\w+", lambda word: self.names.get(word[0], word[0]), knowing)
                seen = set(re.findall(r"\w+", knowing))
                seen = {m.key for m in self.draws + self.moves if m.key.split("#")[0] in seen}
                for player, member in members[who]:
                    key = name if member is None else f"{name}#{member}"
                    knows = known.get(player, set()) | seen
                    known[player] = knows | {key}
                    kind, owner = (self.draws, None) if verb == "draw" else (self.moves, player)
                    kind.append(Move(owner, key, member, among, knows, when or "1"))
        self.names |= {name: str(number) for name, number in letters.items()}

    def payoff(self, player, names):
        """An undefined payoff is the worst of all."""
        total = sum(
            np.where(value(when, names, member), value(formula, names, member), 0)
            for formula, when, member in self.lines[player]
        )
        return np.where(np.isnan(total), -np.inf, total)

    def play(self, plan, fixed):
        names = self.names | fixed
        for move in self.moves:
            choice = fixed[move.key] if move.key in fixed else plan[move.key]
            choice = value(choice, names, move.member) if isinstance(choice, str) else choice
            names[move.key] = np.where(value(move.when, names, move.member), choice, np.nan)
        return names

    def plan(self, answer, equilibrium):
        strategies = dict(zip(answer["players"], equilibrium["strategies"], strict=True))
        return {m.key: strategies[m.player].get(m.key.split("#")[0]) for m in self.moves}


def quantiles(mix, name, names, levels):
    """Turn uniform levels into draws from a reported distribution."""
    points = [(value(at, names), value(mass, names)) for at, mass in mix["atoms"]]
    if "cdf" in mix:
        span = np.linspace(value(mix["low"], names), value(mix["high"] or FAR, names), 40001)
        below = value(mix["cdf"], names | {name: span})
        points += zip((span[1:] + span[:-1]) / 2, np.diff(below), strict=True)
    places, masses = np.array(points).T
    assert masses.min() > -1e-9
    assert abs(masses.sum() - 1) < 1e-4
    return places[np.searchsorted(np.cumsum(masses)[:-1], levels)]


def worlds(game, plan, fixed, concept):
    """Weighted samples of all that is random: finite draws exactly, the others on a lattice."""
    draws = [draw for draw in game.draws if draw.key not in fixed]
    smooth = [draw for draw in draws if draw.among.startswith("uniform")]
    mixed = [key for key, choice in plan.items() if isinstance(choice, dict) and key not in fixed]
    listed = [draw for draw in draws if draw not in smooth]
    size = 3000 if smooth or mixed else 1
    options = [draw.options(game.names, 21) for draw in listed]
    *indices, tick = np.indices([*map(len, options), size]).reshape(len(listed) + 1, -1)
    names, weights = dict(fixed), np.full(len(tick), 1 / size)
    for draw, among, index in zip(listed, options, indices, strict=True):
        names[draw.key] = among[index]
        if concept not in CAUTIOUS:
            items = draw.among[1:-1].split(",")
            weights *= np.array([value(item.split(":")[1], game.names) for item in items])[index]
    steps = [1 / size, *np.sqrt([2, 3, 5, 7, 11, 13])]
    levels = ((tick + 0.5) * step % 1 for step in steps)
    for draw in smooth:
        low, high = draw.options(game.names, 2)
        names[draw.key] = low + (high - low) * next(levels)
    for key in mixed:
        names[key] = quantiles(plan[key], key.split("#")[0], game.names, next(levels))
    return names, weights, size > 1


CAUTIOUS = {
    "safety-level": lambda payoffs: payoffs.min(1),
    "minimax-regret": lambda payoffs: (payoffs - payoffs.max(0)).min(1),
    "competitive-ratio": lambda payoffs: (payoffs / payoffs.max(0)).min(1),
}


def deviations(game, move, names, points):
    """A scan of the move's set, closer near its foot and beside the choices that were made."""
    scan = move.options(names, points)
    if move.among.startswith("{"):
        return scan
    made = np.array([np.ravel(names[other.key])[0] for other in game.moves[:5]])
    near = made[:, None] + np.array([0, 1e-7, -1e-7, 1e-4, -1e-4, 1e-2, -1e-2])
    more = np.concatenate([near.ravel(), scan[0] + (scan - scan[0]) / 16])
    return np.concatenate([scan, more[(more >= scan[0]) & (more <= scan[-1])]])


def gain(game, plan, moves, history, concept):
    """The most that any type gains by changing these moves, beyond the error of quadrature."""
    player, most = moves[0].player, 0.0
    seen = [draw for draw in game.draws if draw.key in moves[0].knows]
    for own in itertools.product(*(draw.options(game.names, 7) for draw in seen)):
        fixed = history | {draw.key: each for draw, each in zip(seen, own, strict=True)}
        world, weights, rough = worlds(game, plan, fixed, concept)
        names = game.play(plan, world)
        points = 41 if rough or len(moves) > 1 else 1201
        scans = np.meshgrid(*(deviations(game, move, names, points) for move in moves))
        tried = {move.key: scan.reshape(-1, 1) for move, scan in zip(moves, scans, strict=True)}
        table = np.vstack(
            [
                np.broadcast_to(game.payoff(player, each), (rows, len(weights)))
                for each, rows in ((names, 1), (game.play(plan, world | tried), scans[0].size))
            ]
        )
        scores = CAUTIOUS[concept](table) if concept in CAUTIOUS else table @ weights
        error = 3e-3 * (np.ptp(table[0]) + 1) if rough else 1e-4 * (concept in CAUTIOUS)
        most = max(most, scores.max() - scores[0] - error if scores[0] > -np.inf else np.inf)
    return most


def regret(game, plan, concept="nash", subgames=0):
    """The greatest gain from changing one move or two, also after some random histories."""
    rng = np.random.default_rng(0)
    starts = [(0, {})]
    for cut in range(1, len(game.moves)):
        before = game.moves[:cut]
        if all({move.key for move in before} <= later.knows for later in game.moves[cut:]):
            for _ in range(subgames):
                history = {}
                for move in before:
                    history[move.key] = rng.choice(move.options(game.names | history, 49))
                starts.append((cut, history))
    most = 0.0
    for cut, history in starts:
        rest = [move for move in game.moves[cut:] if (move.member or 0) < 4]
        pairs = [pair for pair in itertools.pairwise(rest) if pair[0].player == pair[1].player]
        for moves in [(move,) for move in rest] + pairs:
            most = max(most, gain(game, plan, moves, history, concept))
    return most


def best_reply(game, move, names):
    """For each row of the others' choices, a scan that closes in on the best choice."""
    scan = move.options(game.names, 241)[None, :]
    low, high = scan.min(), scan.max()
    for _ in range(6):
        payoffs = game.payoff(move.player, game.names | names | {move.key: scan})
        scan = np.broadcast_to(scan, payoffs.shape)
        best = np.take_along_axis(scan, payoffs.argmax(1)[:, None], 1)
        step = np.ptp(scan, axis=1)[:, None] / (scan.shape[1] - 1)
        scan = np.clip(best + step * np.linspace(-1, 1, 25), low, high)
    return best


def scanned_equilibria(game, most=12):
    """Pure equilibria of a game of two or three simultaneous numbers, on a grid and off it."""
    keys = [move.key for move in game.moves]
    axes = [move.options(game.names, 241 if len(keys) < 3 else 49) for move in game.moves]
    grid = np.meshgrid(*axes, indexing="ij")
    stable = np.ones(grid[0].shape, bool)
    for axis, move in enumerate(game.moves):
        payoffs = game.payoff(move.player, game.names | dict(zip(keys, grid, strict=True)))
        stable &= np.isclose(payoffs, payoffs.max(axis, keepdims=True), rtol=1e-11, atol=0)
    found = np.array([each[stable] for each in grid]).T
    found = found[np.random.default_rng(0).permutation(len(found))[:most]]
    if len(keys) == 2:

        def round_trip(first):
            second = best_reply(game, game.moves[1], {keys[0]: first})
            return second, best_reply(game, game.moves[0], {keys[1]: second}) > first

        above = round_trip(axes[0][:, None])[1][:, 0]
        crossings = np.flatnonzero(above[1:] != above[:-1])[:most]
        low, high = axes[0][crossings, None], axes[0][crossings + 1, None]
        for _ in range(24 if len(crossings) else 0):
            middle = (low + high) / 2
            second, side = round_trip(middle)
            same = side == above[crossings, None]
            low, high = np.where(same, middle, low), np.where(same, high, middle)
        found = np.vstack([found, np.hstack([middle, second])]) if len(crossings) else found
    elif len(found):
        names = {key: found[:, [k]] for k, key in enumerate(keys)}
        for move in game.moves * 15:
            names[move.key] = best_reply(game, move, names)
        found = np.vstack([found, np.hstack(list(names.values()))])
    # Rounding drops the points that only creep up to a jump.
    rounded = {tuple(float(Fraction(x).limit_denominator(2000)) for x in row) for row in found}
    plans = [dict(zip(keys, row, strict=True)) for row in sorted(rounded) if FAR not in row]
    return [plan for plan in plans if regret(game, plan) < 1e-10]


def members_of(game, equilibrium, count=6):
    """Some pure plans from across a continuum."""
    family = equilibrium["continuum"]
    words = set(re.findall(r"[A-Za-z]\w*", family["when"] + str(family["choices"].values())))
    rng = np.random.default_rng(0)
    free = {
        word: rng.choice(move.options(game.names, 241), 20000)
        for word in sorted(words)
        for move in game.moves
        if move.key.split("#")[0] in (word, word.rpartition("_")[0]) and move.among[0] != "{"
    }
    for row in np.flatnonzero(value(family["when"], game.names | free))[:count]:
        yield spread(game, family["choices"], {word: each[row] for word, each in free.items()})


def spread(game, choices, names):
    """The number that these choices give to each move that is made."""
    plan = {}
    for move in game.moves:
        choice = choices.get(move.key.split("#")[0])
        choice = choice[move.member] if isinstance(choice, list) else choice
        if choice is not None:
            plan[move.key] = value(choice, game.names | names)
    return plan


def is_listed(game, plan, equilibria):
    """Whether the plan, with a group's members in some order, is one of these or lies in one."""
    grouped = any(move.member is not None for move in game.moves)
    for order in itertools.permutations(plan.values()) if grouped else [plan.values()]:
        point = dict(zip(plan, order, strict=True))
        names = {key.split("#")[0]: x for key, x in point.items()}
        names |= point
        for each in equilibria:
            family = each.get("continuum") or {"when": "1", "choices": each["choices"]}
            if each["pure"] and value(family["when"], game.names | names):
                listed = spread(game, family["choices"], names)
                if all(abs(listed.get(key, np.inf) - x) < 2e-3 for key, x in point.items()):
                    return True
    return False


def signalling_regret(game, choices):
    """The most that the receiver gains, or a type of sender if beliefs do their worst."""
    sender, receiver = game.moves
    world, weights, _ = worlds(game, {}, {}, "nash")
    names = game.play(choices, world)
    signals = np.broadcast_to(names[sender.key], weights.shape)
    replies = np.broadcast_to(names[receiver.key], weights.shape)
    scan = receiver.options(names, 121)[:, None]
    theirs, most = game.payoff(receiver.player, names), 0.0
    for signal in np.union1d(signals, sender.options(names, 25)):
        sent = abs(signals - signal) < TIE
        table = game.payoff(receiver.player, names | {sender.key: signal, receiver.key: scan})
        if sent.any():
            most = max(most, ((table - theirs) @ (weights * sent)).max())
        answers = replies[sent][:1] if sent.any() else np.union1d(scan[table.argmax(0)], replies)
        tried = names | {sender.key: signal, receiver.key: answers[:, None]}
        gains = game.payoff(sender.player, tried) - game.payoff(sender.player, names)
        most = max(most, gains.max(1).min())
    return most


def faults(game, answer):
    """What scanning finds wrong with the answer, as sentences."""
    concept, equilibria = answer["concept"], answer["equilibria"]
    keys = {move.key for move in game.moves}
    in_order = any(move.knows & keys for move in game.moves)
    for each in equilibria:
        plan = game.plan(answer, each)
        on_path = {key: each["choices"].get(key.split("#")[0]) for key in keys}
        if concept == "perfect-bayesian":
            plan = on_path
            lost = signalling_regret(game, plan)
        elif None in plan.values():  # A reply with no formula: only the last move is checked.
            plan = on_path
            lost = gain(game, plan, game.moves[-1:], {}, concept)
        else:
            lost = regret(game, plan, concept, subgames=3)
        if lost > 1e-6:
            yield f"somebody gains {lost} at {plan}"
        world, weights, rough = worlds(game, plan, {}, concept)
        names = game.play(plan, world)
        for player, claimed in list(zip(answer["players"], each["payoffs"], strict=True))[:4]:
            payoffs = np.broadcast_to(game.payoff(player, names), weights.shape)
            due = payoffs.min() if concept in CAUTIOUS else payoffs @ weights
            if abs(due - value(claimed, game.names)) > 1e-6 + rough * 5e-3 * (1 + np.ptp(payoffs)):
                yield f"{player} gets {due}, not {claimed}, at {plan}"
        if each.get("continuum") and not in_order and not game.draws:
            for plan in members_of(game, each):
                if (lost := regret(game, plan)) > 1e-6:
                    yield f"somebody gains {lost} at {plan}, in a continuum"
    numbers = all(move.among[0] != "{" for move in game.moves) and len(keys) in (2, 3)
    if answer["all_pure_listed"] and numbers and not (in_order or game.draws):
        for plan in scanned_equilibria(game):
            alike = np.ptp(list(plan.values())) < 1e-6
            if (alike or not answer["symmetric"]) and not is_listed(game, plan, equilibria):
                yield f"{plan} is missing"


def without_grid(answer):
    """A grid is accepted only where the game itself is said to have no pure equilibrium."""
    if answer.get("method") != "grid":
        return answer
    assert "no Nash equilibrium in pure strategies" in answer["summary"]
    return answer | {"equilibria": [], "all_pure_listed": True}
