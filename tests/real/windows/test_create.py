"""The part of Windows that every run has: from the channel to a trained network."""

import old_names
from support import PROGRAMS, last_release


def test_create_trains_and_the_doctor_and_the_kernel_agree(wine, stack):
    report = wine.doctor(stack())
    assert (report.problems, report.status) == ({}, 0), report
    assert "FeedForwardNet trained on the CPU" in report["cntk.training"]
    kernel = wine.python(stack(), PROGRAMS / "kernel.py", "yours")
    assert float(kernel["error_rate"]) < 0.1
    assert kernel["interrupted_by"] == "KeyboardInterrupt"
    assert kernel["ends_with_its_launcher"]


def test_the_names_that_need_windows_are_kept(wine, base, tmp_path):
    def ask(folder, arguments):
        start = "import runpy, sys; sys.path.insert(0, sys.argv[1]); del sys.argv[:2]; "
        start += "runpy.run_path(sys.argv[0])"
        return wine.python(base / "Library/lib/cntk-env", "-c", start, folder, *arguments)

    old_names.assert_kept(last_release(tmp_path / "old"), old_names.ON_WINDOWS, ask)
