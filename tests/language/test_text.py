from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain_cli.language import dates, names, pieces, secrets, swaps, terms

FRAGMENTS = [
    "# ",
    "```",
    "\n",
    "\n\n",
    "    ",
    "- ",
    ". ",
    "Dr. ",
    "word " * 90,
    "図書館" * 60,
    "\r\n",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=25).map("".join)


def bare(text):
    return "".join(text.split())


@given(TEXTS)
def test_passages_are_slices_that_lose_nothing(text):
    found = [section.text for section in pieces.passages(text)]
    assert bare("".join(found)) == bare(text)
    assert all(part in text for part in found)
    assert max(map(pieces.count_tokens, found)) <= pieces.PASSAGE_TOKENS


@given(TEXTS)
def test_pieces_are_in_order_and_lose_nothing(text):
    assert bare("".join(text[p.start : p.stop] for p in pieces.pieces(text))) == bare(text)


@given(TEXTS)
def test_every_key_term_is_indexed_and_is_no_syntax(text):
    assert set(terms.key_terms(text)) <= set(terms.index_terms(text))
    assert not any(set(term) & set('"* ') for term in terms.index_terms(text))


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("yesterday", "2024-03-12", "2024-03-12"),
        ("last week", "2024-03-04", "2024-03-10"),
        ("last month", "2024-02-01", "2024-02-29"),
        ("in May", "2023-05-01", "2023-05-31"),
        ("on 3rd of June, 2021", "2021-06-03", "2021-06-03"),
        ("two days ago", "2024-03-11", "2024-03-11"),
        ("last Friday", "2024-03-08", "2024-03-08"),
    ],
)
def test_dates_are_read_against_the_day_they_were_said(words, first, last):
    (period,) = dates.periods(f"We met {words}.", date(2024, 3, 13))
    assert (str(period.first), str(period.last)) == (first, last)


@given(
    st.lists(
        st.sampled_from(["31", "0", "999", "feb", "may", "years", "ago", "in", "2099", "next"])
    ),
    st.dates(),
)
def test_a_period_never_ends_before_it_starts(words, today):
    assert all(period.first <= period.last for period in dates.periods(" ".join(words), today))


def test_names_are_whole_and_sentence_openers_are_not_certain():
    found = names.names(
        "Yesterday I'm sure Flann O'Brien's van left the Isle of Man. Later it sank."
    )
    assert [name.text for name in found.values() if name.certain] == [
        "Flann O'Brien",
        "Isle of Man",
    ]


@pytest.mark.parametrize(
    ("other", "differs"),
    [("where is the car key", True), ("when is the spare key", True),
     ("where's my spare key", False), ("where did I leave the extra key", False)],
)  # fmt: skip
def test_one_swapped_thing_is_no_rewording(other, differs):
    assert swaps.one_thing_differs(other, "where is the spare key") == differs


@pytest.mark.parametrize(
    "secret",
    [
        "sk-" + "aB3" * 12,
        "AKIA" + "A1" * 8,
        "-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_secrets_are_masked_whole(secret):
    assert secrets.mask(f"Use {secret} today.") == "Use [secret] today."


def test_a_commit_hash_is_no_secret():
    assert secrets.find_secret("Fixed in " + "3fa9" * 10) is None


def test_the_last_weekday_of_a_month_is_not_last_week():
    assert dates.periods("book club is the last Friday of the month", date(2024, 3, 13)) == []
