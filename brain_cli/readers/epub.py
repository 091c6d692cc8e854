"""An EPUB book: a note for each chapter, in reading order."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from bs4.element import Tag

from brain_cli.errors import InputError
from brain_cli.model import Item
from brain_cli.readers import exported, html_text, package
from brain_cli.readers.encoding import decode
from brain_cli.readers.source import Source
from brain_cli.readers.strings import one_line
from brain_cli.readers.times import time_or_none


def read_epub(source: Source) -> Iterator[Item]:
    with package.opened(source, "an EPUB book") as parts:
        root = package.xml(parts, "META-INF/container.xml").find("rootfile")
        book = package.xml(parts, path := str(root.get("full-path")) if root else "")
        files = {item.get("id"): item for item in book.find_all("item")}
        spine = [files[ref.get("idref")] for ref in book.find_all("itemref")]
        chapters = [_path(path, item, "href") for item in spine if not _is_contents(item)]
        if not chapters:
            raise InputError("not an EPUB book, or one with no chapters")
        locks = package.xml(parts, "META-INF/encryption.xml").find_all("CipherReference")
        if {_path("", lock, "URI") for lock in locks}.intersection(chapters):
            raise InputError("the book is locked with DRM")
        contents = [_path(path, item, "href") for item in files.values() if _is_contents(item)]
        names = {file: name for one in contents for file, name in reversed([*_named(parts, one)])}
        title, notes = package.text_of(book, "title"), exported.Notes("epub", source)
        identity = package.text_of(book, "identifier"), title or source.stem
        at = time_or_none(package.text_of(book, "date"))
        for chapter in chapters:
            page = html_text.parse(html_text.with_end_tags(decode(parts.read(chapter))))
            heading = page.find(("h1", "h2", "h3"))
            name = names.get(chapter) or (one_line(heading.get_text(" ")) if heading else "")
            if text := html_text.to_markdown(page):
                both = ": ".join(dict.fromkeys(filter(None, (title, name))))
                yield notes.record((identity, chapter), text, both, at=at)
        pictures = (i for i in files.values() if str(i.get("media-type")).startswith("image/"))
        yield from (exported.ATTACHMENT for _ in pictures)


def _is_contents(item: Tag) -> bool:
    return "nav" in str(item.get("properties")).split() or "ncx" in str(item.get("media-type"))


def _path(beside: str, tag: Tag, attribute: str) -> str:
    target = unquote(str(tag.get(attribute)).partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(beside), target))


def _named(parts: ZipFile, contents: str) -> Iterator[tuple[str, str]]:
    """Each file in a table of contents, of EPUB 3 or of EPUB 2, with its name there."""
    page = package.xml(parts, contents)
    for link in (page.find("nav") or page).find_all("a"):
        yield _path(contents, link, "href"), one_line(link.get_text())
    for point in page.find_all("navPoint"):
        if target := point.find("content"):
            yield _path(contents, target, "src"), package.text_of(point, "text")
