import pytest

from brain_cli.model import EpisodeRecord, Notice, Record, Skipped
from tests.readers.support import items, local, of_type, only, records, texts

PLAIN = 'text,tags,at\n"Café, then home",a|b,2024-03-10\n"Two\n""lines""",,2024-03-25\n'
SEMICOLONS = (
    'Note;Labels;Created At\nCafé, then home;a,b;10.03.2024\n"Two\n""lines""";;25.03.2024\n'
)
FORMS = {
    "plain": PLAIN,
    "bom and crlf": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "utf-16": PLAIN.encode("utf-16"),
    "windows": PLAIN.encode("cp1252"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title rows": "Notes,,\nExported,2024-04-01,\n,,\n" + PLAIN,
    "empty rows": PLAIN.replace("10\n", "10\n\n,,\n") + ",,\n",
    "month first": PLAIN.replace("2024-03-10", "3/10/24").replace("2024-03-25", "3/25/24"),
    "day counts": PLAIN.replace("2024-03-10", "45361").replace("2024-03-25", "45376"),
    "padded": PLAIN.replace('",a', '" , a').replace(",tags,", " , tags , "),
    "fenced": f"```csv\n{PLAIN}```\n",
}


@pytest.mark.parametrize("data", FORMS.values(), ids=FORMS)
def test_the_forms_that_spreadsheets_save(data):
    assert records(data, "csv") == [
        Record("Café, then home", tags=("a", "b"), at=local(2024, 3, 10)),
        Record('Two\n"lines"', at=local(2024, 3, 25)),
    ]


@pytest.mark.parametrize("others", ["b,03/04/2024", "b,25/03/2024\nc,03/25/2024"])
def test_a_date_that_the_column_does_not_settle_is_named(others):
    skipped = items(f"text,date\na,01/02/2024\n{others}", "csv", "n.csv")[0]
    assert skipped.source == "n.csv:2"
    assert "2024-02-01 or 2024-01-02" in skipped.reason


def test_date_and_time_columns_are_joined():
    assert only("Date,Time,Entry\n2024-03-10,2:30 PM,a", "csv").at == local(2024, 3, 10, 14, 30)


def test_what_is_left_out_is_named():
    title, columns, record = items("My list\ntext,mood\na,calm", "csv")
    assert (title.source, record) == ("notes:2", Record("a"))
    assert columns == Notice("notes:2", "these columns are left out: 'mood'")


def test_a_table_with_no_text_column_says_what_to_do():
    skipped = only("kind,amount\nnote,3\nnote,4", "csv")
    assert "'kind', 'amount'" in skipped.reason
    assert '"text"' in skipped.reason


@pytest.mark.parametrize("row", ['"never closed,x', "one, too many,x", ",x"])
def test_a_bad_row_does_not_take_others_with_it(row):
    found = items(f'text,tags\na,x\n{row}\nb,x\n"c",x\n', "csv")
    assert texts(found) == ["a", "b", "c"]
    assert [skipped.source for skipped in of_type(Skipped, found)] == ["notes:3"]


def test_a_single_column_keeps_its_commas():
    assert texts(records("text\nnote, buy milk\neggs", "csv")) == ["note, buy milk", "eggs"]


def test_quotes_in_unquoted_tsv_are_text():
    assert only('text\tref\n"Soon" they said\t1', "tsv") == Record('"Soon" they said', ref="1")


def test_a_long_cell_is_read():
    assert len(only("text\n" + "a" * 200_000, "csv").text) == 200_000


def test_episodes():
    assert only("question,answer,confidence\nQ,A,80%", "csv") == EpisodeRecord("Q", "A", (), 0.8)
