"""`remove` takes away what was installed, and nothing else."""

import pytest
from made_up import conda_environment, conda_package, virtual_environment
from support import write

from cntk_env import cli, environments
from cntk_env.environments import jupyter
from cntk_env.environments.base import UNFINISHED, UNFINISHED_VENV
from cntk_env.shipping.wheel_file import Wheel
from cntk_env.state.home import Home
from cntk_env.system import host


def files_in(prefix):
    return [path for path in prefix.rglob("*") if not path.is_dir()]


@pytest.mark.parametrize("make", [conda_environment, virtual_environment])
def test_the_users_files_stay_and_the_kernel_goes(make, capsys):
    prefix = make("env")
    mine = write(prefix / "lib/my.model", "weights")
    jupyter.install(environments.at(prefix))
    assert cli.main(["remove", "-p", str(prefix)]) == 0
    assert str(mine) in capsys.readouterr().out
    assert (files_in(prefix), jupyter.installed()) == ([mine], [])


def test_an_environment_with_conda_itself_is_left_alone():
    prefix = conda_environment("base")
    conda_package(prefix, "conda")
    before = files_in(prefix)
    assert cli.main(["remove", "-p", str(prefix)]) == 1
    assert files_in(prefix) == before


def test_an_unfinished_conda_environment_is_known_by_the_package_cache(tmp_path):
    prefix, cache = tmp_path / "env", Home.locate() / "pkgs"
    write(cache / "python-3.6-0/info/files", "bin/python\nlib/python3.6/os.py\n")
    write(cache / "tool-1-0/info/paths.json", '{"paths": [{"_path": "site-packages/tool.py"}]}')
    write(cache / "tool-1-0/info/link.json", '{"noarch": {"entry_points": ["tool = tool:main"]}}')
    for name in (UNFINISHED, "bin/python", "bin/tool", "lib/python3.6/site-packages/tool.py"):
        write(prefix / name)
    mine = write(prefix / "bin/train.sh")
    assert environments.at(prefix).remove() == files_in(prefix) == [mine]


def test_an_unfinished_virtual_environment_is_known_by_the_wheels(tmp_path):
    prefix, wheels = tmp_path / "env", Home.locate() / "wheels"
    wheels.mkdir(parents=True)
    Wheel("libcntk", "2.7", data={"lib/cntk/lib/core.so": b""}).write(wheels)
    for name in (UNFINISHED_VENV, "bin/activate", "bin/pip3", "lib/cntk/lib/core.so"):
        write(prefix / name)
    write(prefix / "lib/python3.11/site-packages/pip-1.dist-info/RECORD", "../../../bin/pip3,,")
    mine = write(prefix / "notes.txt")
    assert environments.at(prefix).remove() == files_in(prefix) == [mine]


def test_a_removal_that_is_cut_off_still_knows_pips_scripts(monkeypatch):
    prefix = conda_environment("env")
    site = environments.at(prefix).site_packages
    write(site / "tool-1.dist-info/RECORD", "../../../bin/tool,,\ntool-1.dist-info/RECORD,,\n")
    script, delete = write(prefix / "bin/tool"), host.delete

    def until_the_script(path, trash):
        if path == script:
            raise KeyboardInterrupt
        delete(path, trash)

    with monkeypatch.context() as patched:
        patched.setattr(host, "delete", until_the_script)
        assert cli.main(["remove", "-p", str(prefix)]) == 130
    assert cli.main(["remove", "-p", str(prefix)]) == 0
    assert not prefix.exists()
