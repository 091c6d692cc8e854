"""Splits delimited text into rows, and finds the header among them."""

import csv
import re
from collections.abc import Iterator, Sequence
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
            yield mended or Row(start + 1, [], _fault(error))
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


def _fault(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is longer than {MAX_NOTE_CHARS:,} characters"
    return 'a quote is out of place; write " inside a quoted cell as ""'


def find_header(lines: Sequence[str], usual_delimiter: str) -> Header:
    """The row, under whichever delimiter, that names the most fields, with a text among them."""
    declared = _DECLARED_DELIMITER.fullmatch(lines[0]) if lines else None
    delimiters = declared[1] if declared else dict.fromkeys(usual_delimiter + _DELIMITERS)
    head = ["\n" if declared else lines[0], *lines[1:_HEAD_LINES]] if lines else []
    candidates = [
        Header(row, delimiter)
        for delimiter in delimiters
        for row in _possible_headers(list(islice(rows(head, delimiter), MAX_TITLE_ROWS + 1)))
    ]
    if not candidates:
        raise InputError("the table is empty")
    if headers := [header for header in candidates if _names_a_text(header.row)]:
        return max(headers, key=_fitness)
    widest = max(candidates, key=lambda header: len(header.row.cells)).row
    raise InputError(
        f"no column holds the notes (the header has {', '.join(map(quoted, widest.cells[:8]))}); "
        'name one "text", or use --format lines for a note from each line'
    )


def _possible_headers(head: list[Row]) -> Iterator[Row]:
    """Title rows are narrower than the table, so the header comes no later than a full row."""
    widths = [sum(bool(cell.strip()) for cell in row.cells) for row in head]
    for row, width in zip(head, widths, strict=True):
        if not row.fault:
            yield row
        if width == max(widths) and width > 2:
            return


def _names_a_text(row: Row) -> bool:
    fields = field_positions(tuple(row.cells))
    return "text" in fields or ("question" in fields and "answer" in fields)


def _fitness(header: Header) -> tuple[int, int, int]:
    cells = header.row.cells
    return len(field_positions(tuple(cells))), -header.row.line, len(cells)
