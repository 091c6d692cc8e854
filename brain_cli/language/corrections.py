"""Reads the wording of an English correction: what it asserts, denies or adds."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

from brain_cli.language import intentions, terms
from brain_cli.model import Range

_INTERJECTION = (
    r"(?:no+(?=\W*$|\s*[^\w\s]|\s+(?:\d|(?-i:[A-Z])|\w+days?\b|(?:it|that|they|he|she)\W?s?\b"
    r"|(?:the|my|our|we|i|no|not|at|on|in|sorry|actually|wait)\b))"
    r"|nope|nah|not quite|wrong|incorrect|oo+ps|whoops|sorry|actually|correction|typo|wait"
    r"|ah|oh|hmm+|um+|ugh|my (?:bad|mistake)|scratch that|update|fix(?: that)?|misremembered"
    r"|(?:that|this|it)(?:['’]?s| is| was) (?:just |totally )?"
    r"(?:wrong|old|incorrect|outdated|out of date|a typo|not (?:right|true|correct|it))"
    r"|outdated|not (?:right|true|correct))"
)
_OPENING = re.compile(rf"\s*(?:{_INTERJECTION}(?:[,.!:;]+\s*|\s+(?:[-–—]+\s+)?|$))*", re.I)
_PRONOUN_AND_VERB = re.compile(
    r"(?:(?:it|that|they|he|she)(?:['’]?s|['’]re| is| was| are| were| should (?:be|say))"
    r"|should (?:be|say|read)|make (?:it|that)|i meant|(?:it |they )?(?:changed|moved) to)\s+"
    r"(?:(?:actually|now|really)\s+)?",
    re.I,
)
_CLOSING = re.compile(
    r"(?:[,\s]+(?:actually|now|instead|these days|really|sorry|though|tho|in fact|does|is|did"
    r"|my (?:bad|mistake)|typo|lol|haha|btw|thanks|please|pls|with (?:an?|one|two) [a-z]['’]?s?))*"
    r"[\s.!]*$",
    re.I,
)
_DENIAL = re.compile(
    r"(?:^|(?<=[\s(]))(?:not|rather than|instead of)\s+"
    r"((?:(?!\s+(?:but|it['’]?s)\b|[,;.!)](?:\s|$)).){1,60})[,;.!)]?\s*(?:but\s+)?",
    re.I,
)
_ADDITION = re.compile(
    r"^\W*(?:(?:yes|yeah|right|true|ok|okay|good|correct)\W+(?:but\b|and\b)|also\b|and\b|plus\b"
    r"|additionally\b|in addition\b|don'?’?t forget\b|remember to\b|one more thing\b|add\b)"
    r"|^\W*(?:\S+ ){1,3}also\b|\b(?:too|as well)\W*$",
    re.I,
)
_SUBJECT = re.compile(r"((?:[\w'’]+ ){1,3}?)(?:is|are|was|has|moved|changed) ", re.I)
_NO_VALUE = re.compile(
    r"\b(?:(?:don['’]?t|do not|can['’]?t) (?:know|remember)|no idea|not sure|dunno"
    r"|other way a?round|backwards|mixed up|(?:ends|starts|begins) (?:in|with) \d+\W*$)",
    re.I,
)
# These give a part of the value or a distance from it, unless another clause gives all of it.
_ONLY_A_HINT = (
    r"(?i)^per \w+\W*$|\b(?:swapped|cancell?ed|called off)\W*$|\b(?:first|last) (?:\w+ )?digits?\b"
    r"|\b(?:top|bottom) number\b"
    r"|\b(?:\d+|an?|two) (?:(?!or )\w+ )?(?:earlier|later|more|less|longer|shorter|cheaper)\W*$"
    r"|\b(?:pushed|put|moved|brought|went|gone) (?:it )?(?:back|forward|up|down) (?:by|an?|\d)"
    r"(?!.* to )"
)
_ANOTHER_SUBJECT = re.compile(
    r"\b(?:wrong|different) [a-z]+\W*$|\bsome(?:one|body|thing) else\b"
    r"|\bnot (?:me|mine|us|ours)\b|\b(?:that['’]?s|that is|that was) about (?![\d$£€¥])",
    re.I,
)
_CLAUSE = r"(?s)(?:(?![,;.!]\s|\s[-–—]\s).)+(?:[,;.!]|\s[-–—])?\s*"
_VERB = r"(?i)\b(?:is|are|was|were|has|they['’]?re|(?:is|does|ca|wo)n['’]?t)\b"
_AGREES = r"(?i)\b(?:right|correct|fine|ok|okay|still)\b"
_WORD = re.compile(r"\S+")
_FILLER_TEXT = "actually really now instead sorry changed moved meant thats theyre hes shes"
_FILLER = frozenset(map(terms.stem, _FILLER_TEXT.split()))


def adds(text: str) -> bool:
    """As "also bring a pencil" does."""
    return bool(_ADDITION.search(text)) and _skip(_OPENING, text, 0) == 0 and "instead" not in text


def gives_no_value(text: str) -> bool:
    """As "it's the other way round" does: none of its words can stand in the old value's place."""
    said = assertion(text).of(text)
    return bool(_NO_VALUE.search(said) or (", " not in said and re.search(_ONLY_A_HINT, said)))


def disowns(text: str) -> bool:
    """As "wrong person" and "that's Sam, not me" do: the answer is true, but of something else."""
    return bool(_ANOTHER_SUBJECT.search(text))


def without_disowning(text: str) -> str:
    return _ANOTHER_SUBJECT.sub("", text)


def denies_an_owner(text: str) -> bool:
    """As "that's Jo's plate, not Ben's" does."""
    return any(re.match(r"\w+['’]s\b", match[1]) for match in _denials(text, 0))


def without_asides(text: str, old_value: str) -> str:
    """With spaces for each clause about the old value, as in "Jo left, it's Sam now".

    "Jo Smith" has no verb, and an opening "the owner is Jo Smith" is not about Jo.
    """
    old = terms.key_terms(old_value)

    def is_aside(clause: re.Match[str]) -> bool:
        said = assertion(clause[0]).of(clause[0])
        has = terms.key_terms(said)
        is_about = old and set(old) <= set(has) and (clause.start() or has[0] == old[0])
        has_verb = re.search(_VERB, said) or intentions.looks_back(said)
        return bool(is_about and has_verb) and not (denied(clause[0]) or re.search(_AGREES, said))

    return _without_clauses(text, is_aside)


def without_subjects(text: str, others: set[str]) -> str:
    """With spaces for each clause about one of the other terms, as in "13, and Theo is 4"."""
    return _without_clauses(text, lambda clause: bool(own := subject(clause[0])) and own <= others)


def _without_clauses(text: str, is_left_out: Callable[[re.Match[str]], bool]) -> str:
    """Every other word keeps its place. Nothing is left out if nothing would remain."""
    start = _skip(_OPENING, text, 0)
    rest = re.sub(_CLAUSE, lambda c: " " * len(c[0]) if is_left_out(c) else c[0], text[start:])
    rest = (text[:start] + rest).rstrip(" ,;-–—")
    return rest if substance(rest) and not adds(text) else text


def subject(text: str) -> set[str]:
    """The key terms before the verb, in "retro moved to thursday"."""
    match = _SUBJECT.match(text, _skip(_OPENING, text, 0))
    return set(terms.key_terms(match[1])) if match else set()


def denied(text: str) -> set[str]:
    """The key terms after "not" in "Thursday, not Tuesday"."""
    start = _skip(_OPENING, text, 0)
    return {term for match in _denials(text, start) for term in terms.key_terms(match[1])}


def assertion(text: str) -> Range:
    """The words that say what is right. Empty if the text only objects."""
    start, stop = _skip(_OPENING, text, 0), len(text)
    for denial in _denials(text, start):
        if denial.start() in (start, _skip(_PRONOUN_AND_VERB, text, start)) and denial.end() < stop:
            start = denial.end()
        else:
            stop = min(stop, len(text[: denial.start()].rstrip(" ,;(-–—")))
    start = _skip(_PRONOUN_AND_VERB, text, start)
    return Range(start, max(stop, start))


def bare_value(text: str) -> Range:
    """The assertion less its closing words: "aisha" in "no, aisha does now"."""
    start, stop = assertion(text)
    closing = _CLOSING.search(text, max(start, stop - 200), stop)
    return Range(start, closing.start() if closing and closing.start() > start else stop)


def substance(text: str) -> set[str]:
    """The key terms that it asserts."""
    return set(terms.key_terms(assertion(text).of(text))) - _FILLER


def new_words(text: str, known: Collection[str]) -> list[Range]:
    """Each run of the assertion's words that brings terms beyond the known ones."""
    runs: list[Range] = []
    joins = False
    for word in _WORD.finditer(text, *bare_value(text)):
        own = set(terms.key_terms(word.group())) - _FILLER
        if own.difference(known):
            stop = word.start() + len(word.group().rstrip(",;.!:"))
            runs.append(Range(runs.pop().start if joins else word.start(), stop))
            joins = stop == word.end()
        elif own or not word.group()[-1].isalnum():
            joins = False
    return runs


def _denials(text: str, start: int) -> list[re.Match[str]]:
    """In "the shop is not open", the "not" is part of what is asserted."""
    negates_verb = re.compile(r"\b(?:am|is|are|was|were|do|does|did|will|has|have|can)\s+$", re.I)
    return [
        match
        for match in _DENIAL.finditer(text, start, start + 2_000)
        if not negates_verb.search(text, start, match.start())
    ]


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
