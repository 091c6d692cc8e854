"""Zip files: a chat export, or a folder of notes. Nothing is unpacked to disk."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import BinaryIO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from brain_cli.errors import InputError
from brain_cli.model import EpisodeRecord, Item, Record, Skipped
from brain_cli.readers.dispatch import read
from brain_cli.readers.folders import is_private
from brain_cli.readers.formats import format_of, is_document
from brain_cli.readers.limits import MAX_UNZIPPED_BYTES, MAX_ZIP_FILES, MEGABYTE
from brain_cli.readers.source import Source
from brain_cli.readers.strings import clean

_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.jsonl?")
_ENCRYPTED_FLAG = 0x1
_UTF8_NAME_FLAG = 0x800


def read_zip(source: Source) -> Iterator[Item]:
    try:
        archive = ZipFile(source.seekable())
    except (BadZipFile, NotImplementedError, ValueError, OverflowError) as error:
        raise InputError("not a zip file, or a damaged one") from error
    with archive:
        for member in _members(archive):
            yield from _read_member(archive, member, f"{source.name}/{_path(member)}")


def _members(archive: ZipFile) -> list[ZipInfo]:
    members = sorted(filter(_is_notes, archive.infolist()), key=_path)
    # The rest of a chat export is account details, and the same chats again as a web page.
    members = [member for member in members if _is_chats(member)] or members
    if not members:
        raise InputError("the zip holds no file of a known format")
    if len(members) > MAX_ZIP_FILES:
        raise InputError(f"the zip holds more than {MAX_ZIP_FILES:,} files; unzip it first")
    # A member cannot yield more than its stated size: zipfile stops there.
    if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
        limit = MAX_UNZIPPED_BYTES // MEGABYTE
        raise InputError(f"the zip unpacks to more than the limit of {limit:,} MB; unzip it first")
    return members


def _path(member: ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME_FLAG:
        # macOS writes UTF-8 names without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = clean(name).replace("\\", "/").split("/")
    return PurePosixPath(*(part for part in parts if part != ".."))


def _is_notes(member: ZipInfo) -> bool:
    path = _path(member)
    if member.filename.endswith("/") or format_of(path) is None:
        return False
    return not any(map(is_private, (path, *path.parents)))


def _is_chats(member: ZipInfo) -> bool:
    return bool(_CONVERSATIONS.fullmatch(_path(member).name))


def _read_member(archive: ZipFile, member: ZipInfo, where: str) -> Iterator[Item]:
    if refusal := _refusal(member):
        yield Skipped(where, refusal)
        return
    try:
        with archive.open(member) as stream:
            for item in read(cast(BinaryIO, stream), where, format_of(_path(member))):
                yield item if _is_chats(member) else _placed(item, member)
    except (
        BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, OverflowError, ValueError
    ):  # fmt: skip
        yield Skipped(where, "this part of the zip is damaged")


def _refusal(member: ZipInfo) -> str | None:
    if format_of(_path(member)) == "zip":
        return "a zip inside a zip is not opened; unzip the outer one"
    if member.flag_bits & _ENCRYPTED_FLAG:
        return "it needs a password; unzip it first"
    # zipfile puts no bound on what one block of bzip2 or LZMA grows to.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "it is compressed in an unusual way; unzip it first"
    return None


def _placed(item: Item, member: ZipInfo) -> Item:
    """The zip is one source, so a ref has to say which of its files it is from."""
    if not isinstance(item, Record | EpisodeRecord):
        return item
    path = _path(member)
    if is_document(format_of(path) or ""):
        return replace(item, ref=str(path), at=item.at or _modified(member))
    return replace(item, ref=f"{path}#{item.ref}") if item.ref else item


def _modified(member: ZipInfo) -> datetime | None:
    try:
        modified = datetime(*member.date_time).astimezone()
    except ValueError:
        return None
    # 1980 is what a zip says when it has no date.
    return modified if modified.year > 1980 else None
