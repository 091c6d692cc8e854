import pytest

from brain_cli.errors import InputError
from brain_cli.readers import decode
from tests.readers.support import items


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("text", ["plain words", "Żółw → 🐢", "Ключ от сарая", "周末去市场"])
def test_unicode(text, encoding):
    assert decode(f"{text}\r\n".encode(encoding)) == f"{text}\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("café", "cp1252"),
        ("Größe ändern – “so” für 5 €, à côté de l’été", "cp1252"),
        ("Zażółć gęślą jaźń, klucz leży pod niebieską doniczką", "cp1250"),
        ("Привет мир", "cp1251"),
        ("Ключ от сарая лежит под синим горшком", "koi8_r"),
        ("Το κλειδί είναι κάτω από τη γλάστρα", "cp1253"),
        ("明日は図書館で会議です", "cp932"),
    ],
)
def test_a_legacy_code_page_is_guessed_and_named(text, encoding):
    notice, record = items(text.encode(encoding), "text")
    assert record.text == text
    assert "not UTF-8, so read as" in notice.problem


def test_a_bad_byte_is_never_passed_in_silence():
    notice, _ = items("Żółw ".encode() + b"\xff", "text")
    assert "not UTF-8" in notice.problem


def test_terminal_output_is_text():
    assert decode(b"\x1b[2Jdone\x07") == "\x1b[2Jdone\x07"


def test_a_stray_nul_is_dropped():
    assert decode(b"word " * 20 + b"\0.") == "word " * 20 + "."


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\0\1\2\3", bytes(100), bytes(range(1, 256))]
)
def test_binary_data_is_refused(data):
    with pytest.raises(InputError, match="binary"):
        decode(data)
