"""What goes on around our CNTK while it runs the cases. The wheel always has one quiet thread."""

from dataclasses import dataclass, field

from cntk_env.system import host

# MKL's code for any processor, so that the judge gives the same answers on each.
OF_THE_WHEEL = {"OMP_NUM_THREADS": "1", "MKL_CBWR": "COMPATIBLE"}


@dataclass(frozen=True)
class Surroundings:
    name: str
    threads: int
    variables: dict = field(default_factory=dict)
    around: str = "nothing"  # programs/comparison/worker.py knows the others

    @property
    def environment(self):
        return {"OMP_NUM_THREADS": str(self.threads), "MKL_DYNAMIC": "false"} | self.variables


UNTUNED = {"CNTK_ENV_NO_TUNING": "1"}
HAS_AVX2 = "avx2" in host.cpu_info()["flags"].split()
PLAIN = Surroundings("two threads", 2)
TRACED = Surroundings("traced", 2, around="tracing")
ALL = [
    Surroundings("one thread", 1),
    PLAIN,
    Surroundings("held to AVX2", 3, {"CNTK_ENV_INSTRUCTIONS": "AVX2"}),
    Surroundings("held to SSE4.2", 4, {"CNTK_ENV_INSTRUCTIONS": "SSE4_2"}),
    Surroundings("fewer threads than asked for", 4, {"OMP_THREAD_LIMIT": "3"}),
    Surroundings("a serial OpenMP", 2, {"KMP_LIBRARY": "serial"}),
    # Intel's runtime then gives each region a random number of threads.
    Surroundings("dynamic threads", 4, {"OMP_DYNAMIC": "true", "KMP_DYNAMIC_MODE": "random"}),
    Surroundings("no tuning", 2, UNTUNED | {"CNTK_ENV_INSTRUCTIONS": "SSE4_2"}),
    # MKL then takes the code that it takes on an Intel processor with AVX2.
    Surroundings(
        "no tuning, as on Intel", 3, UNTUNED | {"MKL_DEBUG_CPU_TYPE": "5"} if HAS_AVX2 else UNTUNED
    ),
    Surroundings("Python threads", 2, around="threads"),
    Surroundings("a forked child", 3, around="fork"),
    Surroundings("signals", 4, around="signals"),
    Surroundings("PyTorch imported first", 2, around="PyTorch first"),
    Surroundings("PyTorch imported later", 2, around="PyTorch later"),
]
