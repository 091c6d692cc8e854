"""CSV and TSV as spreadsheets save them: a record for each row."""

import io
import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from brain_cli.model import Item, Notice, Skipped
from brain_cli.readers.encoding import decode_noting
from brain_cli.readers.field_names import bare_name, field_positions
from brain_cli.readers.records import record_from
from brain_cli.readers.source import Source
from brain_cli.readers.strings import quoted, unfenced
from brain_cli.readers.table_rows import Header, Row, find_header, rows
from brain_cli.readers.times import settle_day_first

_SPREADSHEET_DAY = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_NO_VALUE = ("n/a", "#n/a", "na", "nan", "nat", "null", "none", "-", "\\n")


def read_csv(source: Source) -> Iterator[Item]:
    return _read_table(source, ",")


def read_tsv(source: Source) -> Iterator[Item]:
    return _read_table(source, "\t")


def _read_table(source: Source, usual_delimiter: str) -> Iterator[Item]:
    text = yield from decode_noting(source.whole(), source.name)
    lines = list(io.StringIO(unfenced(text)))
    header = find_header(lines, usual_delimiter)
    columns = _columns(header.row.cells)
    for remark in _remarks(lines, header, columns):
        yield Notice(source.line(header.row.line), remark)
    dates = (_fields(row.cells, columns)["at"] for row in _body(lines, header))
    day_first = settle_day_first(dates) if "at" in columns else None
    for row in _body(lines, header):
        where = source.line(row.line)
        if row.fault:
            yield Skipped(where, row.fault)
        else:
            yield record_from(_fields(row.cells, columns), where, day_first=day_first)


def _columns(names: list[str]) -> Mapping[str, int]:
    """Where each field is; and the time of day, if it has a column beside the date's."""
    columns = dict(field_positions(tuple(names)))
    for position, name in enumerate(names):
        if bare_name(name) == "time" and bare_name(names[columns["at"]]) in ("date", "day"):
            columns["time"] = position
    return columns


def _remarks(lines: list[str], header: Header, columns: Mapping[str, int]) -> Iterator[str]:
    if header.has_title_rows:
        yield "this line is taken as the header, and the lines above it are left out"
    names = enumerate(name.strip() for name in header.row.cells)
    if unused := [name for position, name in names if name and position not in columns.values()]:
        yield f"these columns are left out: {', '.join(map(quoted, unused[:20]))}"
    if next(_body(lines, header), None) is None:
        yield "there are no rows under the header"


def _body(lines: list[str], header: Header) -> Iterator[Row]:
    names = header.row.cells
    for row in rows(lines, header.delimiter):
        # Files that were joined together repeat their header.
        if row.line <= header.row.line or (row.cells == names and len(names) > 1):
            continue
        if not any(cell.strip() for cell in row.cells[len(names) :]):
            yield row
        elif len(names) == 1 and not lines[row.line - 1].startswith('"'):
            yield Row(row.line, [lines[row.line - 1].strip()])
        else:
            fault = f"{len(row.cells)} cells under {len(names)} headings"
            yield Row(row.line, [], f"{fault}; put quotes round text with {header.delimiter!r}")


def _fields(cells: list[str], columns: Mapping[str, int]) -> dict[str, str]:
    fields = {
        field: cells[position].strip() if position < len(cells) else ""
        for field, position in columns.items()
    }
    for field in ("at", "time", "confidence"):
        if fields.get(field, "").lower() in _NO_VALUE:
            fields[field] = ""
    if fields.get("at"):
        fields["at"] = f"{_as_date(fields['at'])} {fields.get('time', '')}"
    return fields


def _as_date(cell: str) -> str:
    """A date cell that has lost its format is saved as a count of days."""
    if not _SPREADSHEET_DAY.fullmatch(cell):
        return cell
    seconds = round(float(cell.replace(",", ".")) * 86_400)
    return (_SPREADSHEET_EPOCH + timedelta(seconds=seconds)).isoformat().removesuffix("T00:00:00")
