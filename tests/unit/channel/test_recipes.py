import sys

from support import ROOT, run, write

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.channel import recipes


def planned(*variants):
    return recipes.plan((variant.stack, variant) for variant in variants)


def test_a_cpu_stack_needs_nothing_of_nvidias():
    targets = planned(Variant("2.7", "3.6", "cpu"))
    assert not [s for target in targets for s in target.sources if "gpu" in s.file]
    assert {"libcntk", "cntk", "cntk-env"} <= {target.name for target in targets}


def test_a_second_python_builds_only_its_own_packages():
    first, second = (planned(Variant("2.7", python, "gpu")) for python in ("3.6", "2.7"))
    assert {target.name for target in second.keys() - first.keys()} == {"cntk", "cntk-gpu-stack"}


def test_every_release_renders_with_its_own_cuda():
    for name, release in catalog.releases().items():
        versions = {target.name: target.version for target in planned(Variant(name, "3.5", "gpu"))}
        assert (versions["libcntk"], versions["cntk-cuda-runtime"]) == (name, release.cuda)


def test_a_windows_stack_is_made_of_windows_packages_that_each_have_a_test():
    for python in ("3.6", "3.5", "2.7"):
        variant = Variant("2.7", python, "gpu", "win-64")
        targets = recipes.plan((name, variant) for name in variant.packages(full=True))
        assert {"cntk-msvcr120", "numpy", "h5py", "cntk-cudnn"} <= {t.name for t in targets}
        assert not [s for t in targets for s in t.sources if "cntk" in s.file and "linux" in s.file]
        assert ("python" in {t.name for t in targets}) == (python == "2.7")
        assert all(
            any((catalog.RECIPES / t.folder).glob("test_*.py"))
            for t in targets
            if t.platform == "win-64"
        )


def test_a_changed_source_changes_the_keys_of_its_package_and_of_the_recipes_alone(tmp_path):
    recipes.copy_tree(catalog.INPUTS, tmp_path)
    recipes.copy_tree(catalog.PACKAGE, tmp_path / "cntk_env")
    code = (
        "from cntk_env.channel.recipes import Variant, plan\n"
        "for t in plan([('cntk-cpu-stack', Variant('2.7', '3.6', 'cpu'))]): print(t.name, t.key)"
    )
    before = set(run(sys.executable, "-c", code).stdout.splitlines())
    write(tmp_path / "runtime/mpi_bridge/notes.txt", "a change")
    changed = set(run(sys.executable, "-c", code).stdout.splitlines()) - before
    assert {line.split()[0] for line in changed} == {"cntk-openmpi", "cntk-env-recipes"}


def test_the_repository_has_no_symbolic_link():
    listing = run("git", "-c", "safe.directory=*", "ls-files", "--stage", cwd=ROOT).stdout
    assert "recipes/catalog.yaml" in listing
    assert [line for line in listing.splitlines() if line.startswith("120000")] == []
