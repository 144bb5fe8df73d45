"""Scripts in the manner of CNTK's betas, modernized and then run in the real CNTK."""

import json

import pytest
from support import run, tool, write

from cntk_env.modernizing import releases

# One step of a rate of 0.25 for each of two samples moves the weight from 0 to 2.
OF_BETA_3 = """
import numpy as np
from cntk import Trainer, StreamConfiguration, text_format_minibatch_source, sgd
from cntk.ops import *
from cntk.utils import get_train_loss
from cntk.persist import load_model, save_model

open("rows.ctf", "w").write("|a 1 |b 2\\n|a 1 |b 2\\n")
streams = [StreamConfiguration("x", 1, stream_alias="a"), StreamConfiguration("y", 1, False, "b")]
source = text_format_minibatch_source("rows.ctf", streams, 2)
x, y = input_variable(1), input_variable(1)
z = times(x, parameter((1, 1), 0))
loss = squared_error(z, y)
trainer = Trainer(z, loss, loss, [sgd(z.parameters, lr=0.25)])
batch = source.next_minibatch(2)
trainer.train_minibatch({x: batch[source.stream_info("x")], y: batch[source.stream_info("y")]})
save_model(z, "m")
found = load_model("m").eval([[[3]], [[5]]])
print(sum([get_train_loss(trainer), found[1, 0, 0] - found[0, 0, 0]]))
"""
# A recurrence learns to give the first number of its sequence.
OF_BETA_11 = """
from cntk.blocks import *
from cntk.layers import *
from cntk.models import *
from cntk.learner import adam_sgd, learning_rate_schedule, momentum_schedule, UnitType
import cntk

def cell_over(x):
    h, c = Placeholder(shape=8), Placeholder(shape=8)
    cell = LSTM(8)
    step = cell(x, (cntk.past_value(h), cntk.past_value(c)))
    step.replace_placeholders({h: step.outputs[0], c: step.outputs[1]})
    return step.outputs[0]

x, y = Input(1), Input(1, dynamic_axes=[cntk.Axis.default_batch_axis()])
both = cntk.splice(cell_over(x), For(range(1), lambda: Recurrence(over=LSTM(8)))(x))
z = Dense(1, cntk.glorot_uniform(seed=1))(cntk.sequence.last(both))
loss = cntk.ops.squared_error(z, y)
rate = learning_rate_schedule(0.05, UnitType.minibatch)
learner = adam_sgd(z.parameters, rate, momentum_schedule(0.9), low_memory=False)
trainer = cntk.Trainer(z, (loss, loss), [learner])
data = np.random.RandomState(0).randn(16, 3, 1).astype("f")
for _ in range(200):
    trainer.train_minibatch({x: list(data), y: data[:, 0]})
print(round(cntk.utils.get_train_loss(trainer), 1))
"""
OF_THE_START_UP = {"cntk_library_path", "cntk_py_init", "version_file"}
NAMES = """
import importlib, json, sys
listed = json.load(sys.stdin)
modules = {name: importlib.import_module(name) for name in listed}
print(json.dumps([[m, x] for m in listed for x in listed[m] if not hasattr(modules[m], x)]))
"""


@pytest.mark.parametrize(("script", "printed"), [(OF_BETA_3, 8), (OF_BETA_11, 0)], ids=["3", "11"])
def test_it_gives_what_it_gave_then(site, tmp_path, script, printed):
    python, path = site.stack() / "bin/python", write(tmp_path / "old/train.py", script)
    run(python, path, status=1)
    tool("modernize", path.parent, "--write")
    assert float(run(python, path).stdout) == pytest.approx(printed)


def test_the_real_cntk_has_each_name_that_we_may_write(site):
    modules = ["cntk", "cntk.io", "cntk.io.transforms", "cntk.layers", "cntk.logging", "cntk.ops"]
    listed = {x: list(releases.given_by_a_star(releases.LATEST, x)) for x in modules}
    assert sum(map(len, listed.values())) > 500
    missing = run(site.stack() / "bin/python", "-c", NAMES, input=json.dumps(listed)).stdout
    assert {name for _, name in json.loads(missing)} <= OF_THE_START_UP
