import pytest

import ludens


def test_rules_in_a_file_play_like_the_machines_they_describe(tmp_path):
    (path := tmp_path / "rules.toml").write_text(
        '[copy]\nrule = "D(you, me, last)"\nannounce = "honest"\n[mean]\nrule = true\n'
    )
    assert ludens.load_strategy(f"{path}:copy").announcement.text == "D(you, me, last)"
    ours = ludens.tournament([path, "spiteful-bully"], noise=0.05)
    theirs = ludens.tournament(["tit-for-tat", "always-defect", "spiteful-bully"], noise=0.05)
    assert ours.exact.all()
    assert ours.payoffs == pytest.approx(theirs.payoffs)


def test_a_bad_rule_in_a_file_names_its_entry_and_place(tmp_path):
    (path := tmp_path / "rules.toml").write_text('[copy]\nrule = "D(you, me, t)"\n')
    with pytest.raises(ludens.InputError, match=r"rules\.toml: Strategy 'copy'\. At column 12"):
        ludens.load_strategy(path)


def test_police_need_a_society():
    with pytest.raises(ludens.InputError, match=r"'police'.*only in `society`"):
        ludens.tournament(["police", "grim"])
