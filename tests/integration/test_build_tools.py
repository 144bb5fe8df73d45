"""The build tools, on tests/small_clone, which meets each obstacle that a clone of CNTK meets.

Each tool's own test is in its recipe.
"""

import re
import shlex
import shutil
from functools import cache
from pathlib import Path

import proofs
import pytest
from doctoring import Report, ask
from shells import SHELLS
from support import PROGRAMS, ROOT, TOOL, run, script, slow, tool, write

pytestmark = pytest.mark.xdist_group("build tools")
MARKERS = {
    "--with-mkl": "include/mkl_version.h",
    "--with-mpi": "include/mpi.h",
    "--with-protobuf": "lib/libprotobuf.a",
    "--with-boost": "include/boost/test/unit_test.hpp",
    "--with-swig": "bin/swig",
    "--with-libzip": "include/zip.h",
    "--with-opencv": "include/opencv2/opencv.hpp",
}
GREET = "import cntk; print(cntk.greeting('a/world.txt'))"


def inside(prefix, *command, **options):
    return tool("run", "-p", prefix, "--", *command, **options)


def configured(prefix, folder, *more):
    shutil.copytree(ROOT / "tests/small_clone", folder)
    flags = tool("source", "configure-args", "-p", prefix).stdout.split()
    run("./configure", *flags, *more, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def with_tools(site):
    @cache
    def make(python="3.6", device="cpu"):
        site.stack(python, device), site.build("--build-tools")
        prefix = site.folder / f"tools-{python}-{device}"
        specs = f"python={python}", f"cntk-{device}-stack=2.7", "cntk-build-stack"
        site.install(prefix, *specs)
        return prefix

    return make


@pytest.fixture
def prefix(with_tools):
    return with_tools()


@pytest.fixture
def clone(prefix, tmp_path):
    return configured(prefix, tmp_path / "clone")


@pytest.mark.parametrize(
    ("python", "device"),
    [("3.6", "cpu"), slow("3.6", "gpu"), slow("3.5", "cpu"), slow("2.7", "cpu")],
)
def test_a_clone_builds_and_runs_beside_a_stack(with_tools, python, device, tmp_path):
    prefix = with_tools(python, device)
    proofs.trains(prefix, tmp_path)
    clone = configured(prefix, tmp_path / "clone")
    inside(prefix, "make", "-C", clone)
    tool("source", "link", clone, "-p", prefix)
    try:
        assert inside(prefix, "python", "-c", GREET).stdout == "hello world\n"
        assert inside(prefix, "cntk", "b/there.cntk").stdout == "hello there\n"
    finally:
        tool("source", "unlink", "-p", prefix)
    assert "has no `cntk` program" in inside(prefix, "cntk", status=1).stderr


def test_each_flag_names_what_configure_looks_for(prefix):
    printed = tool("source", "configure-args", "-p", prefix).stdout
    flags = dict(flag.split("=", 1) for flag in shlex.split(printed))
    for flag, marker in (MARKERS | {"--with-py36-path": "bin/python"}).items():
        assert Path(flags[flag], marker).is_file()
    report = Report(tool("doctor", "--profile", "build", "--json", "-p", prefix))
    assert report.problems.keys() <= {"build.cuda", "build.cudnn", "build.cub"}, report


def test_the_submodule_is_turned_off(prefix, clone, tmp_path):
    inside(prefix, "make", "-n", "-C", clone)
    by_default = configured(prefix, tmp_path / "other", "--asgd=yes")
    assert "submodule is missing" in inside(prefix, "make", "-n", "-C", by_default, status=2).stderr


def test_source_of_its_time_compiles(prefix, clone):
    boost = prefix / "lib/cntk/build/boost/include"
    arguments = "-std=c++11", "-Wall", "-Werror", "-I", boost, "-c", clone / "greeting.cpp"
    assert "is not a member of" in run("g++", *arguments, status=1).stderr
    inside(prefix, "mpic++", *arguments)
    assert "_Z8greetingRKSs" in run("nm", "greeting.o").stdout  # which has the old strings


def test_an_extension_gets_the_strings_of_the_libraries(prefix, clone):
    inside(prefix, "make", "-C", clone, "python")
    (extension,) = clone.glob("bindings/python/_cntk_py*.so")
    assert "_Z8greetingRKSs" in run("nm", "-D", extension).stdout
    assert b"GCC: (Debian" not in extension.read_bytes()


def compilers(listing):
    pairs = (entry.partition("=") for entry in listing.split("\0"))
    return {name: value for name, _, value in pairs if re.search("CC$|CXX$|LDSHARED", name)}


@pytest.mark.parametrize("name", SHELLS)
def test_the_users_compiler_comes_back(site, prefix, user, name):
    shell, own = SHELLS[name], {"CC": "ccache clang", "OMPI_CC": ""}
    variables = user | {"PATH": f"{site.tools}/bin:{user['PATH']}", "CNTK_ENV_SKIP_CHECK": "1"}
    hook = run(site.state / "toolchain/bin/conda", f"shell.{shell.hook_name}", "hook", env=user)
    variables["HOOK"] = write(Path(f"hook.{shell.extension}").absolute(), hook.stdout)
    steps = [shell.start, f"conda activate {prefix}", shell.record("active")]
    steps += [shell.assign.format("CXX", "icc"), "conda deactivate", shell.record("ended"), ""]
    run(*shell.command, write(Path(f"s.{shell.extension}"), "\n".join(steps)), env=variables | own)
    assert compilers(Path("active.env").read_text())["CC"] == "cntk-cc"
    assert compilers(Path("ended.env").read_text()) == own | {"CXX": "icc"}


def test_another_environment_does_not_get_this_compiler(site, prefix, user):
    other = TOOL, "run", "-p", site.stack(), "--", "env", "-0"
    assert compilers(inside(prefix, *other, env=user | {"CC": "clang"}).stdout) == {"CC": "clang"}


@pytest.mark.parametrize("compiler", ["g++", "cntk-c++"])
def test_a_cpp_program_links_against_our_libraries(prefix, compiler):
    code = "import cntk; cntk.tanh(cntk.input_variable(3, name='wind')).save('my.model')"
    run(prefix / "bin/python", "-c", code)
    flags = inside(prefix, "pkg-config", "--cflags", "--libs", "cntk").stdout.split()
    inside(prefix, compiler, PROGRAMS / "load_model.cpp", *flags, "-ldl", "-o", "load_model")
    said, gather = run("./load_model", "my.model", env={}).stdout.splitlines()
    assert "Input('wind', [#], [3])" in said or "Input('wind', [3], [#])" in said
    assert Path(gather).name == "libcntk-runtime.so"


def test_the_doctor_names_the_mends_that_a_build_lacks(prefix, clone, copy):
    inside(prefix, "make", "-C", clone)
    linked = copy(prefix)
    tool("source", "link", clone, "-p", linked)
    said = ask(linked)["source.mends"]
    for words in ("reduce_prod", "dilated convolution", "not ASCII", "slices with a step"):
        assert words in said


@pytest.fixture
def program_only(tmp_path):
    write(tmp_path / "CNTK/bindings/python/cntk/__init__.py")
    return script(tmp_path / "CNTK/build/cpu/release/bin/cntk", 'echo "ran $1"')


def test_a_build_with_no_python_package_gives_only_its_program(copy, program_only):
    prefix = copy()
    assert str(program_only) in tool("source", "link", "CNTK", "-p", prefix).stdout
    assert inside(prefix, "cntk", "x.cntk").stdout == "ran x.cntk\n"
    inside(prefix, "python", "-c", "import cntk._guards")
    program_only.unlink()
    assert ask(prefix).problems == {"source.link": "fail"}
    tool("remove", "-p", prefix)
    assert not prefix.exists()


def test_a_build_outside_the_clone_can_be_named(copy, program_only, tmp_path):
    prefix, link = copy(), ["source", "link", "CNTK", "--build", "elsewhere"]
    assert "has no bin/cntk" in tool(*link, "-p", prefix, status=1).stderr
    script(tmp_path / "elsewhere/bin/cntk", "echo elsewhere")
    tool(*link, "-p", prefix)
    assert inside(prefix, "cntk").stdout == "elsewhere\n"


def test_a_users_own_cntk_program_stays(copy, program_only):
    prefix = copy()
    script(prefix / "bin/cntk", "echo mine")
    assert "was left as it is" in tool("source", "link", "CNTK", "-p", prefix, status=1).stderr
    tool("source", "unlink", "-p", prefix)
    assert inside(prefix, "cntk").stdout == "mine\n"


def test_with_no_program_run_says_what_is_served(site, copy, tmp_path):
    said = inside(site.stack(), "cntk", "configFile=x.cntk", status=1).stderr
    for words in ("BrainScript", "source link", ".NET", "model export"):
        assert words in said
    prefix, own = copy(), script(tmp_path / "drop/cntk", "echo found")
    write(prefix / "etc/conda/activate.d/mine.sh", f'PATH="$PATH:{own.parent}"')
    assert inside(prefix, "cntk").stdout == "found\n"


def test_configure_args_says_how_to_get_the_tools(site):
    assert "--build-tools" in tool("source", "configure-args", "-p", site.stack(), status=1).stderr


def test_configure_args_refuses_a_path_that_make_would_split(prefix, copy):
    said = tool("source", "configure-args", "-p", copy(prefix, "my env"), status=1).stderr
    assert "no path with a space" in said
