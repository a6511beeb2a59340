import ludens

CASES = {
    "MAX_PROBLEMS": (lambda: ludens.exercises(["mixed"] * 31), "30"),
    "MAX_DRAWS": (lambda: ludens.exercises("trigger", students=2_000, seed=1), "5,000 attempts"),
    "MAX_STUDENTS": (lambda: ludens.exercises("mixed", students=2_001), "2,000"),
}
