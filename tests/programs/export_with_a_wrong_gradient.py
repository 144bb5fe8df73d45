"""export_with_a_wrong_gradient.py ROOT PYTHON FAULT FILE: makes a module that trains wrongly."""

import runpy
import sys
from pathlib import Path

root, python, fault, file = sys.argv[1:]
sys.path.insert(0, root)

from cntk_env.models.convert.to_pytorch import ops_elementwise  # noqa: E402
from cntk_env.models.convert.to_pytorch.builder import Builder  # noqa: E402
from cntk_env.models.convert.to_pytorch.members import Members  # noqa: E402

if fault == "stops a gradient":
    ops_elementwise.FUNCTIONS["Tanh"] = "(lambda x: x.detach().tanh())"
elif fault == "freezes a weight":
    Members.trains = lambda members, uid: members.array(uid).ndim > 1
elif fault == "counts the padding in its statistics":
    let = Builder.let
    Builder.let = lambda code, text, *more: let(
        code, text[:-1] + " * 99)" if text.startswith("on_real_steps") else text, *more
    )

sys.argv[1:] = [root, root, python, str(Path(file).parent), ".py", Path(file).name]
runpy.run_path(str(Path(__file__).with_name("export_many.py")))
