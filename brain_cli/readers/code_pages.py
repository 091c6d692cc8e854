"""Guesses the legacy code page of text that is not Unicode."""

import re

_WESTERN = "cp1252"
# Rare pages fit short text by chance more often than they are right.
_COMMON_PAGES = [
    _WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874",
    "koi8_r", "cp866", "cp850", "mac_roman", "cp932", "euc_jp", "gb18030", "big5", "cp949",
]  # fmt: skip
_SAMPLE_BYTES = 65_536
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
# What a wrong page leaves: a heap of accents, a symbol in a word, a capital after a small letter,
# or rare letters that are common ones in Czech and Turkish.
_NOT_WESTERN = re.compile(
    r"[^\0-\x7f\xa0‘’“”«»–—…]{3}|[a-zà-ÿ][À-ÞŠŒŽŸ]|[\ufffdƒˆ˜¤¦¨¯¸]"
    r"|[^\W\d_][¡-¬®-³µ¶¹º¼-¿‚„†‡‰‹›][^\W\d_]|[ýðþ]|[ìù][a-z]"
)
_CYRILLIC_WORDS = re.compile(
    rb"(?:[\0-\x7f]++|(?<![A-Za-z])[\xc0-\xff][\xe0-\xff]{0,15}+(?![A-Za-z\xc0-\xff]))++"
)


def guess_code_page(data: bytes) -> str:
    """Western text is by far the commonest, and too little of it is accented for statistics."""
    sample = _sample(data)
    if not _NOT_WESTERN.search(sample.decode(_WESTERN, "replace")):
        return _WESTERN

    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_COMMON_PAGES, preemptive_behaviour=False).best()
    # A few words are too few for the statistics, and Cyrillic is the likeliest other alphabet.
    if (best is None or not best.coherence) and _CYRILLIC_WORDS.fullmatch(sample):
        return "cp1251"
    return best.encoding if best else _WESTERN


def _sample(data: bytes) -> bytes:
    """Whole lines, from the first that is not ASCII."""
    first = _HIGH_BYTE.search(data)
    position = first.start() if first else 0
    start = max(data.rfind(b"\n", 0, position) + 1, position - _SAMPLE_BYTES // 2)
    sample = data[start : start + _SAMPLE_BYTES]
    if len(sample) < _SAMPLE_BYTES:
        return sample
    return sample.rpartition(b"\n")[0] or sample
