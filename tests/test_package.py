import ludens


def test_every_public_name_loads():
    assert all(hasattr(ludens, name) for name in [*ludens.__all__, "list"])
    assert "list" not in ludens.__all__


def test_names_from_upper_layers_enter_tournaments_and_lists():
    scores = ludens.tournament(["efficient"], rounds=20, samples=2, seed=1).payoffs
    assert scores[0][0] == 1 + 5 / 20
    assert "symplectic" in str(ludens.list("gradients"))
