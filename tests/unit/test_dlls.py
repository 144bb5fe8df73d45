"""The imitation of Windows' loader. tests/integration/windows has it on CNTK's own DLLs."""

import struct

from support import write

from cntk_env.system.dlls import Loader, read

AMD64, I386 = 0x8664, 0x14C


def dll(path, imports=(), delayed=(), machine=AMD64):
    """Writes the least that is a DLL: its headers, and one section with the two import tables."""
    start, image = 0x1000, bytearray(0x2000)
    thunks, delay_table, names = start + 0x400, start + 0x200, start + 0x500
    struct.pack_into("<Q", image, thunks, 1 << 63 | 1)  # one function, by its number
    for number, name in enumerate([*imports, *delayed]):
        at = names + 0x40 * number
        image[at : at + len(name)] = name.encode()
        if name in imports:
            struct.pack_into("<5I", image, start + 20 * number, thunks, 0, 0, at, thunks)
        else:
            row = delay_table + 32 * (number - len(imports))
            struct.pack_into("<5I", image, row, 1, at, 0, thunks, thunks)
    struct.pack_into("<2s58xI4sHH12xHH", image, 0, b"MZ", 64, b"PE", machine, 1, 240, 0x2022)
    struct.pack_into("<H30xII16xII44xI", image, 88, 0x20B, 0x1000, 0x200, 0x2000, 0x200, 16)
    struct.pack_into("<II", image, 200 + 8 * 1, start, 0x200)
    struct.pack_into("<II", image, 200 + 8 * 13, delay_table, 0x200)
    struct.pack_into("<8s4I", image, 328, b".idata", 0x1000, start, 0x1000, start)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(image)
    return path


def test_delayed_imports_count_and_api_sets_do_not(tmp_path):
    path = dll(tmp_path / "a.dll", ["MKLML.dll", "api-ms-win-crt-heap-l1-1-0.dll"], ["msmpi.dll"])
    assert read(path).needed == ("mklml.dll", "msmpi.dll")
    assert read(write(tmp_path / "page.dll", "<html>")) is None


def test_it_searches_in_windows_order_and_goes_on_after_a_missing_one(tmp_path):
    top = dll(tmp_path / "top.dll", ["gone.dll", "near.dll", "both.dll"], ["wide.dll"])
    near = dll(tmp_path / "program/near.dll", ["gone.dll"])
    in_system = dll(tmp_path / "windows/System32/both.dll", ["its-own-business.dll"])
    for name in ("near", "both"):
        dll(tmp_path / f"first/{name}.dll")
    dll(tmp_path / "first/wide.dll", machine=I386)
    wide = dll(tmp_path / "second/wide.dll")

    path = [tmp_path / "first", tmp_path / "second"]
    loader = Loader(tmp_path / "program/python.exe", tmp_path / "windows", path)
    loader.open([top])
    assert [found.path for found in loader.found.values()] == [near, in_system, wide, top]
    assert loader.missing == {"gone.dll": ["top.dll", "near.dll"]}
    assert loader.users("gone.dll") == ["near.dll", "top.dll"]
