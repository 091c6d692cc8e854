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
_QUOTED_HTML = """blockquote, .gmail_attr, .gmail_quote:not(:has(blockquote)), .moz-cite-prefix,
.yahoo_quoted, #divRplyFwdMsg, #divRplyFwdMsg ~ *"""
# Gmail names its labels in the account's language.
_SENT = {"Sent", "Gesendet", "Messages envoyés", "Envoyé", "Enviados", "Enviado", "Verzonden"}
_UNWANTED = {"Spam", "Trash", "Bin", "Papierkorb", "Corbeille", "Papelera", "Prullenbak", "Cestino"}
_DELETED_IN_THUNDERBIRD = re.compile(r"\s*[0-9a-f]{3}[89a-f]", re.IGNORECASE)
# Quoted lines, with the "On Monday, Ana wrote:" above them, which may be wrapped once.
_QUOTED_LINES = re.compile(
    r"^(?:(?:(?:On|Am|Le|El) .*\d.*\n.*|.*[\d@].*|.* wrote):\n+)?(?!>>> )(?:>.*\n?)+", re.M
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
        labels = {one_line(one) for one in str(message.get("x-gmail-labels", "")).split(",")}
        body = _body(message, is_reply=is_reply)
        attached = sum(not p.is_multipart() and bool(p.get_filename()) for p in message.walk())
    except (LookupError, ValueError, AttributeError, TypeError, RecursionError) as error:
        raise InputError("a message is too damaged to read") from error
    if not (sender or subject or "date" in raw):
        raise InputError("not a mail message: it has no sender, subject or date")
    if labels & _UNWANTED or _DELETED_IN_THUNDERBIRD.match(raw.get("x-mozilla-status", "")):
        yield LeftOut("messages in spam or the bin")
        return
    own = _ID.findall(raw.get("message-id", "")) or [f"{sender} {raw.get('date')} {subject}"]
    is_sent = labels & _SENT or re.search(r"(?i)\bsent( \w+)?(\.mbox)?(/[^/]*)?$", source.name)
    name, address = parseaddr(sender)
    yield notes.record(
        own[0], body, subject, at=_date(raw.get("date", "")), thread=(earlier or own)[0],
        speaker=name or address or "unknown sender",
        origin="user" if is_sent and not is_forwarded else "agent",
    )  # fmt: skip
    yield from [exported.ATTACHMENT] * attached
    yield from [exported.ENCRYPTED] * (message.get_content_subtype() in ("encrypted", "pkcs7-mime"))


def _date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        return parsedate_to_datetime(text).astimezone()
    return None


def _body(message: EmailMessage, *, is_reply: bool) -> str:
    texts = (_own_words(part, is_reply=is_reply) for part in _shown(message))
    return "\n\n".join(filter(None, texts))


def _shown(part: email.message.MIMEPart) -> list[email.message.MIMEPart]:
    """Its text parts in order, since a picture may split them. Of alternatives, the plainest."""
    if part.get_content_maintype() != "multipart":
        is_text = part.get_content_type() in ("text/plain", "text/html")
        return [part] if is_text and not part.is_attachment() and _text(part).strip() else []
    inside = [shown for one in part.iter_parts() if (shown := _shown(one))]
    inside = inside[:1] if part.get_content_subtype() == "alternative" else inside
    return [one for shown in inside for one in shown]


def _own_words(part: email.message.MIMEPart, *, is_reply: bool) -> str:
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
