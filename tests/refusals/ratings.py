import ludens

TABLE = [[0.5, 0.7], [0.3, 0.5]]
LADDER = [(f"agent {k}", f"agent {k + 1}", 1) for k in range(50_000)]

CASES = {
    "MAX_RATED_AGENTS": (lambda: ludens.rate(LADDER), "limit of 2,000"),
    "MAX_RATING_SAMPLES": (lambda: ludens.rate(TABLE, per_pair=10, samples=10**9), "to 10,000"),
    "MAX_SIMULATED_MATCHES": (
        lambda: ludens.rate(lambda a, b: 1, agents=["a", "b"], budget=10**12),
        "to 1,000,000,000",
    ),
}
