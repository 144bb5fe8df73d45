"""`modernize`, on scripts in the manner of CNTK's betas. test_modernized.py runs some."""

import json
import subprocess

import pytest
from support import write

from cntk_env.cli import main

OLD_START = "import cntk as C\nfrom cntk.utils import ProgressPrinter\n"
NEW_START = "import cntk as C\nfrom cntk.logging import ProgressPrinter\n"
# By the release that it was written for, a line and what it becomes.
LINES = [
    ("beta3", "x = C.input_variable(3, name='x')", "x = C.sequence.input_variable(3, name='x')"),
    ("beta3", "C.input_variable(3, dynamic_axes=axes)", "C.input_variable(3, dynamic_axes=axes)"),
    ("beta7", "C.Trainer(z, ce, pe, [a])", "C.Trainer(z, (ce, pe), [a])"),
    (
        "beta7",
        "C.Trainer(z, loss_function=a, eval_function=b, parameter_learners=c)",
        "C.Trainer(z, criterion=(a, b), parameter_learners=c)",
    ),
    (
        "beta7",
        "C.layers.Dense(9, (start), C.relu)",
        "C.layers.Dense(9, init=(start), activation=C.relu)",
    ),
    (
        "beta7",
        "C.momentum_sgd(p, r, m, 0.1)",
        "C.momentum_sgd(p, r, m, l1_regularization_weight=0.1)",
    ),
    ("beta11", "C.momentum_sgd(p, r, m, False)", "C.momentum_sgd(p, r, m, False)"),
    ("beta11", "C.adam_sgd(p, r, m)", "C.fsadagrad(p, r, m)"),
    ("beta11", "C.adam_sgd(p, r, m, low_memory=False)", "C.adam(p, r, m)"),
    ("beta3", "C.sgd(p, lr=0.1)", "C.sgd(p, lr=C.learning_rate_schedule(0.1, C.UnitType.sample))"),
    (
        "beta3",
        "C.learning_rate_schedule([2, 1], 50)",
        "C.learning_rate_schedule([2, 1], epoch_size=50, unit=C.UnitType.sample)",
    ),
    ("beta7", "C.momentum_schedule([0.5, 0.9])", "C.momentum_schedule([0.5, 0.9], epoch_size=1)"),
    (
        "beta7",
        "C.splice((a, C.past_value(b)), 0)",
        "C.splice(*(a, C.sequence.past_value(b)), axis=0)",
    ),
    ("beta7", "C.models.LayerStack(3, make)", "C.layers.For(range(3), make)"),
    ("beta7", "C.splice(a + b)", "C.splice(*(a + b))"),
    ("beta7", "C.transpose(a, 0, 2)", "C.swapaxes(a, 0, 2)"),
    ("beta7", "C.utils.get_train_loss(a or b)", "(a or b).previous_minibatch_loss_average"),
    ("beta7", "C.utils.one_hot([[1]], 5)", "C.Value.one_hot([[1]], 5)"),
    ("beta7", "z.save_model('m')", "z.save('m')"),
    ("beta7", "C.device.set_default_device(C.cpu())", "C.try_set_default_device(C.cpu())"),
    (
        "beta7",
        "C.io.MinibatchSource(d, False, 90)",
        "C.io.MinibatchSource(d, randomize=False, max_samples=90)",
    ),
    ("beta5", "C.he_normal(scale=2)", "C.he_normal(scale=2)"),
    ("beta5", "C.gaussian(scale=0.1)", "C.normal(scale=0.1)"),
    ("beta7", "f = lambda C: C.transpose(a, 0, 2)", "f = lambda C: C.transpose(a, 0, 2)"),
]


@pytest.fixture
def modernize(tmp_path, capfdbinary):
    """Gives the patch and the messages. It also checks that a second run would change nothing."""

    def once(*options):
        status = main(["modernize", str(tmp_path), *options])
        patch, said = capfdbinary.readouterr()
        return status, patch, said.decode()

    def command(*options, status=0):
        found, patch, said = once(*options)
        assert found == status, said
        if "--write" in options:
            assert once(*(each for each in options if each != "--write"))[1] == b""
        return patch, said

    return command


@pytest.mark.parametrize(("release", "old", "new"), LINES)
def test_a_line(modernize, tmp_path, release, old, new):
    script = write(tmp_path / "a.py", f"{OLD_START}{old}\n")
    modernize("--write", "--written-for", release)
    assert script.read_text() == f"{NEW_START}{new}\n"
    assert (tmp_path / "a.py.orig").read_text() == f"{OLD_START}{old}\n"


PYTHON_2 = """# -*- coding: {} -*-
from cntk.learner import (sgd,  # é
\tadam_sgd)
print "début", 0777, 5L, `sgd`, ur'x'
try:
\tif 1 <> 2:
        \traise ValueError, "é"
except ValueError, error:
\tprint >>out, adam_sgd(p,  # the weights
\t\tr, m,
\t\t# as it was
\t\tlow_memory=True)
"""
PYTHON_2_AFTER = """# -*- coding: {} -*-
import cntk
# é
from cntk import sgd
print "début", 0777, 5L, `sgd`, ur'x'
try:
\tif 1 <> 2:
        \traise ValueError, "é"
except ValueError, error:
\tprint >>out, cntk.fsadagrad(p,  # the weights
\t\tr, m
\t\t# as it was
\t\t)
"""


@pytest.mark.parametrize(
    ("encoding", "declared", "line_end"),
    [("utf-8", "utf-8", "\n"), ("utf-8-sig", "utf-8", "\r\n"), ("latin-1", "latin-1", "\r\n")],
)
def test_python_2_keeps_its_comments_and_its_form(
    modernize, tmp_path, encoding, declared, line_end
):
    def saved(text):
        return text.format(declared).replace("\n", line_end).encode(encoding)

    (script := tmp_path / "a script.py").write_bytes(saved(PYTHON_2.rstrip()))
    script.chmod(0o751)
    patch, _ = modernize("--written-for", "beta11")
    assert script.read_bytes() == saved(PYTHON_2.rstrip())
    subprocess.run(["git", "apply"], input=patch, cwd=tmp_path, check=True)
    assert script.read_bytes() == saved(PYTHON_2_AFTER.rstrip())

    script.write_bytes(saved(PYTHON_2))
    script.chmod(0o751)
    modernize("--write", "--written-for", "beta11")
    assert (script.read_bytes(), script.stat().st_mode & 0o777) == (saved(PYTHON_2_AFTER), 0o751)


@pytest.mark.parametrize("options", [{"indent": 1, "ensure_ascii": False}, {"indent": None}])
def test_a_notebook_changes_only_in_its_code(modernize, tmp_path, options):
    def notebook(*codes):
        cells = [{"cell_type": "markdown", "source": ["Trainer(z, ce, pe, é)"]}]
        cells += [{"cell_type": "code", "outputs": [{"text": "Input"}], "source": x} for x in codes]
        return json.dumps({"cells": cells, "nbformat": 4}, **options)

    others = [["%%bash\n", "Input(3)"], ["Input(3) oops("]]
    first = ["%matplotlib inline\n", "from cntk.blocks import Input\n", "from cntk import *"]
    second = ["!ls\n", "y = Trainer(z, a,\n", "    b, c)  # é\n", "sum([Input(3)])"]
    path = write(tmp_path / "a.ipynb", notebook(first, second, *others))
    _, said = modernize("--write", "--written-for", "beta7", status=1)
    first = [first[0], "import cntk\n", "from cntk import *; del sum"]
    second = [
        "!ls\n",
        "y = Trainer(z, (a, b), c)  # é\n",
        "",
        "sum([cntk.sequence.input_variable(3)])",
    ]
    assert path.read_text() == notebook(first, second, *others)
    assert "a.ipynb, cell 5, line 1: this cell does not parse" in said


def test_files_that_import_each_other_are_of_one_release(modernize, tmp_path):
    write(tmp_path / "common/parts.py", "from cntk.blocks import *\nfrom cntk.ops import *\n")
    model = write(tmp_path / "model.py", "from parts import *\nx = input_variable(3)\n")
    apart = write(tmp_path / "new.py", "from cntk import *\nx = input_variable(3)\n")
    modernize("--write")
    assert model.read_text().endswith("x = cntk.sequence.input_variable(3)\n")
    assert apart.read_text().endswith("x = input_variable(3)\n")


OF_TODAY = """
import cntk as C, xgboost
from cntk.layers import *
try:
    from cntk.logging import ProgressPrinter
except ImportError:
    from cntk.utils import ProgressPrinter
if not hasattr(C, "try_set_default_device"):
    C.set_default_device(C.cpu())
z = Dense(2, C.relu)(C.input_variable(3))
C.Trainer(z, z, [C.momentum_sgd(z.parameters, 0.1, 0.9, False)], [ProgressPrinter()])
C.transpose(z, (0,)).eval(data)[0, 0], xgboost.Booster().save_model("m")
"""


def test_code_for_today_is_left_as_it_is(modernize, tmp_path):
    write(tmp_path / "a.py", OF_TODAY)
    assert modernize("--write") == (b"", "Nothing needs to change.\n")
    assert [path.name for path in tmp_path.glob("a*")] == ["a.py"]


def test_a_leftover_in_code_for_today_is_changed_alone(modernize, tmp_path):
    script = write(
        tmp_path / "a.py", OF_TODAY + "C.ops.cross_entropy_with_softmax(C.flatten(z), z)"
    )
    modernize("--write")
    assert script.read_text() == OF_TODAY + "C.cross_entropy_with_softmax(C.flatten(z), z)"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("C.momentum_sgd(p, r, m, x)", "its meaning changed within beta"),
        ("C.adam_sgd(p, r, m, low_memory=is_small)", "depends on its low_memory"),
        ("C.layers.Deconvolution(1, 2, 3)", "use cntk.layers.ConvolutionTranspose"),
        ("C.input_variable(*given)", "a star hides"),
        ("C.pooling(x, kind, shape, lower_pad=(1,))", "its argument lower_pad is gone"),
        ("reader.map_features(name, steps)", "cntk.io.StreamDefs"),
    ],
)
def test_what_needs_a_person_is_named_and_left(modernize, tmp_path, line, words):
    script = write(tmp_path / "in/a.py", f"{OLD_START}{line}\n")
    _, said = modernize("--write", status=1)
    assert script.read_text() == f"{NEW_START}{line}\n"
    assert any("in/a.py:3: " in each and words in each for each in said.splitlines()), said


def test_bad_files_are_named_and_the_rest_is_done(modernize, tmp_path, tmp_path_factory):
    bad = {"cut.py": OLD_START + "f(", "text.ipynb": "<html>", "list.ipynb": "[1]", "null.py": "\0"}
    for name, text in bad.items():
        write(tmp_path / name, text)
    outside = write(tmp_path_factory.mktemp("outside") / "theirs.py", OLD_START)
    (tmp_path / "link.py").symlink_to(outside)
    good = write(tmp_path / "good.py", OLD_START + "open('was run', 'w')\n")
    _, said = modernize("--write", status=1)
    assert all(f"  {name}:" in said for name in [*bad, "link.py"]), said
    assert {name: (tmp_path / name).read_text() for name in bad} == bad
    assert (outside.read_text(), good.read_text()[: len(NEW_START)]) == (OLD_START, NEW_START)
    assert not (tmp_path / "was run").exists()


def test_an_earlier_orig_is_never_lost(tmp_path, capsys):
    script, kept = write(tmp_path / "a.py", OLD_START), write(tmp_path / "a.py.orig", "mine")
    assert main(["modernize", str(tmp_path), "--write"]) == 1
    assert "a.py.orig exists" in capsys.readouterr().err
    assert (script.read_text(), kept.read_text()) == (OLD_START, "mine")
