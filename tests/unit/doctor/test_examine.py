import re

from made_up import conda_environment
from support import ROOT, write

from cntk_env import environments
from cntk_env.doctor import diagnostics
from cntk_env.doctor.examine import examine


def test_one_more_file_is_one_more_check(tmp_path, monkeypatch):
    header = "from cntk_env.doctor.findings import Finding\n"
    write(
        tmp_path / "more/zoo_cause.py", header + "def check(f): return Finding('fail', 'no food')"
    )
    write(tmp_path / "more/zoo_after.py", "AFTER = ['zoo.cause']\ncheck = None")
    monkeypatch.setattr(diagnostics, "__path__", [*diagnostics.__path__, str(tmp_path / "more")])
    findings, _ = examine(environments.at(conda_environment("env")))
    assert [(name, findings[name].message) for name in list(findings)[-2:]] == [
        ("zoo.cause", "no food"),
        ("zoo.after", "waits for zoo.cause"),
    ]


def test_every_check_is_in_the_manual():
    from cntk_env.doctor.examine import all_checks

    listed = re.findall(r"(?m)^\| `(\w+\.\w+)` ", (ROOT / "docs/doctor.md").read_text())
    assert sorted(listed) == sorted(all_checks())
