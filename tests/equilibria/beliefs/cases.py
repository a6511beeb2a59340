"""Small trees whose equilibria are known."""

from functools import partial

from ludens import Tree, chance, choice, solve

sequential = partial(solve, concept="sequential")
trembling_hand = partial(solve, concept="trembling-hand")
quasi_perfect = partial(solve, concept="quasi-perfect")


def entry():
    reply = choice("Incumbent", {"Fight": (-1, -1), "Share": (1, 1)}, knows="In")
    return Tree(choice("Entrant", {"Out": (0, 2), "In": reply}, knows="start"))


def signalling(prior, payoffs):
    """`payoffs[type][message][reply]`."""

    def sender(kind):
        replies = {m: choice("Receiver", own, knows=m) for m, own in payoffs[kind].items()}
        return choice("Sender", replies, knows=kind)

    return Tree(chance({kind: (p, sender(kind)) for kind, p in zip(payoffs, prior, strict=True)}))


def beer_quiche(prior=("9/10", "1/10")):
    def meal(taste, duel, leave):
        return {"Duel": (taste, duel), "Leave": (taste + 2, leave)}

    strong = {"Beer": meal(1, 0, 1), "Quiche": meal(0, 0, 1)}
    weak = {"Beer": meal(0, 1, 0), "Quiche": meal(1, 1, 0)}
    return signalling(prior, {"Strong": strong, "Weak": weak})


def horse():
    def third(left, right):
        return choice("3", {"L": left, "R": right}, knows="called")

    second = choice("2", {"c": (1, 1, 1), "d": third((4, 4, 0), (0, 0, 1))}, knows="C")
    return Tree(choice("1", {"C": second, "D": third((3, 3, 2), (0, 0, 0))}, knows="start"))


def two_watchers(first, second):
    """After 1 leaves the path, 2 and 3 both guess how. Each has a payoff per cause for Act."""

    def after(cause):
        def third(paid):
            return choice("3", {"Wait": (0, paid, 0), "Act": (0, paid, second[cause])}, knows="y")

        return choice("2", {"Wait": third(0), "Act": third(first[cause])}, knows="x")

    return Tree(choice("1", {"Out": (1, 0, 0), "A": after(0), "B": after(1)}, knows="start"))


def two_slips(wanted=None):
    """1 and 2 each slip in one of two ways, and 3 learns only that both did."""

    def third(cause):
        guesses = {guess: (0, 0, odds.get(cause, 0)) for guess, odds in (wanted or {}).items()}
        return choice("3", {"Wait": (0, 0, 0), **guesses}, knows="both")

    def second(slip):
        return choice("2", {"out": (0, 1, 0), **{k: third(slip + k) for k in "cd"}}, knows="in")

    return Tree(choice("1", {"out": (1, 0, 0), "a": second("a"), "b": second("b")}, knows="start"))


def plays(solution):
    """Each equilibrium as the actions that it plays, set by set."""
    tree = solution.game
    names = [a for k in range(len(tree.players)) for s in tree.sets_of(k) for a in tree.actions(s)]
    return {
        " ".join(a if p == 1 else f"{p}{a}" for a, p in zip(names, e.policy, strict=True) if p)
        for e in solution.equilibria
    }
