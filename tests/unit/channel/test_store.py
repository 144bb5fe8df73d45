import json

import pytest
from support import write

from cntk_env.catalog import Variant
from cntk_env.channel import recipes
from cntk_env.channel.store import FIRST_NUMBER, Store


def test_a_channel_without_win_64_gains_it_and_keeps_its_packages(tmp_path):
    def libcntk(platform):
        graph = recipes.plan([("libcntk", Variant("2.7", "3.6", "cpu", platform))])
        return next(target for target in graph if target.name == "libcntk")

    package = write(tmp_path / f"linux-64/libcntk-2.7-cpu_h{libcntk('linux-64').key}_0.conda")
    write(tmp_path / "cntk-env.json", '{"format": 1}')
    write(tmp_path / "noarch/repodata.json", '{"packages.conda": {}}')
    record = dict(zip(("name", "version", "build"), package.stem.split("-"), strict=True))
    listed = {package.name: record | {"build_number": 0, "depends": []}}
    write(tmp_path / "linux-64/repodata.json", json.dumps({"packages.conda": listed}))

    store = Store(tmp_path)
    store.prepare()
    assert (tmp_path / "win-64/repodata.json").exists()
    assert store.current(libcntk("linux-64")) == package
    assert not store.has(libcntk("win-64"))


@pytest.mark.parametrize(
    ("build", "is_current", "next_number"),
    [
        ("h00000000_7", False, FIRST_NUMBER),  # the form with no r
        (
            f"h00000000_r{FIRST_NUMBER}",
            False,
            FIRST_NUMBER + 1,
        ),  # of a recipe that has changed since
        (f"h00000000_r{FIRST_NUMBER + 1000}", True, FIRST_NUMBER + 1001),  # of a later release
    ],
)
def test_a_later_releases_build_is_never_outbid(tmp_path, build, is_current, next_number):
    (target,) = recipes.plan([("cntk-openmpi", Variant("2.7", "3.6", "cpu"))])
    package = write(tmp_path / f"linux-64/cntk-openmpi-{target.version}-{build}.conda")
    write(tmp_path / "linux-64/repodata.json", json.dumps({"packages.conda": {package.name: {}}}))
    store = Store(tmp_path)
    assert (bool(store.current(target)), store.next_number(target)) == (is_current, next_number)
