"""What we add must grow no faster than the wheel's own work. Bytes are counted, and no time."""

import re

import pytest
import torch
from support import PROGRAMS, compile_library, program, run


@pytest.fixture
def costs(site, tmp_path):
    counter = compile_library(tmp_path / "counter.so", (PROGRAMS / "counting_malloc.c").read_text())
    variables = {"LD_PRELOAD": counter, "OMP_NUM_THREADS": "1"}

    def count(kind, more=()):
        return program(site.stack(), "costs.py", kind, env=variables | dict(more))

    return count


def test_a_recurrence_costs_in_proportion_to_its_length(site, costs):
    ours, wheels = costs("length"), costs("length", site.as_microsofts())
    for name, (short, long) in ours.items():
        assert long / short < 1.2 * max(8, wheels[name][1] / wheels[name][0]), name


def test_threads_share_a_models_memory_and_it_comes_back(site, costs):
    ours, wheels = costs("threads"), costs("threads", site.as_microsofts())
    assert ours["one"] < 1.5 * wheels["one"]
    assert ours["six"] - ours["one"] < wheels["six"] - wheels["one"] + 0.05 * ours["one"]
    assert ours["dropped"] < 0.1 * ours["one"]


def test_changing_batch_sizes_are_planned_once(costs):
    ours = costs("batches")
    assert ours["mixed"] < 1.05 * ours["sorted"]


@pytest.mark.parametrize("order", [1, -1])
def test_pytorchs_openmp_gets_none_of_our_work(site, order):
    """It would run beside CNTK's own, and each would wait on the other's processors."""
    library = f"{torch.__path__[0]}/lib/libtorch_global_deps.so"
    loads = [f"import ctypes; ctypes.CDLL({library!r}, ctypes.RTLD_GLOBAL)", "import cntk"][::order]
    work = f"import runpy; runpy.run_path({str(PROGRAMS / 'tuning.py')!r})"
    code, variables = "\n".join([*loads, work]), {"LD_DEBUG": "bindings", "OMP_NUM_THREADS": "2"}
    log = run(site.stack() / "bin/python", "-c", code, env=variables).stderr
    bound = re.findall(r"file \S*/(libcntk-\w+)\S* \S+ to \S*/(\w+)\S* .* `(?:GOMP|omp)_", log)
    assert set(bound) == {("libcntk-runtime", "libiomp5"), ("libcntk-team", "libiomp5")}
