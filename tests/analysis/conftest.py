import pytest

from ludens.analysis import learners


@pytest.fixture(autouse=True, scope="module")
def brief_learning(request):
    """Hundreds of games are analysed here, and only one module is about what learners do."""
    with pytest.MonkeyPatch.context() as patch:
        if request.path.name != "test_analyze_learners.py":
            patch.setattr(learners, "_ROUNDS", 5)
            patch.setattr(learners, "_ROUNDS_BY_MOVES", 5)
        yield
