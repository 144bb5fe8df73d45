"""export_many.py LIBRARIES ROOT PYTHON FOLDER: exports every model there, in one process.

It runs on the toolchain's Python, and calls what `cntk-env model export` calls.
"""

import json
import sys
import tempfile
from pathlib import Path

libraries, root, python, models = sys.argv[1:5]
sys.path[:0] = [libraries, root]

import onnx  # noqa: E402

from cntk_env.models.convert import export  # noqa: E402

results = {}
for path in sorted(Path(models).glob(sys.argv[5] if sys.argv[5:] else "*.model")):
    with tempfile.TemporaryDirectory(dir=models) as name:
        folder, output = Path(name), path.with_suffix(".onnx")
        job = {"python": python, "file": str(path), "output": str(output), "overwrite": True}
        job |= {"outputs": [], "tolerance": None, "sample": None}
        job |= {"inputs": [], "ids": [], "no_time": False, "opset": 17}
        (folder / "job.json").write_text(json.dumps(job))
        export.run(folder)
        result = results[path.stem] = json.loads((folder / "result.json").read_text())
    if result["status"] == "ok":
        result["operators"] = sorted({node.op_type for node in onnx.load(output).graph.node})
print(json.dumps(results))
