"""The real probe, on stand-in drivers."""

import dataclasses

import fakes
import pytest

from cntk_env import catalog
from cntk_env.gpu import driver, verdict

RELEASES = catalog.releases()


@pytest.fixture
def probe(tmp_path, monkeypatch):
    def install(*cards, **options):
        monkeypatch.setenv(
            "LD_LIBRARY_PATH", fakes.driver(tmp_path, *cards, **options)["LD_LIBRARY_PATH"]
        )
        return driver.probe()

    return install


@pytest.mark.parametrize(
    ("card", "with_cuda_10", "with_cuda_9"),
    [
        ("C2070", "too-old", "too-old"),
        ("K80", "native", "native"),
        ("P100", "native", "native"),
        ("V100", "native", "native"),
        ("RTX2070", "native", "other-release"),
        ("A100", "compiled", "other-release"),
        ("H100", "compiled", "other-release"),
    ],
)
def test_each_card(probe, card, with_cuda_10, with_cuda_9):
    found = probe(card)
    causes = [verdict.judge(found, release).cause for release in RELEASES.values()]
    assert causes == [with_cuda_10, with_cuda_9, with_cuda_9]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"version": "367.48"}, "driver-old"),
        (fakes.MISMATCHED, "driver-mismatch"),
        (fakes.NOT_LOADED, "driver-not-loaded"),
        ({"nvml": 4, "cuda": 100}, "no-permission"),
        ({"cuda": 999}, "driver-error"),
        ({"fault": "CRASH"}, "driver-stuck"),
    ],
)
def test_each_fault_of_the_driver(probe, options, cause):
    assert verdict.judge(probe("V100", **options), RELEASES["2.7"]).cause == cause


def test_a_container_without_the_gpu_is_not_a_machine_without_a_driver():
    for inside, cause in ((True, "container"), (False, "no-driver")):
        found = dataclasses.replace(driver.Driver(), in_container=inside)
        assert verdict.judge(found, RELEASES["2.7"]).cause == cause


@pytest.mark.parametrize(
    ("place", "words"), [("wsl", "from Windows"), ("kubernetes", "nvidia.com/gpu")]
)
@pytest.mark.parametrize(
    "fault",
    [
        {},
        {"nvml_status": 9, "cuda_status": 100},
        {"nvml_status": 0, "cuda_status": 0, "version": "367.48"},
    ],
)
def test_a_driver_of_another_system_is_not_to_be_mended_here(place, words, fault):
    found = driver.Driver(**fault, place=place, in_container=place == "kubernetes")
    judged = verdict.judge(found, RELEASES["2.7"])
    assert words in judged.message
    assert not [word for word in ("apt", "modprobe", "docker") if word in judged.fix]


@pytest.mark.parametrize(
    ("card", "version", "release"),
    [("K80", "390.116", "2.6"), ("K80", "410.48", "2.7"), ("RTX2070", "410.48", "2.7")],
)
def test_the_newest_release_that_runs_is_chosen(probe, card, version, release):
    name, judged = verdict.choose_release(probe(card, version=version), list(RELEASES))
    assert (name, judged.cause) == (release, "native")


def test_the_card_that_needs_no_compiling_is_preferred(probe):
    assert verdict.judge(probe("H100", "C2070", "P100"), RELEASES["2.7"]).card.index == 2


@pytest.mark.parametrize(
    ("cards", "version", "cuda"),
    [
        (["RTX2070"], "580.95.05", "10.0"),
        (["A100"], "580.95.05", "13"),
        (["H100"], "550.54.15", "12"),
        (["A100"], "470.256.02", "10.0"),
        (["V100", "H100"], "580.95.05", "12"),
        (["RTX2070", "H100"], "580.95.05", "13"),
        ([], "580.95.05", "10.0"),
    ],
)
def test_the_cuda_that_serves_most_cards_is_chosen(probe, cards, version, cuda):
    found = probe(*cards, version=version) if cards else driver.Driver()
    assert verdict.suited(found, "2.7").cuda == cuda
    assert verdict.judge(found, RELEASES["2.7"]).better_cuda == (cuda if cuda != "10.0" else None)


def test_a_card_that_the_present_cuda_has_dropped_is_led_back(probe):
    judged = verdict.judge(probe("V100", version="580.95.05"), catalog.release_with("2.7", "13"))
    assert (judged.cause, judged.better_cuda) == ("too-old", "10.0")
