# ruff: noqa: E501 - markup reads best unbroken.
"""Builds small exports, as each program documents its format."""

import json

from tests.readers.support import zipped

PAGE, OTHER_PAGE = "0123456789abcdef" * 2, "fedcba9876543210" * 2
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def enex(*notes):
    doctype = '<!DOCTYPE en-export SYSTEM "http://127.0.0.1:9/evernote-export4.dtd">'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{doctype}\n<en-export>{"".join(notes)}</en-export>'


def evernote(title, body, more="", created="20240310T090000Z"):
    content = f'<?xml version="1.0"?><!DOCTYPE en-note SYSTEM "x.dtd"><en-note>{body}</en-note>'
    return (
        f"<note><title>{title}</title><content><![CDATA[{content}]]></content>"
        f"<created>{created}</created>{more}</note>"
    )


def keep(title, **fields):
    note = {
        "isTrashed": False,
        "title": title,
        "createdTimestampUsec": 1710061200000000 + len(title),
    }
    return json.dumps(note | fields)


def message(number, body, *headers, subject="Roof", sender="Ana Ruiz <ana@example.org>"):
    lines = [
        f"From: {sender}", f"Subject: {subject}", f"Message-ID: <{number}@example.org>",
        "Date: Sun, 10 Mar 2024 09:00:00 +0000", *headers,
    ]  # fmt: skip
    return "\n".join([*lines, "", body, ""])


def mbox(*messages):
    return "".join(
        f"From 1@example.org Sun Mar 10 09:00:00 +0000 2024\n{one}\n" for one in messages
    )


def docx():
    def paragraph(text, style="", more=""):
        styled = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' * bool(style)
        return f"<w:p>{styled}<w:r><w:t>{text}</w:t>{more}</w:r></w:p>"

    row = "<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>".format
    table = row(paragraph("Bed"), paragraph("Crop")) + row(paragraph("One"), paragraph("Leeks"))
    body = paragraph("Plot plan", "Heading1") + paragraph(
        "Dig", more='<w:footnoteReference w:id="1"/>'
    )
    return zipped({
        "word/document.xml": f"<w:document {WORD}><w:body>{body}<w:tbl>{table}</w:tbl></w:body></w:document>",
        "word/footnotes.xml": f'<w:footnotes {WORD}><w:footnote w:id="1">{paragraph("In March")}</w:footnote></w:footnotes>',
        "word/header1.xml": f"<w:hdr {WORD}>{paragraph('Draft')}</w:hdr>",
        "docProps/core.xml": '<c xmlns:d="d"><d:created>2024-03-10T09:00:00Z</d:created></c>',
    })  # fmt: skip


def epub(**more):
    chapter = '<?xml version="1.0"?><html><head><title/></head><body>{}</body></html>'.format
    return zipped({
        "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
        "b/book.opf": """<package xmlns:dc="dc"><dc:title>Bees</dc:title><dc:date>2020-05-01</dc:date>
            <item id="n" href="nav.xhtml" properties="nav"/><item id="1" href="z%201.xhtml"/>
            <item id="2" href="a.xhtml"/><itemref idref="n"/><itemref idref="1"/><itemref idref="2"/>
            </package>""",
        "b/nav.xhtml": chapter('<nav><a href="z%201.xhtml#top">Spring</a></nav>'),
        "b/z 1.xhtml": chapter("<p>They&nbsp;wake\nup.</p>"),
        "b/a.xhtml": chapter("<h1>Winter</h1><p>They clus&shy;ter.</p>"),
        **more,
    })  # fmt: skip
