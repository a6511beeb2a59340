from ludens import Rule, properties, search, society, tournament
from ludens.strategies.norms import ACTION_RULES, ASSESSMENTS

TOWN = {"police": 5, "bully": 1}


def chain(letter, atom, count, connective):
    """So many quantifiers over one formula that mentions them all."""
    names = [f"{letter}{k}" for k in range(count)]
    pairs = zip(names, [*names[1:], names[0]], strict=True)
    body = f" {connective} ".join(atom.format(*pair) for pair in pairs)
    return Rule("".join(f"exists {name}: " for name in names) + body, name="deep")


def kinds(count):
    return {f"random:p={k / 1000}": 1 for k in range(count)}


def norms(count, actions=("CD",)):
    return {f"{letters}/{action}": 1 for letters in ASSESSMENTS[:count] for action in actions}


CASES = {
    "MAX_RULE_CHARACTERS": (lambda: Rule("true".ljust(10_001)), "limit of 10,000"),
    "MAX_RULE_NESTING": (lambda: Rule("not " * 41 + "true"), "40 levels"),
    "MAX_ROUNDS_BACK": (lambda: Rule(f"D(r, c, {'b(' * 101}p{')' * 101})"), "100 rounds"),
    "MAX_CASES_PER_MOVE": (
        lambda: tournament([chain("t", "D(you, me, {}) and D(me, you, {})", 14, "xor"), "grim"]),
        "limit of 1,000,000",
    ),
    "MAX_KINDS": (lambda: society(kinds(501)), "limit of 500"),
    "MAX_GENERATIONS": (lambda: society(TOWN, generations=10**6 + 1), "from 0 to 1,000,000"),
    "MAX_SAMPLES": (lambda: society(TOWN, samples=10**6 + 1), "from 1 to 1,000,000"),
    "MAX_FINITE_MEMBERS": (
        lambda: society(dict.fromkeys(kinds(10), 10**15), finite=True),
        "The size of a finite population",
    ),
    "MAX_NETWORK_MEMBERS": (lambda: society({"police": 5_001}, network="ring"), "limit of 5,000"),
    "MAX_SOCIETY_OPERATIONS": (
        lambda: society(TOWN, noise=0.1, rounds=10**9),
        "operations, over the limit of 1e+12",
    ),
    "MAX_SOCIETY_BYTES": (lambda: society({"police": 10**5}, noise=0.1), "the limit of 4 GB"),
    "MAX_EXPLAINED_ROUNDS": (
        lambda: society(TOWN, rounds=10**6, explain="police,bully,100001"),
        "limit of 100,000",
    ),
    "MAX_EXPLAINED_BYTES": (
        lambda: society({"grim": 5_000}, noise=0.1, explain="grim,grim,200"),
        "Explaining keeps every round",
    ),
    "MAX_EXPLAINED_CASES": (
        lambda: society(
            {chain("j", "D({}, you, last)", 20, "and"): 5, **TOWN}, explain="deep,bully,2"
        ),
        "limit of 10,000,000,000",
    ),
    "MAX_CHECKED_PLAYERS": (lambda: properties("grim", players=21), "from 2 to 20"),
    "MAX_CHECKED_ROUNDS": (lambda: properties("grim", rounds=1_001), "from 1 to 1,000"),
    "MAX_CHECKED_RULES": (lambda: properties(list(kinds(201))), "limit of 200"),
    "MAX_GATES": (
        lambda: properties(chain("j", "D({}, {}, last)", 3, "xor"), players=20, rounds=1_000),
        "limit of 2,000,000",
    ),
    "MAX_SEARCHED_KINDS": (lambda: search(kinds(61)), "limit of 60"),
    "MAX_SEARCHED_ROUNDS": (lambda: search(TOWN, rounds=10_001), "from 1 to 10,000"),
    "MAX_SEARCHED_GENERATIONS": (lambda: search(TOWN, generations=10_001), "from 1 to 10,000"),
    "MAX_EXHAUSTIVE_SIZE": (lambda: search(TOWN, size=7), "from 1 to 6"),
    "MAX_EXTENSIONS": (lambda: search(TOWN, extensions=10**7 + 1), "from 0 to 10,000,000"),
    "MAX_WINNERS": (lambda: search(TOWN, top=101), "from 1 to 100"),
    "MAX_PUBLIC_NORMS": (lambda: society(norms(6)), "limit of 5"),
    "MAX_PUBLIC_KINDS": (lambda: society(norms(3, ACTION_RULES)), "limit of 32"),
    "MAX_PRIVATE_MEMBERS": (lambda: society({"L6": 5_001}, labels="private"), "limit of 5,000"),
    "MAX_JUDGEMENTS": (
        lambda: society({"L6": 101}, labels="private", rounds=10**9),
        "limit of 100,000,000,000",
    ),
    "MAX_PRIVATE_TABLES": (
        lambda: society(norms(100), labels="private", samples=1_001),
        "limit of 10,000,000",
    ),
}
