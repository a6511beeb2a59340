"""The explorer's main paths."""

import json
import re

import pytest
from playwright.sync_api import expect

import ludens
from tests.pages.conftest import PHONE, fits, press
from tests.serving import PATIENCE, serving


def says(page, text):
    expect(page.locator("#rational .words:not(.stale)")).to_contain_text(text)


def text_of(page):
    expect(page.locator("#rational .words:not(.stale)")).to_be_visible()
    return page.locator("#text").input_value()


def test_from_the_gallery_to_sliders_a_grid_and_the_address(open_page):
    page = open_page("/")
    page.get_by_label("Search the catalogue").fill("hawks resource")
    page.locator(".tiles a:visible").click()
    says(page, "exactly 3 Nash")
    page.get_by_label("value, slider").fill("5")
    page.get_by_label("cost", exact=True).fill("4")
    says(page, "exactly one Nash")
    page.get_by_label("Row's payoff at Dove, Hawk").fill("k - 1/2")
    says(page, "Nash")
    page.get_by_label("k", exact=True).fill("3")
    assert "(value - cost)/2" in (text := text_of(page))
    assert "cost = 4\nk = 3" in text
    page.wait_for_url("**/*.k=3*")
    assert text_of(open_page(page.url)) == text
    press(page, "Undo")
    press(page, "Undo")
    expect(page.get_by_label("Row's payoff at Dove, Hawk")).to_have_value("0")
    press(page, "Redo")
    expect(page.get_by_label("Row's payoff at Dove, Hawk")).to_have_value("k - 1/2")


def test_a_grid_grows_shrinks_and_takes_a_paste(open_page):
    page = open_page("/", viewport=PHONE)
    press(page, "New table")
    page.get_by_label("Row's payoff at Up, Left").evaluate(
        """(box, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text", text);
            box.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        "1, 2\t(3, 4)\tmax(5, 0), 6\n7, 8\t9, 10\t11, 12\n",
    )
    press(page, "Add a row")
    press(page, "Remove column 2")
    page.get_by_label("Name of row 3").fill("<b>: #")
    game = ludens.load(text_of(page))
    assert game.floats[0].tolist() == [[1, 5], [7, 11], [0, 0]]
    assert game.actions[0][2] == "<b>: #"
    assert fits(page)


def test_a_tree_by_mouse_and_keyboard(open_page):
    page = open_page("/")
    press(page, "New tree")
    page.get_by_role("treeitem", name="After Left:").locator(".halo").click()
    for key in ("+", "ArrowDown", "ArrowDown", "ArrowDown", "+", "ArrowRight"):
        page.keyboard.press(key)
    page.get_by_label("Ann gets").fill("5")
    page.get_by_role("treeitem", name="After Right:").locator(".halo").click()
    page.get_by_label("Information set").select_option(label="Join with: After Left")
    press(page, "Add a move")
    assert text_of(page).count("Move 3") == 2
    page.get_by_role("treeitem", name="After Left, Move 2").locator(".halo").click()
    page.keyboard.press("Delete")
    page.get_by_role("treeitem", name="At the start").locator(".halo").click()
    page.get_by_label("Who moves").select_option(label="Chance")
    assert text_of(page).splitlines()[2:] == [
        "chance:",
        "    Left [1/2]: Bob [Set 1]:",
        "        Move 1: 0, 0",
        "        Move 3: 0, 0",
        "    Right [1/2]: Bob [Set 1]:",
        "        Move 1: 5, 0",
        "        Move 3: 0, 0",
    ]


@pytest.mark.parametrize("view", ["table", "tree", "text"])
def test_every_box_takes_keys_and_tab_leaves_it(open_page, view):
    page = open_page(f"/#name=hawk-dove&view={view}")
    says(page, "Nash")
    if view != "text":
        page.locator("summary:visible", has_text="Title and players").click()
    if view == "tree":
        page.get_by_role("treeitem", name="After Dove, Dove").locator(".halo").click()
    boxes = page.locator("#editor :is(input:not([type=range]), textarea):visible")
    for box in boxes.all():
        text_of(page)
        before = box.input_value()
        box.press("Control+End")
        page.keyboard.type("#1" if box.get_attribute("id") == "text" else "11")
        expect(box).to_have_value(re.compile(f"^{re.escape(before)}[#1]1$"))
        page.keyboard.press("Tab")
        expect(box).not_to_be_focused()


def test_text_with_an_error_survives_a_reload(open_page):
    page = open_page("/")
    press(page, "New text")
    page.locator("#text").fill(broken := text_of(page) + "Bob gets 2 +")
    page.reload()
    expect(page.locator("#fault")).to_contain_text("Line 8")
    expect(page.locator("#lines .faulty")).to_have_text("8")
    expect(page.locator("#text")).to_have_value(broken)
    press(page, "Undo")
    says(page, "Nash")


def test_a_pasted_table_asks_for_its_kind_and_is_handed_over(open_page):
    page = open_page("/")
    press(page, "Paste a spreadsheet")
    page.locator("#pasted").fill("\tL\tR\nU\t3\t0\nD\t1\t2")
    press(page, "Open this table")
    page.get_by_role("button", name="Zero-sum").click()
    says(page, "Nash")
    press(page, "Other studies")
    page.wait_for_url("**/verbs*")
    handed = json.loads(page.evaluate("localStorage['ludens-game']"))
    assert ludens.load(handed["source"]).floats[1].tolist() == [[-3, 0], [-1, -2]]


def test_an_upload_its_steps_and_a_download(open_page, tmp_path):
    ludens.save("entry-deterrence", tmp_path / "entry.efg")
    page = open_page("/")
    page.locator("#upload").set_input_files(tmp_path / "entry.efg")
    says(page, "Accommodate")
    page.get_by_text("The worked solution").click()
    expect(page.locator("#count")).to_contain_text("1 of")
    press(page, "Show all")
    expect(page.locator("#steps .content")).to_contain_text("The answer")
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        press(page, ".efg")
    assert download.value.path().read_text() == (tmp_path / "entry.efg").read_text()


def test_a_click_in_the_flow_starts_a_path(open_page):
    page = open_page("/#name=battle-of-the-sexes")
    (outline := page.locator("#population .flow-outline")).scroll_into_view_if_needed()
    box = outline.bounding_box()
    page.mouse.click(box["x"] + 0.25 * box["width"], box["y"] + 0.2 * box["height"])
    expect(page.locator("#population")).to_contain_text("your start")
    point = [float(page.locator(own).input_value()) for own in ("#across", "#up")]
    assert point == pytest.approx([0.25, 0.8], abs=0.02)
    page.wait_for_url("**/*start=*")
    expect(open_page(page.url).locator("#population")).to_contain_text("your start")


def test_long_work_can_be_stopped_and_an_edit_replaces_it(open_page):
    page = open_page("/#name=hotelling&.players=4")
    expect(page.get_by_label("players", exact=True)).to_have_value("4")
    press(page, "Stop")
    expect(page.locator("#people .badge")).to_have_text("stopped")
    press(page, "Start again")
    page.get_by_label("players", exact=True).fill("2")
    says(page, "Nash")


def test_shift_joins_two_nodes(open_page):
    page = open_page("/#name=ultimatum&.pie=1")
    says(page, "subgame-perfect")
    first, second = page.locator('.node[aria-level="2"] .halo').all()
    first.click()
    second.click(modifiers=["Shift"])
    assert ludens.load(text_of(page)).sets.max() == 1


def test_a_drag_ends_with_the_answer_for_its_last_value(open_page):
    page = open_page("/#name=hawk-dove&open=details")
    says(page, "exactly 3 Nash")
    page.get_by_label("cost, slider").evaluate(
        """async (slider) => {
            for (let tenths = 60; tenths >= 40; tenths--) {
                slider.value = tenths / 10;
                slider.dispatchEvent(new Event("input"));
                await new Promise(requestAnimationFrame);
            }
        }"""
    )
    expect(page.locator("#command")).to_have_text("ludens analyze hawk-dove:cost=4")
    says(page, "1/2 Dove")
    expect(page.locator("#details .content:not(.stale)")).to_contain_text("What people play")
    press(page, "Play it in class")
    expect(page.locator("main")).to_contain_text("Hawk-dove")


def test_the_servers_own_game_opens_first(chromium, tmp_path):
    with serving(tmp_path, "stag-hunt:R=4") as server, chromium.new_context() as context:
        context.set_default_timeout(1000 * PATIENCE)
        (page := context.new_page()).goto(server.lecturers_address)
        expect(page.get_by_label("reward", exact=True)).to_have_value("4")
        page.get_by_role("link", name="All games").click()
        page.reload()
        expect(page.get_by_label("Search the catalogue")).to_be_visible()
        page.go_back()
        expect(page.locator("#title")).to_have_text("Stag hunt")
