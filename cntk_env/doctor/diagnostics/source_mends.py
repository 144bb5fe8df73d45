"""Which of our mends a build from source lacks."""

from cntk_env.doctor.facts import Facts
from cntk_env.doctor.findings import Finding
from cntk_env.environments import source_link
from cntk_env.system import host

AFTER = ["source.link"]
LINUX_ONLY = True
LIBRARY = "libcntk-runtime.so"
IN_LIBRARY = [
    "the right results of batch normalisation on sequences, ROI pooling and gather, "
    "and the gradients of tan, pow, reduce_prod, unpooling and others",
    "the faster CPU code, with dilated convolution, optimized_rnnstack, "
    "and right steps of the learners on sparse input",
    "file names that are not ASCII, and an error when the disk is full",
]
IN_PYTHON = (
    "the Python mends: slices with a step, losses along an axis, checks of arrays and data files, "
    "and saves that are whole or not at all"
)


def check(facts: Facts) -> Finding:
    if facts.clone:
        lacking = [] if LIBRARY in facts.linker.loaded else [*IN_LIBRARY]
        lacking += [] if (facts.clone / "cntk/_guards").is_dir() else [IN_PYTHON]
    elif source_link.read_program(facts.environment):
        lacking = IN_LIBRARY
    else:
        return Finding("skip", "no clone is linked")
    if not lacking:
        return Finding("ok", "the clone has our mends")
    what = "the clone" if facts.clone else "the linked cntk program"
    lines = [
        f"{what} is CNTK as its source has it, and lacks these of docs/differences.md:",
        *lacking,
    ]
    return Finding(
        "warn", "\n- ".join(lines), host.quote("cntk-env", "source", "unlink", "-p", facts.prefix)
    )
