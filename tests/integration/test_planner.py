"""channel/recipes.py reads the recipes as conda-build does."""

import json

import pytest
from support import NEWEST, PROGRAMS, run, slow, write

from cntk_env.catalog import Variant
from cntk_env.channel import recipes


@pytest.mark.parametrize(
    "variant",
    [
        Variant("2.7", NEWEST, "gpu"),
        slow(Variant("2.5.1", "2.7", "cpu")),
        slow(Variant("2.7", "2.7", "gpu", "win-64")),
    ],
    ids=str,
)
def test_the_planner_agrees_with_conda_build(site, variant, tmp_path):
    names = variant.packages(full=True) + ["cntk-build-stack"] * (variant.platform != "win-64")
    targets = list(recipes.plan((name, variant) for name in names))
    for target in targets:
        recipes.stage(target, tmp_path / target.key / "recipe")
        values = target.variant | {"build_key": "00000000"}
        values |= {name: str(folder) for name, folder in recipes.OWN_SOURCES.items()}
        write(tmp_path / target.key / "variant.yaml", json.dumps({k: [values[k]] for k in values}))
    folders = [tmp_path / target.key for target in targets]
    printed = run(site.state / "toolchain/bin/python", PROGRAMS / "rendered.py", *folders).stdout
    assert json.loads(printed.splitlines()[-1]) == [
        [t.name, t.version, t.label, t.requirement_sets, [source.sha256 for source in t.sources]]
        for t in targets
    ]
