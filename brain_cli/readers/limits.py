"""How much input is too much. The figures are also in docs/importing.md."""

MEGABYTE = 1_000_000

MAX_NOTE_CHARS = 2_000_000
MAX_NOTE_BYTES = 4 * MAX_NOTE_CHARS + 4
"""A longer text file cannot fit in a note, whatever its encoding."""

MAX_LINE_BYTES = 32 * MEGABYTE
"""Room for the longest note with every character escaped as JSON."""

MAX_FILE_BYTES = 500 * MEGABYTE
"""For formats that are read whole."""

MAX_STREAMED_BYTES = 100_000 * MEGABYTE
MAX_MESSAGE_BYTES = 50 * MEGABYTE
MAX_PACKAGE_TEXT_BYTES = 50 * MEGABYTE
MAX_HTML_BYTES = 20 * MEGABYTE
MAX_UNZIPPED_BYTES = 2_000 * MEGABYTE
MAX_ZIP_FILES = 100_000
MAX_FRONT_MATTER_CHARS = 100_000
MAX_TITLE_ROWS = 50

MAX_NESTING = 100
"""For folders, and for lists and quotations in Markdown."""
