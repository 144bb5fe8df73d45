import copy

import pytest

from cntk_env import catalog
from cntk_env.catalog import Variant
from cntk_env.catalog.records import Catalog, convert
from cntk_env.channel import recipes
from cntk_env.errors import CntkEnvError


def load_with(change):
    document = copy.deepcopy(catalog.document())
    change(document)
    return convert(Catalog, document, "catalog.yaml")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda c: c["pythons"]["3.6"].update(colour="red"), "pythons/3.6 has an unknown field"),
        (
            lambda c: c["cudas"]["10.0"].pop("cudnn"),
            "cudas/10.0 has an unknown field, or lacks one",
        ),
        (
            lambda c: c["releases"]["2.7"].update(cuda=10.0),
            "releases/2.7/cuda has 10.0, where a str",
        ),
        (lambda c: c["pythons"].update({3.1: {}}), "pythons has 3.1, where a str"),
        (lambda c: c["releases"]["2.7"].update(cuda="14"), "names 14, which has no entry"),
    ],
)
def test_a_mistake_is_named_with_its_place(change, words):
    with pytest.raises(CntkEnvError, match=words):
        load_with(change)


def test_one_more_entry_is_one_more_python_and_cuda(monkeypatch):
    document = copy.deepcopy(catalog.document())
    document["pythons"]["3.99"] = document["pythons"]["3.11"]
    document["cudas"]["99.0"] = document["cudas"]["10.0"] | {"cudnn": "42"}
    document["releases"]["2.7"]["cuda"] = "99.0"
    monkeypatch.setattr(catalog, "document", lambda: document)
    monkeypatch.setattr(catalog, "load", lambda: convert(Catalog, document, ""))
    planned = set(map(str, recipes.plan([("cntk-gpu-stack", Variant("2.7", "3.99", "gpu"))])))
    assert {"cntk 2.7 py399", "cntk-cuda-runtime 99.0 cntk27", "cntk-cudnn 42 cntk27"} <= planned
