"""English turns of phrase that say what a sentence is doing."""

from __future__ import annotations

import re

from brain_cli.language import terms

_CHANGE = (
    r"\b(?:now|no longer|any ?more|instead|from now on|these days|mov(?:ed|ing)|switch(?:ed|ing)"
    r"|chang(?:ed|ing)|replac(?:ed|ing)|renamed|rescheduled|postponed|cancell?ed|migrat(?:ed|ing)"
    r"|stopped|quit|took over|taken over|gone (?:up|down)|went (?:up|down)|raised|lowered"
    r"|(?:up|down)graded|updated|new)\b"
)
_ADDITION = (
    r"^\W*(?:(?:yes|yeah|right|true|ok|okay|good|correct)\W+(?:but\b|and\b)|also\b|and\b|plus\b"
    r"|additionally\b|in addition\b|don'?’?t forget\b|remember to\b|one more thing\b|add\b)"
    r"|^\W*(?:\S+ ){1,3}also\b|\b(?:too|as well)\W*$"
)
_DENIAL = r"^\W*(?:no|nope|wrong|not|actually|incorrect|that'?’?s (?:wrong|not))\b|\binstead\b"
_OBJECTION = (
    r"\W*(?:(?:no|nope|sorry|that|this|it|is|['’]?s|just|totally)\W*)*"
    r"(?:wrong|incorrect|outdated|not (?:right|true|correct|it))\W*"
)
_SUBJECT = r"\W*(?:(?:no|actually|sorry)\W+)?((?:[\w'’]+ ){1,3}?)(?:is|are|was|has|moved|changed) "
_KINDS_OF_QUESTION = {
    "time": r"^\W*when\b|\bhow long\b|\b(?:what|which) (?:date|day|month|year|time|point)\b",
    "place": r"^\W*where\b",
    "person": r"^\W*who\b",
    "amount": r"\bhow (?:much|many)\b",
}
_BREADTH = (
    r"\b(?:overview|summar(?:y|i[sz]e)|themes?|topics|big picture|in general"
    r"|everything (?:about|on)|what (?:do|did) (?:i|you) know about"
    r"|(?:i|my notes) (?:been |mostly |usually )?(?:writ(?:e|ten|ing)|think(?:ing)?) about"
    r"|are my notes about)\b"
)
_DIARY = (
    r"\b(?:wr[io]te|written|not(?:e|ed|es)|add(?:ed)?|happen(?:ed)?|learn(?:ed|t)?|work(?:ed)?)\b"
)
_WHEN = r"^\W*when\b|\bhow long\b|\b(?:what|which) (?:date|day|month|year)\b"
_TIME = (
    r"\b(?:yesterday|tomorrow|last|next|ago|since|recently|years?|months?|week(?:end)?s?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d)\b"
)
_FILLER_TEXT = """no nope wrong actually incorrect sorry correction yes right mean meant thats now
instead really changed moved"""
_FILLER = frozenset(map(terms.stem, _FILLER_TEXT.split()))


def announces_change(text: str) -> bool:
    return bool(re.search(_CHANGE, text, re.IGNORECASE))


def adds_to_answer(text: str) -> bool:
    return bool(re.search(_ADDITION, text, re.IGNORECASE)) and not denies(text)


def denies(text: str) -> bool:
    return bool(re.search(_DENIAL, text, re.IGNORECASE))


def only_objects(text: str) -> bool:
    """As "that's wrong" does."""
    return len(text) < 60 and bool(re.fullmatch(_OBJECTION, text, re.IGNORECASE))


def subject_of(statement: str) -> str:
    match = re.match(_SUBJECT, statement, re.IGNORECASE)
    return match[1] if match else ""


def kind_of_question(question: str) -> str | None:
    kinds = _KINDS_OF_QUESTION.items()
    return next((kind for kind, cue in kinds if re.search(cue, question, re.IGNORECASE)), None)


def asks_when(question: str) -> bool:
    return bool(re.search(_WHEN, question, re.IGNORECASE))


def tells_when(text: str) -> bool:
    return bool(re.search(_TIME, text, re.IGNORECASE))


def without_breadth(question: str) -> str:
    """The question less any words that ask for an overview."""
    return re.sub(_BREADTH, " ", question, flags=re.IGNORECASE)


def is_only_about_time(question: str, when: str) -> bool:
    """As "what did I write in May" is: it has no subject to search for."""
    return not terms.key_terms(re.sub(_DIARY, " ", question.lower().replace(when, " ")))


def substance(text: str) -> set[str]:
    """Key terms, less the words that only mark a text as a correction."""
    return set(terms.key_terms(text)) - _FILLER
