"""conda-cntk in a real conda. test_doctor_packages.py has its fixer."""

import json

from support import run


def test_conda_cntk_passes_arguments_and_the_exit_status_on(site, conda):
    result = run(conda, "cntk", "check", "-p", site.stack(), "--json")
    assert json.loads(result.stdout)["device"] == "cpu"
    assert "not supported" in run(conda, "cntk", "create", "--python", "3.4", status=2).stderr


def test_the_health_check_keeps_quiet_where_there_is_no_cntk(site, conda):
    assert "FeedForwardNet trained" in run(conda, "doctor", "-p", site.stack(), "cntk").stdout
    assert "CNTK" not in run(conda, "doctor", "-p", site.tools, "cntk").stdout


def test_the_hint_for_a_channel_that_is_not_registered(conda, tmp_path):
    (tmp_path / "empty/noarch").mkdir(parents=True)
    (tmp_path / "empty/noarch/repodata.json").write_text("{}")
    create = [conda, "create", "-n", "x", "--override-channels", "-c", tmp_path / "empty"]
    assert "conda cntk channel register" in run(*create, "cntk-gpu-stack", status=1).stderr
    assert "conda cntk" not in run(*create, "something-else", status=1).stderr
