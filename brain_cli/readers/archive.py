"""Zip files: an export, or a folder of notes. Nothing is unpacked to disk."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath
from typing import BinaryIO, NamedTuple, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from brain_cli.errors import InputError
from brain_cli.model import EpisodeRecord, Item, Record, Skipped
from brain_cli.readers.companions import is_companion
from brain_cli.readers.dispatch import read
from brain_cli.readers.folders import is_private, of_unknown_format
from brain_cli.readers.formats import format_of, is_document, is_keyed_document
from brain_cli.readers.limits import MAX_UNZIPPED_BYTES, MAX_ZIP_FILES, MEGABYTE
from brain_cli.readers.source import Source, start_of
from brain_cli.readers.strings import clean

_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.jsonl?")
_ENCRYPTED_FLAG = 0x1
_UTF8_NAME_FLAG = 0x800
_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
)
# Documents that are zips, for one that comes through a pipe or under another name.
_PACKAGES = {"word/document.xml": "docx", "META-INF/container.xml": "epub"}


class _Member(NamedTuple):
    archive: ZipFile
    info: ZipInfo
    path: PurePosixPath
    """From the outermost zip."""
    place: zipfile.Path

    @property
    def is_chats(self) -> bool:
        return bool(_CONVERSATIONS.fullmatch(self.path.name))


def read_zip(source: Source) -> Iterator[Item]:
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(ZipFile(stream := source.seekable()))
        except _DAMAGE as error:
            raise InputError("not a zip file, or a damaged one") from error
        if package := next((_PACKAGES[n] for n in archive.namelist() if n in _PACKAGES), None):
            yield from read(stream, source.name, package)
            return
        outer = _within_limits(sorted(_members(archive, PurePosixPath()), key=lambda m: m.path))
        members = _within_limits([inner for one in outer for inner in _opened(one, stack)])
        # The rest of a chat export is account details, and the same chats again as a web page.
        members = [member for member in members if member.is_chats] or _without_companions(members)
        if not any(format_of(member.path) for member in members):
            raise InputError("the zip holds no file of a known format")
        for member in members:
            yield from _read_member(member, f"{source.name}/{member.path}")


def _members(archive: ZipFile, folder: PurePosixPath) -> Iterator[_Member]:
    root = zipfile.Path(archive)
    for info in archive.infolist():
        path = _path(info)
        if not info.is_dir() and path.name and not any(map(is_private, (path, *path.parents))):
            yield _Member(archive, info, folder / path, zipfile.Path(root.root, info.filename))


def _opened(member: _Member, stack: ExitStack) -> list[_Member]:
    """Notion and ChatGPT's Privacy Portal put a zip in a zip. It is read in its own order."""
    if format_of(member.path) == "zip" and not _refusal(member.info):
        with suppress(*_DAMAGE):
            inner = ZipFile(stack.enter_context(member.archive.open(member.info)))
            return list(_members(inner, member.path))
    return [member]


def _within_limits(members: list[_Member]) -> list[_Member]:
    read = [member for member in members if format_of(member.path)]
    if len(read) > MAX_ZIP_FILES:
        raise InputError(f"the zip holds more than {MAX_ZIP_FILES:,} files; unzip it first")
    # A member cannot yield more than its stated size: zipfile stops there.
    if sum(member.info.file_size for member in read) > MAX_UNZIPPED_BYTES:
        limit = MAX_UNZIPPED_BYTES // MEGABYTE
        raise InputError(f"the zip unpacks to more than the limit of {limit:,} MB; unzip it first")
    return members


def _without_companions(members: list[_Member]) -> list[_Member]:
    files = {member.path: member for member in members}
    folders = {folder for path in files for folder in path.parents}

    def start(path: PurePosixPath) -> bytes | None:
        if path in files and not _refusal(files[path].info):
            return start_of(files[path].place, 65_536)
        return b"" if path in folders else None

    return [member for member in members if not is_companion(member.path, start)]


def _path(member: ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME_FLAG:
        # macOS writes UTF-8 names without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = clean(name).replace("\\", "/").split("/")
    return PurePosixPath(*(part for part in parts if part != ".."))


def _read_member(member: _Member, where: str) -> Iterator[Item]:
    if not (format_ := format_of(member.path)):
        yield of_unknown_format(member.path)
    elif refusal := _refusal(member.info):
        yield Skipped(where, refusal)
    elif format_ == "zip":
        yield Skipped(where, "this zip is damaged, or is inside two others; unzip the outer one")
    else:
        try:
            with member.archive.open(member.info) as stream:
                for item in read(cast(BinaryIO, stream), where, None, member.place):
                    yield item if member.is_chats else _placed(item, member)
        except _DAMAGE:
            yield Skipped(where, "this part of the zip is damaged")


def _refusal(member: ZipInfo) -> str | None:
    if member.flag_bits & _ENCRYPTED_FLAG:
        return "it needs a password; unzip it first"
    # zipfile puts no bound on what one block of bzip2 or LZMA grows to.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "it is compressed in an unusual way; unzip it first"
    return None


def _placed(item: Item, member: _Member) -> Item:
    """The zip is one source, so a ref has to say which of its files it is from."""
    if not isinstance(item, Record | EpisodeRecord):
        return item
    path = member.path
    if isinstance(item, Record) and item.key:
        ref = str(path) if is_keyed_document(format_of(path)) else None
        return replace(item, ref=ref, at=item.at or _modified(member.info))
    if is_document(format_of(path) or ""):
        return replace(item, ref=str(path), at=item.at or _modified(member.info))
    return replace(item, ref=f"{path}#{item.ref}") if item.ref else item


def _modified(member: ZipInfo) -> datetime | None:
    try:
        modified = datetime(*member.date_time).astimezone()
    except ValueError:
        return None
    # 1980 is what a zip says when it has no date.
    return modified if modified.year > 1980 else None
