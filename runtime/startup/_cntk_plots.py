"""Before its version 3, matplotlib fails where there is no display. This has it draw into files."""

import os
import sys

MYPY = False
if MYPY:
    from typing import Any

WITH_WINDOWS = ("gtk", "qt", "tk", "wx")


class BeforePyplot(object):
    """Python asks it where each module is. It knows of none, and only waits for that one."""

    def find_spec(self, name, *_):
        # type: (str, Any) -> None
        if name != "matplotlib.pyplot" or os.environ.get("DISPLAY"):
            return
        matplotlib = sys.modules["matplotlib"]  # type: Any
        is_early = matplotlib.__version__[:2] in ("1.", "2.")
        if is_early and matplotlib.rcParams["backend"].lower().startswith(WITH_WINDOWS):
            matplotlib.rcParams["backend"] = "Agg"

    find_module = find_spec  # in Python 2.7


if os.name != "nt":
    sys.meta_path.insert(0, BeforePyplot())
