from ludens import evolve, learn

CASES = {
    "MAX_COUNTED_PAYOFFS": (
        lambda: evolve(game="public-goods:players=100,levels=10"),
        "limit of 2,000,000",
    ),
    "MAX_SEATED_MEMBERS": (
        lambda: learn("public-goods:players=10001", ["q-learning"]),
        "limit of 10,000",
    ),
}
