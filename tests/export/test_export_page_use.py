"""The page as a person uses it: by keyboard and by touch, back and forth in time."""

import pytest
from playwright.sync_api import expect

from brain_cli.export.page import write_page
from brain_cli.model import Snapshot
from tests.export.snapshots import memory
from tests.export.test_export_page import APOLLO, listed, place_of


@pytest.fixture
def page(open_page):
    return open_page(APOLLO)


@pytest.fixture
def phone(browser, tmp_path):
    tab = browser.new_page(
        viewport={"width": 375, "height": 667},
        has_touch=True,
        is_mobile=True,
        reduced_motion="reduce",
        offline=True,
    )

    def open_page(snapshot):
        write_page(snapshot, tmp_path / "graph.html")
        tab.goto((tmp_path / "graph.html").as_uri())
        return tab

    yield open_page
    tab.close()


@pytest.fixture
def corrected(quick, tab, complaints):
    quick.add("garage keypad 4417, shed padlock 2093", "--at", "2026-03-01")
    quick.ask("shed padlock?")
    quick.wait(seconds=5)
    quick("correct", "oops, 2039")
    quick("export", "graph.html")
    tab.goto((quick.folder / "graph.html").as_uri())
    return tab


def open_note(page, query):
    page.fill("#search", query)
    page.press("#search", "Enter")


def test_what_stands_is_first_and_an_old_answer_is_marked(corrected):
    corrected.fill("#search", "padlock")
    rows = corrected.locator("#list .row").all_inner_texts()
    assert ["2039" in row for row in rows] == [True, True, False]
    assert ["outdated" in row for row in rows] == [False, False, True]


def test_a_replaced_note_brings_what_replaced_it(page):
    page.fill("#search", "react")
    expect(page.locator("#list .row")).to_have_text(
        ["We moved to Svelte", "The frontend is Reactsuperseded"]
    )


def test_an_open_note_shows_what_stood_at_the_sliders_time(corrected):
    open_note(corrected, "keypad")
    text = corrected.locator("#memory > .text")
    expect(text).to_have_text("garage keypad 4417, shed padlock 2039")
    expect(corrected.locator("#memory details")).to_contain_text("2093")
    corrected.fill("#time", "0")
    expect(text).to_have_text("garage keypad 4417, shed padlock 2093")
    expect(corrected.locator("#memory h3")).to_have_count(0)


def test_back_and_forward_restore_each_step_and_a_note_has_a_link(page):
    title, chip = page.locator("#memory h2"), page.locator("#kinds .chip", has_text="correction")
    for id in ("loaf", "deploys"):
        page.click("#fit")
        page.click("canvas", position=place_of(page, id))
    page.get_by_role("button", name="a trial").click()
    chip.click()
    page.go_back()
    expect(chip).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#count")).to_have_text("6 memories · 4 edges")
    for name in ("Staging", "Deploys", "Loaf"):
        expect(title).to_have_text(name)
        page.go_back()
    expect(page.locator("#details")).to_be_hidden()
    for _ in range(4):
        page.go_forward()
    expect(chip).to_have_attribute("aria-pressed", "false")
    page.reload()
    expect(title).to_have_text("Staging")
    expect(page.locator("#memory a")).to_have_attribute("href", "#note=staging")


def test_typing_a_query_is_one_step(page):
    page.locator("#search").press_sequentially("crust")
    page.press("#search", "Enter")
    page.go_back()
    expect(page.locator("#search")).to_have_value("crust")
    page.go_back()
    expect(page.locator("#search")).to_have_value("")


def test_it_says_what_the_filters_hide_and_one_button_clears_them(page):
    page.click("#kinds >> text=note")
    page.select_option("#tag", "apollo")
    page.fill("#search", "crust")
    expect(page.locator("#hidden")).to_contain_text("Hidden: note, all but #apollo, with 1 match.")
    page.click("#clear")
    assert (listed(page), page.input_value("#tag")) == (["Loaf"], "")
    expect(page.locator("#hidden")).to_be_hidden()


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("#bread", ["Loaf"]),
        ("#Apollo nightly", ["Staging"]),
        ('"a crust"', ["Loaf"]),
        ('"crust a"', []),
    ],
)
def test_tags_and_phrases(page, query, names):
    page.fill("#search", query)
    assert listed(page) == names


def test_focus_follows_the_panel_and_escape_gives_it_back(page):
    row = page.locator("#list .row").first
    row.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#memory")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#memory")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#details")).to_be_hidden()
    expect(row).to_be_focused()


def test_a_tap_on_a_community_lists_its_insight_and_members(phone):
    page = phone(APOLLO)
    expect(page.locator("#legend")).to_contain_text("correction")
    place_of(page, "loaf")
    shore = page.evaluate(
        "() => { const {x, y, radius} = memories[1].island;"
        " return graph.graph2ScreenCoords(x, y + 0.97 * radius) }"
    )
    page.tap("canvas", position=shore)
    expect(page.locator("#memory .text")).to_have_text("Four notes on the app.")
    page.locator("#memory .row", has_text="Staging").tap()
    expect(page.locator("#memory h2")).to_have_text("Staging")


def test_on_a_phone_results_are_in_view_and_a_long_note_has_one_scroll(phone):
    page = phone(Snapshot([memory("long", "A line.\n" * 200 + "The end."), memory("b", day=2)], []))
    page.tap("#filters summary")
    page.fill("#search", "line")
    expect(page.locator("#list .row")).to_be_in_viewport(ratio=1)
    page.tap("#list .row")
    scrolling = page.evaluate(
        "[...document.querySelectorAll('*')].filter(e => e.scrollHeight > e.clientHeight + 1"
        " && getComputedStyle(e).overflowY === 'auto').map(e => e.id)"
    )
    assert scrolling == ["memory"]
    page.tap("#play")
