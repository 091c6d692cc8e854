"""Whatever its words, a correction changes only a part of the statement that it is about."""

from hypothesis import given
from hypothesis import strategies as st

from brain_cli.core.revisions import substitute
from brain_cli.core.revisions.splice import Swap
from brain_cli.language import corrections
from brain_cli.model import Range

WORDS = """rent is the a in under per week 6 months 2 years 50mg £12 9:30 tuesday Jo Smith left not
no, it's oat milk, drawer. and - later 33 front"""
texts = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(" ".join)


def some_words(data, text):
    words = text.split()
    first, last = sorted(data.draw(st.integers(0, len(words) - 1)) for _ in range(2))
    start = sum(len(word) + 1 for word in words[:first])
    return Range(start, start + len(" ".join(words[first : last + 1])))


def test_a_unit_past_the_statement_is_not_taken():
    assert substitute.choose("2 weeks", "rent", "6 months", Range(0, 1), None).old == (0, 1)


@given(texts, texts, texts, st.booleans(), st.data())
def test_a_swap_stays_inside_its_statement(correction, question, statement, is_marked, data):
    note, place = f"6 {statement} months", Range(2, 2 + len(statement))
    old = Range(*(2 + end for end in some_words(data, statement)))
    marked = Swap(old, some_words(data, correction)) if is_marked else None
    if swap := substitute.choose(correction, question, note, place, marked):
        assert place.covers(swap.old)
        assert not swap.new or Range(0, len(correction)).covers(swap.new)


@given(texts, texts)
def test_leaving_asides_out_moves_no_other_word(correction, old_value):
    rest = corrections.without_asides(correction, old_value)
    assert len(rest) <= len(correction)
    assert all(kept in (" ", said) for kept, said in zip(rest, correction, strict=False))
