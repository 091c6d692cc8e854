"""Splits delimited text into rows, and finds the header among them."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from brain_cli.errors import InputError
from brain_cli.readers.field_names import field_positions
from brain_cli.readers.limits import MAX_NOTE_CHARS, MAX_TITLE_ROWS
from brain_cli.readers.strings import quoted

_DELIMITERS = ",;\t|"
_DECLARED_DELIMITER = re.compile(r'"?sep=([^\w\n"])"?[,;\t]*\n?', re.IGNORECASE)
# Going back after an unclosed quote reads lines twice, so it cannot be done without end.
_MAX_RETREATS = 20
_HEAD_LINES = 1000


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class Header:
    row: Row
    delimiter: str
    has_title_rows: bool


def rows(lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    """The rows that are not blank."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_NOTE_CHARS))
    start = retreats = 0
    while start < len(lines):
        offset = start
        remaining = (lines[index] for index in range(offset, len(lines)))
        reader = csv.reader(remaining, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells):
                    yield Row(start + 1, cells)
                start = offset + reader.line_num
        except csv.Error as error:
            end = offset + reader.line_num
            retreats += end > start + 1
            mended = _mended(lines, start, end, delimiter)
            yield mended or _misquoted(lines[start], start + 1, delimiter, error)
            if not mended and retreats > _MAX_RETREATS and end > start + 1:
                yield Row(start + 2, [], f"lines up to {end} are inside a quote that never closes")
            start = end if mended or retreats > _MAX_RETREATS else start + 1


def _mended(lines: Sequence[str], start: int, end: int, delimiter: str) -> Row | None:
    """A row whose only fault is space between a closing quote and the delimiter."""
    padding = re.compile(f'" ++(?={re.escape(delimiter)}|$)')
    trimmed = [padding.sub('"', line) for line in lines[start:end]]
    try:
        (cells,) = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)
    except (csv.Error, ValueError):
        return None
    return Row(start + 1, cells)


def _misquoted(line: str, number: int, delimiter: str, error: csv.Error) -> Row:
    if "field limit" in str(error):
        return Row(number, [], f"a cell is longer than {MAX_NOTE_CHARS:,} characters")
    if delimiter == "\t" and "\t" in line:
        # Many programs write TSV with no quoting at all, so a quote is part of the text.
        return Row(number, line.rstrip("\n").split("\t"))
    return Row(number, [], 'a quote is out of place; close it, and write one inside a cell as ""')


def find_header(lines: Sequence[str], usual_delimiter: str) -> Header:
    """The row, under whichever delimiter, that names the most fields, with a text among them."""
    declared = _DECLARED_DELIMITER.fullmatch(lines[0]) if lines else None
    delimiters = declared[1] if declared else dict.fromkeys(usual_delimiter + _DELIMITERS)
    head = ["\n", *lines[1:_HEAD_LINES]] if declared else lines[:_HEAD_LINES]
    candidates = [header for each in delimiters for header in _possible_headers(head, each)]
    if not candidates:
        raise InputError("the table is empty")
    if headers := [header for header in candidates if _names_a_text(header.row)]:
        return max(headers, key=_fitness)
    names = max((header.row for header in candidates), key=_width).cells
    raise InputError(
        f"no column holds the notes (the header has {', '.join(map(quoted, names[:8]))}); "
        'name one "text", or use --format lines for a note from each line'
    )


def _possible_headers(lines: Sequence[str], delimiter: str) -> Iterator[Header]:
    head = [row for row in islice(rows(lines, delimiter), MAX_TITLE_ROWS + 1) if not row.fault]
    widest_above = 0
    for index, row in enumerate(head):
        # A title is narrower than its table. Lower down, one cell that says "note" is just data.
        if _width(row) > widest_above or len(_fields(row)) > 1:
            yield Header(row, delimiter, has_title_rows=index > 0)
        widest_above = max(widest_above, _width(row))


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _fields(row: Row) -> Mapping[str, int]:
    return field_positions(tuple(row.cells))


def _names_a_text(row: Row) -> bool:
    fields = _fields(row)
    return "text" in fields or ("question" in fields and "answer" in fields)


def _fitness(header: Header) -> tuple[int, bool, int, int]:
    row = header.row
    return len(_fields(row)), "text" in row.cells, _width(row), -row.line
