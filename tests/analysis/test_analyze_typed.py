from ludens import analyze


def test_without_a_prior_the_concepts_are_side_by_side():
    analysis = analyze("unknown-opponent")
    answer, text = analysis.to_dict(), str(analysis)
    for part in answer["rational"]["bayes-nash"], answer["learners"], answer["population"]:
        assert "prior" in part["unavailable"]
    assert answer["rational"]["ex-post"]["equilibria"] == []
    assert "This needs a prior to draw the states from" in text
    assert all(f"{top} Top" in text for top in ("1/8", "3/4", "9/17"))


def test_with_a_prior_the_bayesian_normal_form_is_played():
    answer = analyze("sheriffs-dilemma").to_dict()
    assert len(answer["rational"]["bayes-nash"]["equilibria"]) == 1
    assert "positive payoffs" in answer["rational"]["competitive-ratio"]["unavailable"]
    assert answer["population"]["populations"] == 2
    assert "unavailable" not in answer["learners"]
