"""Mail: a message is a note, in its thread, without the earlier messages that it quotes."""

from __future__ import annotations

import email
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.message import EmailMessage
from email.utils import parseaddr, parsedate_to_datetime
from typing import cast

from brain_cli.errors import InputError
from brain_cli.model import Item, LeftOut, Skipped
from brain_cli.readers import exported, html_text
from brain_cli.readers.encoding import decode
from brain_cli.readers.limits import MAX_MESSAGE_BYTES, MAX_STREAMED_BYTES, MEGABYTE
from brain_cli.readers.source import Source
from brain_cli.readers.strings import clean, one_line

_SEPARATOR = re.compile(rb"^From \S.* \d\d?:\d\d.*\d{4}.*\n", re.MULTILINE)
_ID = re.compile(r"<([^<>\s]+)>")
_QUOTED_HTML = (
    "blockquote, .gmail_quote, .moz-cite-prefix, .yahoo_quoted, #divRplyFwdMsg, #divRplyFwdMsg ~ *"
)
# Quoted lines, with the "On Monday, Ana wrote:" above them, which may be wrapped once.
_QUOTED_LINES = re.compile(
    r"^(?:(?:(?:On|Am|Le|El) .*\d.*\n.*|.*[\d@].*|.* wrote):\n+)?(?:>.*\n?)+", re.M
)
_ATTRIBUTION = re.compile(r"^On .*\d.* wrote:\s*\Z", re.M)
# Outlook marks no lines. It repeats the earlier message's header instead.
_EARLIER_HEADER = re.compile(
    r"^(?:-{2,} ?Original Message ?-{2,}|(?:[_-]{3,}\n+)?(?:From|Von|De|Van) ?: .+\n"
    r"(?:Sent|Date|Gesendet|Envoyé|Enviado(?: el)?|Verzonden) ?: )",
    re.M,
)


def read_eml(source: Source) -> Iterator[Item]:
    yield from _message(exported.Notes("mail", source), source, source.whole(MAX_MESSAGE_BYTES))


def read_mbox(source: Source) -> Iterator[Item]:
    source.check_size(MAX_STREAMED_BYTES)
    if not source.peek().lstrip(b"\xef\xbb\xbf\r\n").startswith(b"From "):
        raise InputError("not a mailbox: it does not start with a From line")
    notes = exported.Notes("mail", source)
    for data in filter(bytes.strip, _messages(source)):
        try:
            if len(data) > MAX_MESSAGE_BYTES:
                raise InputError(
                    f"a message is over the limit of {MAX_MESSAGE_BYTES // MEGABYTE} MB"
                )
            yield from _message(notes, source, re.sub(rb"(?m)^>(>*From )", rb"\1", data))
        except InputError as error:
            yield Skipped(source.name, str(error))


def _messages(source: Source) -> Iterator[bytes]:
    """The standard `mailbox` needs a file on disk, and this may be in a zip or a pipe."""
    message, rest = bytearray(), b""
    for chunk in source.chunks():
        lines, end, rest = (rest + chunk.removeprefix(b"\xef\xbb\xbf")).rpartition(b"\n")
        if not end:
            lines, rest = rest, b""
        for number, part in enumerate(_SEPARATOR.split(lines + end)):
            if number:
                yield bytes(message)
                message.clear()
            if len(message) <= MAX_MESSAGE_BYTES:
                message += part
    yield bytes(message + rest)


def _message(notes: exported.Notes, source: Source, data: bytes) -> Iterator[Item]:
    try:
        message = email.message_from_bytes(
            data.lstrip(b"\xef\xbb\xbf\r\n"), policy=email.policy.default
        )
        subject, sender = (one_line(str(message.get(name, ""))) for name in ("subject", "from"))
        raw = {name.lower(): clean(str(value)) for name, value in message.raw_items()}
        earlier = _ID.findall(f"{raw.get('references', '')} {raw.get('in-reply-to', '')}")
        is_forwarded = re.match(r"(?i)(?:fwd?|wg|tr|rv) ?:", subject)
        is_reply = bool(earlier or re.match(r"(?i)(?:re|aw|sv) ?:", subject)) and not is_forwarded
        body = _body(message, is_reply=is_reply)
        attached = sum(not p.is_multipart() and bool(p.get_filename()) for p in message.walk())
    except (LookupError, ValueError, AttributeError, TypeError, RecursionError) as error:
        raise InputError("a message is too damaged to read") from error
    if not (sender or subject or "date" in raw):
        raise InputError("not a mail message: it has no sender, subject or date")
    labels = {one_line(label) for label in raw.get("x-gmail-labels", "").split(",")}
    if labels & {"Spam", "Trash"}:
        yield LeftOut("messages in spam or the bin")
        return
    own = _ID.findall(raw.get("message-id", "")) or [f"{sender} {raw.get('date')} {subject}"]
    is_sent = "Sent" in labels or re.search(r"(?i)\bsent( \w+)?(\.mbox)?(/[^/]*)?$", source.name)
    name, address = parseaddr(sender)
    yield notes.record(
        own[0], body, subject, at=_date(raw.get("date", "")), thread=(earlier or own)[0],
        speaker=name or address or "unknown sender", origin="user" if is_sent else "agent",
    )  # fmt: skip
    yield from [exported.ATTACHMENT] * attached
    yield from [exported.ENCRYPTED] * (message.get_content_subtype() in ("encrypted", "pkcs7-mime"))


def _date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        return parsedate_to_datetime(text).astimezone()
    return None


def _body(message: EmailMessage, *, is_reply: bool) -> str:
    parts = filter(None, (message.get_body((kind,)) for kind in ("plain", "html")))
    if not (part := next((one for one in parts if _text(one).strip()), None)):
        return ""
    text = _text(part)
    if part.get_content_subtype() == "html":
        page = html_text.parse(text)
        for quoted in page.select(_QUOTED_HTML) if is_reply else ():
            quoted.extract()
        text = html_text.to_markdown(page, html_text.label_only)
    elif str(part.get_param("format")).lower() == "flowed":
        space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?m)^(?!-- $|>)(.+) \n(?=[^>\n])", rf"\1{space}", text)
    if is_reply:
        text = _ATTRIBUTION.sub("", _QUOTED_LINES.sub("", _EARLIER_HEADER.split(text, 1)[0]))
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _text(part: email.message.MIMEPart) -> str:
    data = cast(bytes, part.get_payload(decode=True) or b"")
    with suppress(LookupError, ValueError):
        return clean(data.decode(part.get_content_charset() or ""))
    return decode(data)
