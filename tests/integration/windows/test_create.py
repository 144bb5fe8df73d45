"""The part of Windows that every run has: from the channel to a trained network."""

from support import PROGRAMS, write


def test_create_trains_and_the_doctor_and_the_kernel_agree(wine, stack):
    report = wine.doctor(stack())
    assert (report.problems, report.status) == ({}, 0), report
    assert "FeedForwardNet trained on the CPU" in report["cntk.training"]
    kernel = wine.python(stack(), PROGRAMS / "kernel.py", "yours")
    assert float(kernel["error_rate"]) < 0.1
    assert kernel["interrupted_by"] == "KeyboardInterrupt"
    assert kernel["ends_with_its_launcher"]


CHOOSE = """
from cntk_env.gpu import choosing, driver
for capability in ("7.5", "8.6"):
    card = driver.Card(0, "RTX", capability, 8 << 30)
    found = driver.Driver(0, 0, "580.88", 1, (card,))
    print(choosing.choose_variant(found, "3.6", None, None, insist=False).device)
"""


def test_a_card_from_ampere_on_gets_the_cpu_stack_and_the_reason(wine, base, tmp_path):
    program = write(tmp_path / "choose.py", CHOOSE)
    chosen = wine.run(base / "Library/lib/cntk-env/python.exe", "-I", program)
    assert chosen.stdout.split() == ["gpu", "cpu"]
    assert "Using the CPU stack, because" in chosen.stderr
