import pytest
from playwright.sync_api import expect

from brain_cli.model import Edge, Snapshot
from tests.export.snapshots import memory

APOLLO = Snapshot(
    [
        memory(
            "react",
            "The frontend is React",
            tags=("apollo",),
            status="superseded",
            superseded_by="svelte",
        ),
        memory("deploys", "On Tuesdays, after [[Staging|a trial]].", day=2, title="Deploys"),
        memory("staging", "Rebuilt nightly.", day=3, title="Staging", tags=("apollo",)),
        memory("loaf", "A crème brûlée of a crust.", day=4, title="Loaf", tags=("bread",)),
        memory("svelte", "We moved to Svelte", "correction", day=5),
        memory("summary", "Four notes on the app.", "insight", day=6, title="Apollo"),
    ],
    [
        Edge("svelte", "replaces", "react", reason="the client found it slow", span="React"),
        Edge("deploys", "links", "staging"),
        Edge("deploys", "similar", "react", 0.5),
        Edge("summary", "derived_from", "deploys"),
    ],
    communities={"react": 0, "deploys": 0, "staging": 0, "loaf": 1},
    community_titles={0: "Apollo", 1: "Bread"},
)


def settle(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def place_of(page, id):
    """Where a memory is on the canvas."""
    settle(page)
    return page.evaluate(
        "id => { const {x, y} = memories.find(memory => memory.id === id);"
        " return graph.graph2ScreenCoords(x, y) }",
        id,
    )


def pixel_of(page, id):
    return page.locator("canvas").evaluate(
        "(canvas, {x, y}) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]",
        place_of(page, id),
    )


def picture(page):
    settle(page)
    return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")


def words_on_canvas(page):
    settle(page)
    page.locator("canvas").evaluate(
        "canvas => { window.written = new Set();"
        " canvas.getContext('2d').fillText = text => written.add(text); change({theme: 'light'}) }"
    )
    settle(page)
    return set(page.evaluate("[...written]"))


def listed(page):
    return page.locator("#list .name").all_inner_texts()


@pytest.fixture
def page(open_page):
    return open_page(APOLLO)


def test_it_opens_on_named_communities_coloured_by_kind(page):
    expect(page.locator("#count")).to_have_text("6 memories · 4 edges")
    assert listed(page) == ["Apollo", "Bread"]
    assert {"Apollo", "Bread", "Loaf"} <= words_on_canvas(page)
    assert pixel_of(page, "loaf") == [0x44, 0x63, 0x9F, 255]
    assert pixel_of(page, "svelte") == [0xE0, 0x44, 0x3E, 255]
    assert pixel_of(page, "summary") == [0xE6, 0x95, 0x00, 255]


def test_hover_previews_and_click_shows_the_text_and_links(page):
    page.hover("canvas", position=place_of(page, "staging"))
    expect(page.locator("#tooltip")).to_have_text("note · 3 Mar 2026StagingRebuilt nightly.")
    page.click("canvas", position=place_of(page, "deploys"))
    expect(page.locator("#memory .text")).to_have_text("On Tuesdays, after a trial.")
    expect(page.locator("#memory h3")).to_have_text(["Links to", "Source of", "Similar"])
    page.get_by_role("button", name="a trial").click()
    expect(page.locator("#memory h2")).to_have_text("Staging")
    page.keyboard.press("Escape")
    expect(page.locator("#details")).to_be_hidden()


def test_a_drag_moves_the_map_and_selects_nothing(page):
    before = place_of(page, "loaf")
    page.hover("canvas", position=before)
    page.mouse.down()
    page.mouse.move(700, 300, steps=2)
    page.mouse.up()
    assert place_of(page, "loaf")["y"] == pytest.approx(300, abs=1)
    expect(page.locator("#details")).to_be_hidden()


def test_an_edge_shows_its_type_and_reason(page):
    page.click("canvas", position=place_of(page, "react"))
    expect(page.locator("#memory .status")).to_have_text("Superseded by We moved to Svelte")
    expect(page.locator("#memory .about")).to_have_text("the client found it slow · “React”")
    assert {"replaces", "the client found it slow"} <= words_on_canvas(page)


def test_search_ignores_case_and_accents_and_needs_every_word(page):
    for query, names in [
        ("CREME crust", ["Loaf"]),
        ("creme nightly", []),
        ("staging", ["Staging", "Deploys"]),
        ("apollo", ["Apollo", "We moved to Svelte", "Staging", "The frontend is React"]),
        ("summ", ["Apollo"]),
    ]:
        page.fill("#search", query)
        assert listed(page) == names
    page.press("#search", "Enter")
    expect(page.locator("#memory .text")).to_have_text("Four notes on the app.")


def test_filters_by_kind_edge_type_and_tag(page):
    count = page.locator("#count")
    page.click("#kinds >> text=correction")
    expect(count).to_have_text("5 memories · 3 edges")
    assert pixel_of(page, "svelte") != [0xE0, 0x44, 0x3E, 255]
    before = picture(page)
    page.click("#edge-types >> text=similar")
    expect(count).to_have_text("5 memories · 2 edges")
    assert picture(page) != before
    page.click("#kinds >> text=correction")
    expect(count).to_have_text("6 memories · 3 edges")
    page.select_option("#tag", "bread")
    expect(count).to_have_text("1 memory · 0 edges")
    assert listed(page) == ["Bread"]


def test_the_slider_goes_back_to_before_a_note_was_superseded(page):
    assert pixel_of(page, "react")[0] > 0x70
    page.fill("#time", "3")
    expect(page.locator("#date")).to_have_text("4 Mar 2026")
    expect(page.locator("#count")).to_have_text("4 memories · 2 edges")
    assert pixel_of(page, "react") == [0x44, 0x63, 0x9F, 255]
    page.click("#play")
    expect(page.locator("#count")).to_have_text("6 memories · 4 edges")
    expect(page.locator("#play")).to_have_text("Play")


def test_the_dark_theme_and_the_licences(page):
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(11, 14, 23)")
    assert pixel_of(page, "loaf") == [0xB4, 0xC8, 0xF7, 255]
    page.click("#show-licences")
    expect(page.locator("#licences")).to_contain_text("Vasco Asturiano", use_inner_text=True)


def test_markup_in_any_field_stays_text(open_page):
    markup = "</script><!--<script>ran=1</script><img src=x onerror='ran=1'>$data\u2028"
    fields = dict.fromkeys(["title", "ref", "speaker", "question"], markup)
    page = open_page(
        Snapshot(
            [memory(markup, markup + "\ud800", tags=(markup, "__proto__"), **fields), memory("b")],
            [Edge(markup, "related", "b", reason=markup, span=markup)],
            communities={markup: 0},
            community_titles={0: markup},
        )
    )
    page.hover("canvas", position=place_of(page, markup))
    expect(page.locator("#tooltip")).to_contain_text("<img src=x")
    page.fill("#search", "<img")
    page.press("#search", "Enter")
    assert page.text_content("#memory .text") == markup + "?"
    assert page.locator("img").count() == 0
    assert page.evaluate("typeof ran") == "undefined"


def test_the_policy_stops_added_scripts_and_loads(page, complaints):
    outcome = page.evaluate(
        """async () => {
          const script = document.createElement("script");
          script.textContent = "window.ran = 1";
          document.body.append(script);
          return [typeof ran, await fetch("data:,words").then(() => "loaded", () => "refused")];
        }"""
    )
    assert outcome == ["undefined", "refused"]
    settle(page)
    assert any("default-src 'none'" in complaint for complaint in complaints)
    complaints.clear()


def test_an_empty_brain_says_what_to_do(open_page):
    page = open_page(Snapshot([], []))
    settle(page)
    expect(page.locator("#empty")).to_contain_text("brain add")
    expect(page.locator("#timeline")).to_be_hidden()


def test_a_large_brain_opens_on_communities_and_a_click_enters_one(open_page):
    count, topics = 5000, 25
    page = open_page(
        Snapshot(
            [memory(f"n{n}", f"Note {n}") for n in range(count)],
            [Edge(f"n{n}", "similar", f"n{n - topics}") for n in range(topics, count)],
            communities={f"n{n}": n % topics for n in range(count)},
            community_titles={topic: f"Topic {topic}" for topic in range(topics)},
        )
    )
    assert words_on_canvas(page) == {f"Topic {topic}" for topic in range(topics)}
    page.click("canvas", position=place_of(page, "n7"))
    assert sum(words.startswith("Note ") for words in words_on_canvas(page)) > 10
    expect(page.locator("#memory h3")).to_have_text("200 members")
