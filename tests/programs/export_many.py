"""export_many.py LIBRARIES ROOT PYTHON FOLDER SUFFIX [PATTERN]: exports every model there.

It runs on the converter's Python, in one process, and calls what `cntk-env model export` calls.
"""

import json
import sys
import tempfile
from pathlib import Path

libraries, root, python, models, suffix = sys.argv[1:6]
sys.path[:0] = [libraries, root]

from cntk_env.models.convert import export  # noqa: E402

results = {}
for path in sorted(Path(models).glob(sys.argv[6] if sys.argv[6:] else "*.model")):
    with tempfile.TemporaryDirectory(dir=models) as name:
        folder, output = Path(name), path.with_suffix(suffix)
        job = {"python": python, "file": str(path), "output": str(output), "overwrite": True}
        job |= {"outputs": [], "tolerance": None, "sample": None, "run_code": False}
        job |= {"inputs": [], "ids": [], "no_time": False, "opset": 17}
        (folder / "job.json").write_text(json.dumps(job))
        export.run(folder)
        results[path.stem] = json.loads((folder / "result.json").read_text())
print(json.dumps(results))
