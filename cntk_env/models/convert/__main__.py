"""__main__.py FOLDER [LIBRARIES]: does the job in FOLDER/job.json, and writes result.json."""

import importlib.util
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path


def _load_our_package() -> None:
    """The folder around it may hold the packages of another Python, and so stays off the path."""
    start = Path(__file__).parents[2] / "__init__.py"
    spec = importlib.util.spec_from_file_location("cntk_env", start)
    assert spec and spec.loader
    sys.modules["cntk_env"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["cntk_env"])


if __name__ == "__main__":
    sys.path[:0] = sys.argv[2:]
    _load_our_package()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # CNTK's process then ends too
    with suppress(KeyboardInterrupt):
        from cntk_env.models.convert import export

        folder = sys.argv[1]
        if os.name != "nt":  # ONNX opens only names in UTF-8, which that of this folder may not be
            folder = f"/proc/{os.getpid()}/fd/{os.open(folder, os.O_RDONLY)}"
        export.run(Path(folder))
