from playwright.sync_api import expect


def test_one_click_answers_and_the_address_repeats_it(open_page):
    page = open_page("/verbs")
    page.click("a[href='/verbs/tournament']")
    page.wait_for_url("**/tournament")
    page.fill("[name=samples]", "5")
    page.click("button.primary")
    with page.expect_download() as saved:
        page.get_by_role("button", name="JSON").click()
    assert saved.value.suggested_filename == "tournament.json"
    command = page.inner_text("#command")
    assert "--seed" in command
    other = open_page(page.url)
    expect(other.locator("#command")).to_have_text(command)
    other.fill("[name=noise]", "lots")
    other.keyboard.press("Enter")
    expect(other.locator("#field-noise-error")).to_contain_text("lots")


def test_an_upload_survives_a_reload(open_page):
    page = open_page("/verbs/rank")
    links = {"name": "my links.csv", "mimeType": "text/csv", "buffer": b"Ann,Bo\nBo,Cy\nCy,Ann\n"}
    page.set_input_files("input[type=file]", links)
    page.wait_for_url("**/*my-links.csv*")
    page.reload()
    page.click("button.primary")
    expect(page.locator("#view")).to_contain_text("Ann")


def test_the_explorers_game_is_taken_over(open_page):
    page = open_page("/verbs")
    page.evaluate("""localStorage["ludens-game"] = '{"source": "chicken", "title": "Chicken"}'""")
    page.goto("/verbs/solve")
    expect(page.locator("[name=game]")).to_have_value("chicken")


def test_a_long_job_is_stopped_or_replaced(open_page):
    page = open_page("/verbs/solve#game=leduc&method=cfr&iterations=1e8&exploitability=1e-15")
    page.click("button.primary")
    expect(page.locator("#progress")).to_contain_text("Iteration")
    page.click("#stop")
    expect(page.locator("#partial")).to_contain_text("Stopped early")
    page.click("button.primary")
    page.fill("[name=game]", "kuhn")
    page.fill("[name=iterations]", "10")
    page.click("button.primary")
    expect(page.locator("#view")).to_contain_text("Kuhn")
    expect(page.locator("#partial")).to_be_hidden()


def test_two_uploaded_logs_are_joined(open_page):
    page = open_page("/verbs/infer")
    header = "subject,supergame,round,choice,other_choice\n"
    for name, move in ("first day.csv", "C"), ("second.csv", "D"):
        log = header + "".join(f"1,1,{k},{move},C\n2,1,{k},C,{move}\n" for k in (1, 2))
        upload = {"name": name, "mimeType": "text/csv", "buffer": log.encode()}
        page.set_input_files("input[type=file]", upload)
        page.wait_for_url(f"**/*{name.replace(' ', '-')}*")
    page.click("button.primary")
    expect(page.locator("#view")).to_contain_text("4 subjects with 8 decisions")
    expect(page.locator("#command")).to_contain_text("infer first-day.csv second.csv")
