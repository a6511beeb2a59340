"""A class, a rehearsal, a tournament and a game alone, in a real browser."""

import json
import re

from playwright.sync_api import expect

from tests.pages.conftest import PHONE, fits, press


def joined(open_page, code, nickname):
    phone = open_page("/", lecturer=False, viewport=PHONE)
    phone.get_by_label("The code on the screen").fill(code.lower())
    phone.keyboard.press("Enter")
    phone.get_by_label("Your nickname").fill(nickname)
    phone.keyboard.press("Enter")
    expect(phone.locator("#who")).to_contain_text(nickname)
    return phone


def opened(projector):
    projector.get_by_role("button", name="Open the class").click()
    expect(projector.locator("#door")).to_contain_text("--host 0.0.0.0")
    return projector.locator(".secret").inner_text()


def test_a_class_plays_a_round(open_page):
    projector = open_page("/classes/new")
    projector.get_by_label("Instructions for everyone").fill("Think <b>first</b>.")
    code = opened(projector)
    ann, bob = joined(open_page, code, "<i>Ann</i>"), joined(open_page, code, "Bob")
    expect(projector.locator("#students")).to_contain_text("<i>Ann</i>")
    projector.get_by_role("button", name="Start").dblclick()
    expect(ann.locator("#instructions")).to_have_text("Think <b>first</b>.")
    ann.get_by_role("button", name="C", exact=True).dblclick()
    expect(projector.locator("#count")).to_have_text("1 of 2 have moved")
    expect(projector.locator("#revealed")).to_be_hidden()
    bob.reload()
    bob.get_by_role("button", name="D", exact=True).click()
    expect(bob.locator("#who")).to_contain_text("Points: 5")
    expect(projector.locator(".shares thead")).to_contain_text("EquilibriumPredictionLearners")
    assert fits(bob)
    with projector.expect_download() as download:
        projector.get_by_role("link", name="Download the log").click()
    assert len(download.value.path().read_text().splitlines()) == 3
    projector.get_by_role("button", name="Students and instructions").click()
    projector.get_by_role("button", name="Remove Bob").click()
    expect(bob.locator("#turn")).to_contain_text("removed")


def test_an_edited_game_goes_to_a_class_and_its_log_to_fit_and_infer(open_page):
    projector = open_page("/#name=prisoners-dilemma")
    projector.get_by_label("Name of row 1").fill("Share")
    projector.get_by_label("Name of column 1").fill("Share")
    press(projector, "Play it in class")
    expect(projector.get_by_label("Instructions for everyone")).to_have_value(re.compile("Share"))
    projector.get_by_label("Rounds").fill("2")
    code = opened(projector)
    phones = {own: joined(open_page, code, own) for own in ("Ann", "Bob", "Cat")}
    for number, button in enumerate(["Start", "Next round"], 1):
        press(projector, button)
        for name, phone in phones.items():
            expect(phone.locator("#turn")).to_contain_text(f"Round {number}")
            press(phone, "D" if name == "Ann" else "Share")
    expect(projector.locator("#stage")).to_have_text("Finished")
    expect(projector.locator(".shares thead")).to_contain_text("Prediction")
    press(projector, "Fit models to the log")
    expect(projector.locator("[name=choices]")).to_have_value(f"{code}-log.csv")
    press(projector, "Run")
    expect(projector.locator("#view")).to_contain_text("6 choices")
    projector.goto("/verbs/infer")
    press(projector, "Run")
    expect(projector.locator("#view")).to_contain_text("3 subjects")


def test_a_student_enters_a_rule(open_page):
    projector = open_page("/classes/new")
    expect(projector.get_by_label("Instructions for everyone")).to_be_visible()
    projector.locator("[name=activity]").select_option("tournament")
    ann = joined(open_page, opened(projector), "Ann")
    ann.get_by_label("Play D when").fill("exists t: D(you, me, t)")
    ann.keyboard.press("Enter")
    expect(projector.locator("#count")).to_have_text("1 of 1 have entered")
    projector.get_by_role("button", name="Run the tournament").click()
    expect(projector.get_by_role("img", name="by generation")).to_be_visible()
    expect(ann.locator("#turn")).to_contain_text("of 5")


def test_a_rehearsal_has_a_phone_beside_the_projector(open_page):
    page = open_page("/classes/new")
    page.get_by_role("button", name="Rehearse").click()
    page.get_by_role("button", name="Start").click()
    page.frame_locator("iframe").get_by_role("button", name="D", exact=True).click()
    expect(page.locator(".leaders tbody")).to_have_text("You1")


def test_playing_the_explorers_game_alone(open_page):
    page = open_page("/classes", viewport=PHONE)
    game = json.dumps({"source": "stackelberg", "files": {}, "title": "Two firms"})
    page.evaluate("game => localStorage.setItem('ludens-game', game)", game)
    page.goto("/classes/new?alone")
    page.get_by_label("Your seat").select_option(label="Follower")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".known span")).to_have_text("lead = 6")
    page.get_by_label("Your q").fill("2.5")
    page.keyboard.press("Enter")
    expect(page.locator("#turn")).to_contain_text("Round 2 of 10")
    expect(page.locator("#who")).to_contain_text("Points: 8.75")
