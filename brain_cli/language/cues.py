"""English turns of phrase that say what a question asks for, or that a note reports a change."""

from __future__ import annotations

import re

from brain_cli.language import terms

_CHANGE = (
    r"\b(?:now|no longer|any ?more|instead|from now on|these days|mov(?:ed|ing)|switch(?:ed|ing)"
    r"|chang(?:ed|ing)|replac(?:ed|ing)|renamed|rescheduled|postponed|cancell?ed|migrat(?:ed|ing)"
    r"|stopped|quit|took over|taken over|gone (?:up|down)|went (?:up|down)|raised|lowered"
    r"|(?:up|down)graded|updated|new)\b"
)
# Relations that take many values at once, so that another one adds to the first.
_MANY_VALUED = (
    r"\b(?:allerg\w+|intolerant|afraid|scared|fond|keen|interested|friends?|good at|also|too"
    r"|another|(?:dis)?likes?|loves?|enjoys?|hates?|avoids?|knows?|wants?|needs?|can|ha(?:ve|s) an?"
    r"|owns? an?|collects?|recommend(?:s|ed)?|bought|buy|read|watched|saw|visited|met|tried|ate"
    r"|(?:i|we) (?:speak|play|take|own))\b"
)
_PASSING = (
    r"\b(?:might|maybe|thinking (?:of|about)|considering|one[- ]off|just (?:for|this|today)"
    r"|(?<!from )this (?:week|once)|(?:today|tonight) only|temporar(?:y|ily))\b"
)
_BREADTH = (
    r"\b(?:(?:^|(?<=\ba )|(?<=\ban ))(?:overview|summary) (?:of|on)|^summari[sz]e"
    r"|me an? (?:overview|summary)|(?:main|big|common|recurring) (?:themes|topics)"
    r"|big picture|everything (?:about|on)|what (?:do|did) (?:i|you) know about"
    r"|(?:i|my notes) (?:been |mostly |usually )?(?:writ(?:e|ten|ing)|think(?:ing)?) about"
    r"|are my notes about|what (?:themes|topics)(?! (?:does|do|did|is|are|was) (?!i |my )))\b"
)
_DIARY = (
    r"\b(?:wr[io]te|written|not(?:e|ed|es)|add(?:ed)?|happen(?:ed)?|learn(?:ed|t)?|work(?:ed)?"
    r"|get|got|done|going|went|say|said|anything|show|list)\b"
)
_REFERS_BACK = (
    r"^\W*(?:and|but|also|(?:what|how) about)\b"
    r"|\b(?:it|its|he|him|his|she|her|they|them|their|that|those|there|ones?)\b"
)
_RELATIVE = (
    r"\b(\w+)['’]s (wife|husband|partner|(?:girl|boy)?friend|mum|mom|mother|dad|father|sister"
    r"|brother|son|daughter|boss|neighbou?r)\b"
)
_TODOS = (
    r"\W*what(?: else)? (?:do|have) i (?:still )?(?:(?:need|have|got) to do|left to do)\W*"
    r"|\W*(?:what(?:['’]?s| is| are) )?(?:left to do|(?:on )?my (?:open )?to[- ]?do(?:s| list))\W*"
)
_WHEN = r"^\W*when\b|\bhow long\b|\b(?:what|which) (?:date|day|month|year)\b"
_TIME = (
    r"\b(?:yesterday|tomorrow|last|next|ago|since|recently|years?|months?|week(?:end)?s?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:19|20)\d\d)\b"
)


def announces_change(text: str) -> bool:
    return bool(re.search(_CHANGE, text, re.IGNORECASE))


def is_passing(text: str) -> bool:
    """A one-off or a maybe, which changes nothing for good."""
    return bool(re.search(_PASSING, text, re.IGNORECASE))


def tells_a_state(text: str) -> bool:
    """As "rent is 900" does, where "oil change at 41,300" may be an event."""
    return bool(re.search(r"\b(?:is|are|am|was|were)\b|[:=] ", text, re.IGNORECASE))


def is_many_valued(text: str) -> bool:
    return bool(re.search(_MANY_VALUED, text, re.IGNORECASE))


def is_about_a_relative(sentence: str, question: str) -> bool:
    """As "Tom's wife drives a Golf" is, for "what does Tom drive"."""
    match = re.match(_RELATIVE + r" (?!is\b)(\w+)", sentence, re.IGNORECASE)
    asked = set(terms.phrase(question).split())
    person, relative, verb = map(terms.phrase, match.groups()) if match else ("", "", "")
    return {person, verb} <= asked and relative not in asked and "who" not in asked


def owners(text: str) -> set[str]:
    """The term "tom", of "what's Tom's password"."""
    return set(terms.key_terms(" ".join(re.findall(r"\b(\w+)['’]s\b", text))))


def without_change(text: str) -> str:
    return re.sub(
        rf"{_CHANGE}|\bgo(?:es|ing) (?:up|down)\b|\bpushed\b|\bcalled off\b", " ", text, flags=re.I
    )


def is_cancelled(text: str) -> bool:
    return bool(re.search(r"\b(?:(?<!not )cancell?ed|called off)\b", text, re.IGNORECASE))


def is_rescheduled(text: str) -> bool:
    return bool(re.search(r"\b(?:moved|rescheduled|postponed|pushed)(?: back)? to\b", text, re.I))


def is_a_repeat(text: str) -> bool:
    """As "haircut again, 24 now" is: another event, which leaves the last one as it was."""
    return bool(re.search(r"\b(?:again|this time)\b", text, re.IGNORECASE))


def asks_when(question: str) -> bool:
    return bool(re.search(_WHEN, question, re.IGNORECASE))


def kind_asked(question: str) -> str | None:
    """A person, a place, a time or an amount, where the question's opening says so."""
    kinds = {"who": "who", "where": "where", "when": "when|what (?:time|day)", "amount": "how m"}
    return next((kind for kind, form in kinds.items() if re.match(form, question, re.I)), None)


def asks_yes_or_no(question: str) -> bool:
    opening = re.match(r"(?i)(?:is|are|am|was|were|do|does|did|can|has|have) ", question)
    return bool(opening) and not re.search(r"(?i)\b(?:or|wh(?:at|en|ere|o|ich)|how)\b", question)


def asks_for_an_event(question: str) -> bool:
    """As "when was the last oil change" does."""
    past = re.search(r"\b(?:did|was|were|last|latest|recent)\b", question, re.IGNORECASE)
    return asks_when(question) and bool(past)


def looks_back(question: str) -> bool:
    """As "who was my manager in March" does, where "since March" runs up to today."""
    past = re.search(r"\b(?:did|was|were)\b", question, re.IGNORECASE)
    return bool(past) and not re.search(r"\b(?:since|after|from)\b", question, re.IGNORECASE)


def asks_for_todos(question: str) -> bool:
    """As "what do I need to do" does, with no subject."""
    return bool(re.fullmatch(_TODOS, question, re.IGNORECASE))


def closing_verb(question: str) -> set[str]:
    """The term "use", of "which database does Apollo use": a note may well have another verb."""
    asked = re.search(r"\b(?:do|does|did) (?:the |my |our )?\S+ (\w+)\W*$", question, re.IGNORECASE)
    return set(terms.key_terms(asked[1])) if asked else set()


def refers_back(question: str) -> bool:
    """As "and his number?" does."""
    return bool(re.search(_REFERS_BACK, question, re.IGNORECASE))


def tells_when(text: str) -> bool:
    return bool(re.search(_TIME, text, re.IGNORECASE))


def without_breadth(question: str) -> str:
    """The question less any words that ask for an overview."""
    return re.sub(_BREADTH, " ", question, flags=re.IGNORECASE)


def is_only_about_time(question: str, when: str) -> bool:
    """As "what did I write in May" is: it has no subject to search for."""
    rest = question.lower().replace(when, " ")
    # In "work last week", with no question around it, "work" is the subject.
    is_a_question = set(terms.words(rest)) & terms.STOP_WORDS or re.search(
        r"\b(?:notes|show|list)\b", rest
    )
    return not terms.key_terms(re.sub(_DIARY, " ", rest) if is_a_question else rest)
