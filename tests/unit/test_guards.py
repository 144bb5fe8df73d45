"""The guards' reading of text files, without CNTK. integration/test_readers.py has the judge."""

from pathlib import Path

import pytest
from python import text_files
from python.ctf import TextFormatFile
from python.image_map import ImageMap
from support import write

pytestmark = pytest.mark.filterwarnings("ignore")
CTF, MAP = b"|x 1 2.5\n|x 3 4\n", b"a b.png\t1\nc.png\t0\n"


def opened(kind, data):
    Path("data").write_bytes(data)
    return TextFormatFile("data", {b"x": (2, False)}, False) if kind == CTF else ImageMap("data", 2)


def as_cntk_gets_it(file):
    return b"".join(file.cleaned()) if file.needs_cleaning() else Path(file.name).read_bytes()


@pytest.mark.parametrize("block", [16, text_files.BLOCK])
@pytest.mark.parametrize("tidy", [CTF, MAP])
@pytest.mark.parametrize(
    "save",
    [
        lambda data: data + b"\n \n",
        lambda data: data.replace(b"\n", b"\n\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: b"\xef\xbb\xbf" + data + b"\n",
    ],
)
def test_a_file_as_it_is_saved_becomes_the_tidy_one(monkeypatch, tidy, save, block):
    monkeypatch.setattr(text_files, "BLOCK", block * 2)
    assert as_cntk_gets_it(opened(tidy, save(tidy * 3))) == tidy * 3


@pytest.mark.parametrize(
    ("line", "read_as"),
    [(b"|x 1,5 2\n", b"|x 1.5 2\n"), (b"|x 1,234 5\n", None), (b"|x 1,2\n", None)],
)
def test_a_comma_is_a_point_only_if_it_can_be_nothing_else(line, read_as):
    assert as_cntk_gets_it(opened(CTF, line)) == (read_as or line)


def test_a_blank_line_that_shifts_the_rows_forbids_joining():
    as_cntk_gets_it(file := opened(CTF, CTF + b"\n" + CTF))
    with pytest.raises(RuntimeError, match="line 3: this file is joined"):
        file.require_numbering(is_any_mended=True)


def test_a_path_of_windows_is_found_beside_the_map():
    write(Path("cat/0.png"))
    assert as_cntk_gets_it(opened(MAP, b"C:\\d\\cat\\0.png\t1\n")) == b"./cat/0.png\t1\n"
