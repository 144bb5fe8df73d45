"""Builds the native runtime again, from changed sources or with other flags."""

import shutil

from support import ROOT, compile_library, run

from comparison.runner import Side

NATIVE = ROOT / "runtime/native"
# Our engines pose as CNTK's, which the check of tables of methods would object to.
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all -O1"
# Each of the takeovers' and helpers' functions then says when it is entered.
TRACING = (
    "-finstrument-functions -finstrument-functions-exclude-file-list=kernels/,onednn/,abi/,/usr/"
)
TRACER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void __cyg_profile_func_enter(void *function, void *caller) {
    static void *seen[1 << 20];
    void **place = &seen[(unsigned long)function % (1 << 20)];
    Dl_info found;
    if (*place == function) return;
    *place = function;
    if (!dladdr(function, &found) || found.dli_saddr != function) return;
    int log = open(getenv("ENTERED"), O_WRONLY | O_APPEND | O_CREAT, 0666);
    dprintf(log, "%s\n", found.dli_sname);
    close(log);
}
"""


class Workshop:
    """A copy of the sources, whose libraries go into a copy of an environment of CNTK 2.7."""

    def __init__(self, folder, prefix, state):
        self.prefix, self.deps = prefix, prefix / "lib/cntk/deps"
        self.sources, self.objects = folder / "native", folder / "objects"
        shutil.copytree(NATIVE, self.sources)
        self.onednn = folder / "onednn"
        self.objects.mkdir(), (self.onednn / "lib").mkdir(parents=True)
        (self.onednn / "lib/libdnnl.so").symlink_to(self.deps / "libcntk-dnnl.so.3")
        headers = min(state.glob("pkgs/onednn-*/include"))
        (self.onednn / "include").symlink_to(headers)

    def build(self, flags="-g0"):
        options = ["RELEASE=270", f"ONEDNN={self.onednn}", f"OPENMP={self.deps}/libiomp5.so"]
        options.append(f"MORE={flags} -Wl,-rpath,{self.deps}")
        run("make", "-j2", "-C", self.objects, "-f", self.sources / "Makefile", *options)
        for library in self.objects.glob("*.so"):
            (self.deps / library.name).unlink()  # it is a hard link to the original's
            shutil.copy(library, self.deps)

    def sanitized(self, log):
        """The names of our functions that are entered go to the log."""
        self.build(f"{SANITIZERS} {TRACING}")
        tracer = compile_library(self.objects / "tracer/tracer.so", TRACER, "-O2")
        sanitizer = run("gcc", "-print-file-name=libasan.so").stdout.strip()
        return Side(
            self.prefix,
            {
                "ENTERED": log,
                "LD_PRELOAD": f"{sanitizer} {self.prefix}/lib/libstdc++.so.6 {tracer}",
                # The sanitizer stands between dlopen and its caller, and so hides the RUNPATH.
                "LD_LIBRARY_PATH": f"{self.prefix}/lib/cntk/lib:{self.deps}:{self.prefix}/lib",
                # The first three are CNTK's and Python's own habits.
                "ASAN_OPTIONS": "detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0"
                ":quarantine_size_mb=16:malloc_context_size=0",
            },
        )
