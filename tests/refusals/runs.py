import ludens


def swept(**entries):
    return lambda: ludens.sweep({"command": "solve", **entries})


def nested(depth):
    return [nested(depth - 1)] if depth else "stag-hunt"


def axis(count):
    return {"from": 1, "to": count}


CASES = {
    "MAX_WORKERS": (lambda: ludens.solve("stag-hunt", workers=1_025), "to 1024"),
    "MAX_SWEEP_RUNS": (
        swept(options={"game": "stag-hunt"}, grid={"iterations": axis(10**12)}),
        "1,000,000 runs",
    ),
    "MAX_SWEEP_ROWS": (
        lambda: ludens.sweep(
            {
                "command": "evolve",
                "seeds": 2_000,
                "measures": "counts",
                "options": {"counts": {"grim": 1, "random": 1}, "generations": 6_000},
            },
            workers=1,
        ),
        "20,000,000 rows",
    ),
    "MAX_PLACEHOLDER_CHARACTERS": (swept(options={"game": f"{{{'1+' * 101}1}}"}), "at most 200"),
    "MAX_SWEEP_NESTING": (swept(options={"game": nested(21)}), "20 deep"),
}
