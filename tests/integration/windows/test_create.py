"""The part of Windows that every run has: from the channel to a trained network."""

from support import PROGRAMS


def test_create_trains_and_the_doctor_and_the_kernel_agree(wine, stack):
    report = wine.doctor(stack())
    assert (report.problems, report.status) == ({}, 0), report
    assert "FeedForwardNet trained on the CPU" in report["cntk.training"]
    kernel = wine.python(stack(), PROGRAMS / "kernel.py", "yours")
    assert float(kernel["error_rate"]) < 0.1
    assert kernel["interrupted_by"] == "KeyboardInterrupt"
    assert kernel["ends_with_its_launcher"]
