"""build.py ZIG DLLS DEVICE WORK: compiles cntk-runtime.dll for the CNTK in that folder of DLLs.

It runs on Linux and on Windows, with the clang and the linker inside Zig.

The library must follow Microsoft's conventions, or CNTK's exceptions would pass our destructors by.
So the target is Visual C++, though the headers are MinGW's and LLVM's, which Zig brings.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import link
from binaries import Dll, symbols_of

HERE = Path(__file__).absolute().parent
NATIVE = HERE.parent.parent
NAME = "cntk-runtime.dll"
TAKEOVERS = ("takeovers/*.cpp", "takeovers/windows/*.cpp")
OTHERS = ("kernels/*.cpp", "helpers/*.cpp", "abi/windows/*.cpp")
TARGET = "--target=x86_64-pc-windows-msvc"
HEADERS = ("libcxx/include", "include", "libc/include/any-windows-any", "libcxx")

# The Makefile explains the first line. C++20 gives containers their first value with no code.
FLAGS = """
    -O2 -Wall -Werror -ffp-contract=off -fno-trapping-math -fno-math-errno -fopenmp -Wno-pass-failed
    -std=c++20 -fno-c++-static-destructors -DRELEASE=270
"""
# These let the headers believe that the compiler is MinGW's.
AS_MINGW = """
    -fno-ms-compatibility -fms-extensions -fgnuc-version=4.2.1 -U_MSC_VER -U_MSC_FULL_VER
    -D__MINGW32__ -D__MINGW64__ -D__MSVCRT__ -D_UCRT -D__USE_MINGW_ANSI_STDIO=0
"""
# Zig leaves the settings of LLVM's standard library to whoever uses it.
STANDARD_LIBRARY = """
    ABI_VERSION=1 ABI_NAMESPACE=__1 HAS_THREADS HAS_MONOTONIC_CLOCK HAS_WIDE_CHARACTERS
    HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE DISABLE_VISIBILITY_ANNOTATIONS PSTL_BACKEND_SERIAL
    ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE REMOVE_TRANSITIVE_INCLUDES
"""
# All that we call of other DLLs than CNTK's.
IMPORTS = {
    "kernel32.dll": """
        AcquireSRWLockExclusive FlushInstructionCache GetCurrentProcess GetModuleHandleExA
        GetProcAddress LoadLibraryA LoadLibraryW ReleaseSRWLockExclusive SleepConditionVariableSRW
        VirtualProtect WakeAllConditionVariable
    """,
    "dbghelp.dll": "SymCleanup SymInitialize",
    "ntdll.dll": "__chkstk",
    "vcruntime140.dll": """
        __CxxFrameHandler3 __std_terminate _CxxThrowException _purecall memchr memcmp memcpy memmove
        memset strstr
    """,
    "ucrtbase.dll": """
        __stdio_common_vsprintf _create_locale _errno _strtod_l _write abort atoi ceil ceilf exp
        fclose fflush floor floorf fmaf fmax fmin fputc free fwrite getenv llround log malloc pow
        round strcmp strlen tanh wcslen
    """,
    "msvcp140.dll": "_Thrd_hardware_concurrency",
    "libiomp5md.dll": """
        __kmpc_for_static_fini __kmpc_for_static_init_8 __kmpc_fork_call kmp_get_library
        omp_get_max_threads omp_get_thread_limit omp_set_num_threads
    """,
    "mklml.dll": "MKL_Get_Max_Threads MKL_Set_Num_Threads cblas_dgemm cblas_sgemm",
}


def flags_for(zig: Path) -> list[str]:
    flags = [TARGET, *FLAGS.split(), *AS_MINGW.split(), "-nostdinc", f"-I{NATIVE}", f"-I{HERE}"]
    flags += [f"-D_LIBCPP_{setting}" for setting in STANDARD_LIBRARY.split()]
    return flags + [f"-isystem{zig.parent / 'lib' / folder}" for folder in HEADERS]


class Builder:
    def __init__(self, zig: Path, work: Path) -> None:
        self.zig, self.work = zig, work

    def _run(self, *arguments: str | Path) -> None:
        subprocess.run([self.zig, *arguments], check=True, cwd=self.work, stdin=subprocess.DEVNULL)

    def _compile(self, source: Path) -> Path:
        made = self.work / f"{source.parent.name}-{source.stem}.obj"
        flags = [*flags_for(self.zig), "-include-pch", "standard.pch"]
        self._run("clang", *flags, "-c", source, "-o", made.name)
        return made

    def _compile_all(self, patterns: tuple[str, ...]) -> list[Path]:
        sources = sorted(source for pattern in patterns for source in NATIVE.glob(pattern))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(self._compile, sources))

    def _import_library(self, dll: str) -> str:
        (self.work / f"{dll}.def").write_text(
            f"LIBRARY {dll}\nEXPORTS\n" + "\n".join(IMPORTS[dll].split())
        )
        self._run("lld-link", "-machine:x64", f"-def:{dll}.def", f"-out:{dll}.lib")
        return f"{dll}.lib"

    def _read_the_standard_headers(self) -> None:
        """Reading them again for each file would take most of the build."""
        names = "algorithm array atomic limits memory optional stdexcept string vector"
        (self.work / "standard.h").write_text(
            "".join(f"#include <{name}>\n" for name in names.split())
        )
        flags = [*flags_for(self.zig), "-fpch-instantiate-templates", "-x", "c++-header"]
        self._run("clang", *flags, "standard.h", "-o", "standard.pch")

    def build(self, cntks_dlls: list[Path], device: str) -> None:
        self._read_the_standard_headers()
        takeovers = self._compile_all(TAKEOVERS)
        objects = takeovers + self._compile_all(OTHERS)
        defined, needed, standing_in = set[str](), set[str](), set[str]()
        for made in objects:
            own, of_others = symbols_of(made)
            defined |= own
            needed |= of_others
            standing_in |= {x for x in own if made in takeovers or x.startswith(link.INSTEAD)}
        tables = link.assembly([*map(Dll, cntks_dlls)], device, standing_in, needed - defined)
        (self.work / "tables.s").write_text(tables)
        self._run("clang", TARGET, "-c", "tables.s", "-o", "tables.obj")

        # Two functions with the same code must stay apart, since each has its own original.
        options = ["-dll", "-noentry", "-nodefaultlib", "-opt:ref,noicf", "-Brepro", f"-out:{NAME}"]
        options += [f"-export:{name}" for name in sorted(defined) if name.startswith("cntk_env_")]
        inputs = [made.name for made in objects] + [*map(self._import_library, IMPORTS)]
        self._run("lld-link", *options, *inputs, "tables.obj")


def main(zig: str, dlls: str, device: str, work: str) -> None:
    Path(work).mkdir()
    builder = Builder(Path(zig).absolute(), Path(work).absolute())
    builder.build(sorted(Path(dlls).glob("Cntk.*.dll")), device)


if __name__ == "__main__":
    main(*sys.argv[1:])
