"""Runs a module's cases, each in a child process and an empty folder, and prints the failures."""

import json
import os
import shutil
import struct
import tempfile
import traceback
import warnings
import zlib

import cntk


def save(name, data):
    with open(name, "wb") as stream:
        stream.write(data)
    return name


def grey_png(name, level):
    def chunk(data):
        return (
            struct.pack(">I", len(data) - 4)
            + data
            + struct.pack(">I", zlib.crc32(data) & 0xFFFFFFFF)
        )

    header = b"IHDR" + struct.pack(">2I5B", 8, 8, 8, 0, 0, 0, 0)
    rows = b"IDAT" + zlib.compress(struct.pack("9B", 0, *[level] * 8) * 8)
    return save(name, b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, rows, b"IEND"))))


def small_model():
    return cntk.layers.Dense(2, init=0.25)(cntk.input_variable(3, name="x"))


def refusal(action, *arguments, **options):
    try:
        action(*arguments, **options)
    except (RuntimeError, ValueError, ImportError) as error:
        return str(error).split("[CALL STACK]")[0]
    raise AssertionError("it was not refused: {!r}".format(arguments))


def same(found, right):
    assert found == right, "{!r} is not {!r}".format(found, right)


def has(text, *words):
    assert all(word in text for word in words), text


def main(names):
    warnings.simplefilter("ignore")
    cases, failures = sorted(name for name in names if name.startswith("case_")), {}
    for name in cases:
        folder = tempfile.mkdtemp()
        with tempfile.TemporaryFile() as report:
            if not os.fork():
                os.chdir(folder)
                try:
                    names[name]()
                except BaseException:
                    os.write(report.fileno(), repr(traceback.format_exc()).encode("utf-8"))
                    os._exit(1)
                os._exit(0)
            if os.wait()[1]:
                report.seek(0)
                failures[name] = report.read().decode("utf-8") or "it crashed"
        shutil.rmtree(folder.encode())
    print("\n" + json.dumps({"count": len(cases), "failures": failures}))
