import pytest

from brain_cli.model import Notice, Record, Skipped
from brain_cli.readers import MAX_NOTE_CHARS, STANDARD_INPUT, find_links
from tests.readers.support import items, local, only

SOUP = (
    "---\ntitle: Soup\ntags: [food, winter]\naliases:\n  - Broth\ndate: 2024-03-10\n---\n\nLeek\n"
)


def note(text, name="vault/Leek soup.md"):
    return only(text, "markdown", name)


@pytest.mark.parametrize(
    "data",
    [SOUP, "\ufeff" + SOUP, SOUP.replace("\n", "\r\n"), SOUP.encode("utf-16")],
    ids=["plain", "bom", "crlf", "utf-16"],
)
def test_front_matter_becomes_fields(data):
    assert note(data) == Record(
        "Leek\n", title="Soup", tags=("food", "winter"), aliases=("Broth",), at=local(2024, 3, 10)
    )


def test_titles_and_tags_stay_strings():
    record = note("---\ntitle: 2025-01-02\ntags: no\naliases: [007, 1.10]\n---\nBody")
    assert (record.title, record.tags, record.aliases) == ("2025-01-02", ("no",), ("007", "1.10"))


@pytest.mark.parametrize("tags", ["a, b", "a b", "'#a #b'", "\n- '#a'\n- b\n-", "['[[a]]', b]"])
def test_spellings_of_tags(tags):
    assert note(f"---\nTags: {tags}\n---\nBody").tags == ("a", "b")


def test_other_properties_are_kept_as_written():
    front = 'cook:   "[[Chef]]"  # ask\ntitle: T\nblank:\nnone: []\nsteps:\n  - chop\n  - boil'
    assert note(f"---\n{front}\n---\nBody").text == (
        'cook:   "[[Chef]]"  # ask\nsteps:\n  - chop\n  - boil\n\nBody'
    )


def test_a_note_that_is_only_front_matter_imports():
    assert note("---\nrating: 7\ntags: a\n---\n").text == "rating: 7"
    assert note("---\ntags: a\n---\n").text == "---\ntags: a\n---\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\ntitle: Soup: winter\n---\nBody", "line 2"),
        ("---\ntitle: Soup\nBody", "no closing"),
        ("---\na: " + "[" * 600 + "\n---\nBody", "nested"),
    ],
    ids=["colon", "unclosed", "deep"],
)
def test_bad_front_matter_stays_in_the_text(text, cause):
    notice, record = items(text, "markdown")
    assert isinstance(notice, Notice)
    assert cause in notice.problem
    assert record.text == text


def test_a_horizontal_rule_is_not_front_matter():
    assert note("---\nA thought\n---\nMore").text == "---\nA thought\n---\nMore"


def test_a_yaml_bomb_is_not_expanded():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 30)]
    text = "\n".join(["---", "l0: &l0 [x]", *levels, "tags: *l29", "---", "Body"])
    record = note(text)
    assert record.tags == ()
    assert len(record.text) <= len(text)


def test_an_ambiguous_date_is_named_and_kept():
    notice, record = items("---\ndate: 01/02/2024\n---\nBody", "markdown")
    assert "01/02/2024" in notice.problem
    assert (record.at, record.text) == (None, "date: 01/02/2024\n\nBody")


@pytest.mark.parametrize("name", ["2024-03-10.md", "journals/2024_03_10.md", "2024-03-10 Call.md"])
def test_a_daily_note_is_dated_by_its_name(name):
    assert note("Body", name).at == local(2024, 3, 10)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("\n# On C#\nBody", "On C#"),
        ("# Closed ##\n", "Closed"),
        ("Underlined\n===\nBody", "Underlined"),
        ("Body\n\n# Later", "Leek soup"),
        ("#tag first", "Leek soup"),
        ('---\ntitle: "\\ud83c\\udf31"\n---\nBody', "🌱"),
    ],
)
def test_title(text, title):
    assert note(text).title == title


def test_standard_input_has_no_title():
    assert note("Body", STANDARD_INPUT) == Record("Body")


def test_logseq_page_properties():
    text = "title:: Pond\ntags:: garden, [[water life]]\nalias:: Pool\n\n- Dig #[[next year]]\n"
    assert note(text) == Record(
        text, title="Pond", tags=("garden", "water life", "next year"), aliases=("Pool",)
    )


def test_inline_tags_are_found_outside_code():
    text = (
        "#one and #two/three, #żółw. Not `a #span`, \\#escaped, C#, #12, [[a #b]], x.org/#part\n"
        'or <b style="color: #fff">.\n\n```\n#fenced\n```\n\n    #indented\n\n- a\n\t- #nested\n'
    )
    assert note(text).tags == ("one", "two/three", "żółw", "nested")


@pytest.mark.parametrize(
    ("data", "reason"),
    [(bytes(range(256)), "binary"), (b"a" * (MAX_NOTE_CHARS + 1), "longer")],
    ids=["binary", "long"],
)
def test_what_cannot_be_a_note_is_skipped(data, reason):
    skipped = note(data)
    assert isinstance(skipped, Skipped)
    assert reason in skipped.reason


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[[ideas/pond#Depth|the pond]] ![[Map.md]] [[ideas/pond]]", ["ideas/pond", "Map"]),
        ("[a](../a/b.md#c) [b](two%20words.md) [c](<é f.md>)", ["../a/b", "two words", "é f"]),
        ("[a](https://example.org) [b](mailto:a@example.org) [c](#here) [[#here]]", []),
        ("`[[span]]`\n\n```\n[[fenced]] [a](b)\n```\n[[real]]", ["real"]),
        ("| [[pond\\|label]] |", ["pond"]),
        ('cast:\n  - "[[One]]"\n\nBody', ["One"]),
        ("[[1]](https://example.org)", []),
        ("word " * 3999 + "\n[[far on]] " + "word " * 4000, ["far on"]),
    ],
    ids=range(8),
)
def test_find_links(text, targets):
    assert find_links(text) == targets
