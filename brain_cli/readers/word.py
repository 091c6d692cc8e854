"""Word's .docx: one note, with its footnotes and comments at the end."""

import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

import mammoth

from brain_cli.errors import InputError
from brain_cli.model import Item, Record
from brain_cli.readers import html_text, package
from brain_cli.readers.exported import ATTACHMENT
from brain_cli.readers.source import Source
from brain_cli.readers.strings import distinct, note_text, one_line
from brain_cli.readers.times import time_or_none

_STYLES = "comment-reference => sup\np[style-name='Title'] => h1.title:fresh"
_ATTACHED = ("word/media/", "word/embeddings/")
_FIELD = re.compile(rb"</?w:fldSimple\b[^>]*>|<w:rt>.*?</w:rt>", re.DOTALL)
_EQUATION = re.compile(rb"<(m:oMath(?:Para)?)\b[^>]*>.*?</\1>", re.DOTALL)
_RUBY = re.compile(rb"<w:ruby>.*?</w:ruby>", re.DOTALL)


def _plainer(parts: ZipFile) -> io.BytesIO:
    """With its fields, equations and ruby as plain runs, since mammoth passes over those."""

    def words(match: re.Match[bytes]) -> bytes:
        return b"<w:t>%s</w:t>" % re.sub(rb"<[^>]*>", b"", match[0])

    with ZipFile(buffer := io.BytesIO(), "w") as copy:
        for name in (name for name in parts.namelist() if name.endswith((".xml", ".rels"))):
            xml = _RUBY.sub(words, _FIELD.sub(b"", parts.read(name)))
            copy.writestr(name, _EQUATION.sub(lambda m: b"<w:r>%s</w:r>" % words(m), xml))
    return buffer


def read_docx(source: Source) -> Iterator[Item]:
    with package.opened(source, "a Word document") as parts:
        about = package.xml(parts, "docProps/core.xml")
        attached = [name for name in parts.namelist() if name.startswith(_ATTACHED)]
        margins = [n for n in parts.namelist() if n.startswith(("word/header", "word/footer"))]
        lines = distinct(
            "".join(run.get_text() for run in paragraph.find_all("t"))
            for name in margins
            for paragraph in package.xml(parts, name).find_all("p")
        )
        try:
            markup = mammoth.convert_to_html(
                _plainer(parts), style_map=_STYLES, convert_image=lambda _: []
            )
        except Exception as error:  # mammoth raises every kind of error for a damaged file.
            raise InputError("not a Word document, or a damaged one") from error
    page = html_text.parse(markup.value)
    for back in page.select('a[href*="note-ref-"], a[href^="#comment-ref-"]'):
        back.extract()
    first = page.select_one("body > h1:first-child")
    title = package.text_of(about, "title") or (first and one_line(first.get_text())) or source.stem
    text = "\n\n".join(
        [html_text.to_markdown(page), *(line for line in lines if not line.isdigit())]
    )
    yield Record(
        note_text(text.strip() or title or ""),
        title,
        distinct(package.text_of(about, "keywords").replace(";", ",").split(",")),
        at=time_or_none(package.text_of(about, "created")),
    )
    yield from [ATTACHMENT] * len(attached)
