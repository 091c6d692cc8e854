"""Checks a language model's facts and revisions against the notes' own words."""

from __future__ import annotations

import re

from brain_cli.language import corrections, cues, intentions, names, pieces, terms
from brain_cli.llm.tasks import Link
from brain_cli.model import Memory

_SUPPORTED_SHARE = 0.8
_NEGATION = re.compile(r"\b(?:not|no|never|none|cannot|without|nicht|kein\w*)\b|n['’]t\b", re.I)
_VALUE_WORDS_TEXT = """monday tuesday wednesday thursday friday saturday sunday january february
march april may june july august september october november december one two three four five six
seven eight nine ten eleven twelve twenty thirty noon midnight daily weekly monthly yearly"""
_VALUE_WORDS = frozenset(map(terms.stem, _VALUE_WORDS_TEXT.split()))
_LONGEST_VALUE = 3


def is_supported(claim: str, source: str, least: float = _SUPPORTED_SHARE) -> bool:
    """Nearly all its words, and every name and number, come from the source."""
    claimed, available = set(terms.key_terms(claim)), set(terms.index_terms(source))
    exact = {term for term in claimed if _is_number(term)} | names.name_terms(claim)
    return bool(claimed) and terms.share(claimed, available) >= least and exact <= available


def is_fact_of(fact: str, note: str) -> bool:
    """It must also deny what its sentence denies, and nothing else."""
    if not is_supported(fact, note):
        return False
    clauses = [c for s in pieces.sentences(note) for c in re.split(r"[,;] | but | and ", s)]
    origin = terms.closest(fact, clauses)
    return bool(_NEGATION.search(fact)) == bool(_NEGATION.search(origin))


def sentence_quoting(words: str, text: str) -> str | None:
    if not terms.key_terms(words):
        return None
    quoted = f" {terms.phrase(words)} "
    return next((s for s in pieces.sentences(text) if quoted in f" {terms.phrase(s)} "), None)


def replaced_sentence(link: Link, old: Memory, new: Memory) -> str | None:
    """The sentence of `old` that is stale, if every check agrees with the model's verdict."""
    before = sentence_quoting(link.old_words, old.text)
    after = sentence_quoting(link.new_words, new.text)
    entitled = new.at > old.at and new.may_overrule(old) and old.speaker == new.speaker
    if not (before and after and entitled) or corrections.adds(after):
        return None
    said, says = terms.key_terms(before), terms.key_terms(after)
    shared = [term for term in said if term in says]
    dropped = [term for term in said if term not in says]
    gained = [term for term in says if term not in said]
    if not gained or len(shared) < min(2, len(said) - 1) or not shared:
        return None
    values_before, values_after = _values(before), _values(after)
    if _names_another_subject(said, says, values_before, values_after):
        return None
    # "The new code" takes the old one's place, but "a new book" is only one more.
    if cues.announces_change(re.sub(r"(?i)\ba new\b", "", after)):
        return before if _is_one_value(dropped, said, values_before) else None
    # With no word of a change, only the same sentence with another figure or day will do.
    figures = all(_is_number(term) or term in _VALUE_WORDS for term in (*dropped, *gained))
    is_an_event = intentions.looks_back(before) and not cues.tells_a_state(before)
    return before if dropped and figures and not is_an_event else None


def _is_one_value(dropped: list[str], said: list[str], values: set[str]) -> bool:
    """What the new sentence leaves out is a value, so the subject and attribute are the same."""
    plain = [term for term in dropped if term not in values]
    ends_sentence = said[-len(dropped) :] == dropped and len(dropped) <= _LONGEST_VALUE
    few_left = len(dropped) <= len(said) - len(dropped) + 1
    return not dropped or (few_left and (ends_sentence or len(plain) <= 1))


def _names_another_subject(
    said: list[str], says: list[str], values_before: set[str], values_after: set[str]
) -> bool:
    """ "Room 4 is free" is not about "Room 5", nor Zeus's frontend about Apollo's."""
    opening = (term for term in said[:2] if term in values_before and term not in says)
    other = (term for term in says[:2] if term in values_after and term not in said)
    return any(opening) and any(other) and said[-1] in says


def _is_number(term: str) -> bool:
    return any(character.isdigit() for character in term)


def _values(sentence: str) -> set[str]:
    found = terms.key_terms(sentence)
    named = terms.key_terms(" ".join(name.text for name in names.names(sentence).values()))
    return {term for term in found if _is_number(term) or term in _VALUE_WORDS} | set(named)
