"""Short ways to read bytes, and to build the binary formats."""

import io
import json
import zipfile
from datetime import datetime

from brain_cli.model import Notice, Record, Skipped
from brain_cli.readers import read


def items(data, format, name="notes"):
    return list(read(io.BytesIO(data.encode() if isinstance(data, str) else data), name, format))


def records(data, format, name="notes"):
    """The records of input in which nothing is skipped."""
    found = items(data, format, name)
    assert not of_type(Skipped, found)
    return [item for item in found if not isinstance(item, Notice)]


def only(data, format, name="notes"):
    (item,) = items(data, format, name)
    return item


def of_type(kind, found):
    return [item for item in found if isinstance(item, kind)]


def texts(found):
    return [record.text for record in of_type(Record, found)]


def local(*parts):
    return datetime(*parts).astimezone()


def json_lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (2023, 5, 6, 7, 8, 10))
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def pdf(*pages, password=None):
    from pypdf import PdfWriter
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = PdfWriter()
    for text in pages:
        page = writer.add_blank_page(300, 300)
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        content = StreamObject()
        content.set_data(f"BT /F1 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner")
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()
