"""The imitation of ld.so, against the real one."""

import re

import pytest
from support import compile_library, run

from cntk_env.system.linker import Linker


@pytest.mark.parametrize("tag", ["--enable-new-dtags", "--disable-new-dtags"])
@pytest.mark.parametrize("library_path", ["", "elsewhere"])
def test_it_finds_what_ldd_finds(tmp_path, tag, library_path):
    keep = ["-Wl,--no-as-needed", f"-L{tmp_path}/near"]
    for name in ("near/libleaf.so", "near/libgone.so", "near/libtwo.so", "elsewhere/libtwo.so"):
        compile_library(tmp_path / name, "")
    compile_library(tmp_path / "near/libmiddle.so", "", *keep, "-lleaf", "-lgone")
    flags = [*keep, "-lmiddle", "-ltwo", "-lm", f"-Wl,{tag},-rpath,$ORIGIN/near"]
    top = compile_library(tmp_path / "top.so", "", *flags)
    (tmp_path / "near/libgone.so").unlink()

    variables = {"LD_LIBRARY_PATH": library_path and str(tmp_path / library_path)}
    real = dict(
        re.findall(r"(lib\w+\.so) => (\S+)", run("/usr/bin/ldd", top, env=variables).stdout)
    )
    linker = Linker(variables)
    linker.open([top])
    found = {name: str(x.path) for name, x in linker.loaded.items() if name in real}
    assert found | dict.fromkeys(linker.missing, "not") == real
    assert linker.missing["libgone.so"] == ["libmiddle.so"]
    assert "libm.so.6" in linker.loaded
