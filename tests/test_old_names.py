"""A program that was written against the last release still works."""

import sys

import old_names
from made_up import conda_environment, virtual_environment
from support import ROOT, last_release

PROGRAM = """
import dataclasses, json, sys
from pathlib import Path
from cntk_env import activation, catalog, files, host, kernels, lifecycle, locate, shell, toolchain
from cntk_env.channel import recipes, store
from cntk_env.doctor.examine import CHECKS
from cntk_env.doctor.findings import some
from cntk_env.environment import Environment
from cntk_env.gpu import driver, verdict
from cntk_env.home import Home

with toolchain.exclusive(Home.locate()):
    store.Store(Home.locate() / "channel").prepare()
found = [Environment(Path(name).absolute()) for name in ("conda", "venv")]
old = catalog.data()
old["releases"]["2.7"]["patches"][2:] = []  # later ones may follow
old["win-64"]["pythons"]["3.6"].pop("full")  # and that set may change
print(json.dumps([
    [(e.title, e.is_venv, isinstance(e, Environment)) for e in found],
    [e == locate.find(None, e.prefix) for e in found],
    [activation.variables(e, {"PATH": "/bin"}) for e in found],
    [kernels.install(e).title for e in found],
    [old["releases"], old["win-64"], old["configure"], old["pythons"]["3.6"]["runner"]],
    [catalog.Variant("2.7", python, "cpu").is_original for python in ("3.6", "3.11")],
    [dataclasses.astuple(release) for release in catalog.releases().values()],
    dataclasses.astuple(verdict.judge(driver.Driver(), catalog.releases()["2.7"]))[:4],
    [catalog.numbers("2.5.1"), some("abcdef"), shell.quote("a b"), str(host.tool_in(Path("p")))],
    [CHECKS["gpu.cards"], verdict.REBOOT, files.sharing_locks(), lifecycle.remove(found[0])],
]))
"""


def test_every_module_name_and_argument_is_kept(tmp_path):
    source = last_release(tmp_path / "old")
    elsewhere = old_names.IN_TOOLCHAIN + old_names.WITH_CNTK + old_names.ON_WINDOWS
    names = [name for name in old_names.modules(source) if name not in elsewhere]
    old_names.assert_kept(source, names, old_names.asker(sys.executable))


def test_a_program_gets_the_same_answers(tmp_path):
    answers = []
    for folder in (last_release(tmp_path / "old"), ROOT):
        conda_environment("conda"), virtual_environment("venv")
        answers.append(old_names.asker(sys.executable)(folder, ["-c", PROGRAM]))
    assert answers[0] == answers[1]
