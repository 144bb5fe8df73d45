"""compile_kernels.py NVJITLINK NVFATBIN REGISTERS CAPABILITY SOURCE RESULT

Compiles one fat binary's PTX, with at most that many registers for a thread.
The first two are NVIDIA's libraries, the compiler and the packer. Neither needs a card or a driver.
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path
from typing import Any

INPUT_IS_FAT_BINARY = 4


def _call(function: Any, *arguments: object) -> None:
    if status := function(*arguments):
        sys.exit(f"{function.__name__} failed with status {status}")


def _fetch(handle: c_void_p, get_size: Any, get: Any) -> bytes:
    size = c_size_t()
    _call(get_size, handle, byref(size))
    buffer = ctypes.create_string_buffer(size.value)
    _call(get, handle, buffer)
    return buffer.raw


def compile_ptx(
    compiler: ctypes.CDLL, architecture: bytes, registers: bytes, source: bytes
) -> bytes:
    job = c_void_p()
    options = (c_char_p * 2)(b"-arch=sm_" + architecture, b"-maxrregcount=" + registers)
    _call(compiler.nvJitLinkCreate, byref(job), len(options), options)
    size = c_size_t(len(source))
    failed = compiler.nvJitLinkAddData(job, INPUT_IS_FAT_BINARY, source, size, b"cntk")
    if failed or compiler.nvJitLinkComplete(job):
        log = _fetch(job, compiler.nvJitLinkGetErrorLogSize, compiler.nvJitLinkGetErrorLog)
        sys.exit(log.decode(errors="replace").strip("\0\n"))
    return _fetch(job, compiler.nvJitLinkGetLinkedCubinSize, compiler.nvJitLinkGetLinkedCubin)


def pack(packer: ctypes.CDLL, architecture: bytes, code: bytes) -> bytes:
    job = c_void_p()
    _call(packer.nvFatbinCreate, byref(job), (c_char_p * 1)(b"-compress=false"), c_size_t(1))
    _call(packer.nvFatbinAddCubin, job, code, c_size_t(len(code)), architecture, b"cntk")
    return _fetch(job, packer.nvFatbinSize, packer.nvFatbinGet)


def main(
    compiler: str, packer: str, registers: str, capability: str, source: str, result: str
) -> None:
    architecture = capability.replace(".", "").encode()
    code = compile_ptx(
        ctypes.CDLL(compiler), architecture, registers.encode(), Path(source).read_bytes()
    )
    Path(result).write_bytes(pack(ctypes.CDLL(packer), architecture, code))


if __name__ == "__main__":
    main(*sys.argv[1:])
