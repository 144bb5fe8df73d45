"""Saves that fail or are killed. The limit on a file's size stands in for a full disk."""

import os
import random
import resource
import signal
import time

import cntk
import numpy
from common import has, main, refusal, same

DATA = numpy.ones((2, 60), "float32")


def new_trainer(width=40):
    """Each step adds 1 to every weight, so the model shows how many steps it belongs to."""
    model = cntk.layers.Dense(width, init=0, bias=False)(cntk.input_variable(60))
    rate = cntk.learning_parameter_schedule(1)
    learners = [cntk.momentum_sgd(model.parameters, rate, cntk.momentum_schedule(0))]
    return cntk.Trainer(model, -cntk.reduce_sum(model), learners)


def step(trainer):
    trainer.train_minibatch({trainer.model.arguments[0]: DATA})


def everything(folder="."):
    found = {}
    for name in os.listdir(folder):
        with open(os.path.join(folder, name), "rb") as stream:
            found[name] = stream.read()
    return found


def with_room_for(size, action, *arguments):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        return refusal(action, *arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def case_a_full_disk_leaves_the_earlier_files():
    for width in (1, 400):
        trainer = new_trainer(width)
        model = trainer.model
        for save in [
            model.save,
            trainer.save_checkpoint,
            lambda name: model.save(name, format=cntk.ModelFormat.ONNX),  # noqa: B023
            lambda name: cntk.debugging.save_as_legacy_model(model, name),  # noqa: B023
        ]:
            save("best")
            before = everything()
            step(trainer)
            size = max(map(len, before.values()))
            for room in (0, size // 2, size - 20):
                has(with_room_for(room, save, "best"), "File too large")
                same(everything(), before)
            for name in before:
                os.remove(name)


def case_a_sessions_checkpoint_too():
    def train(samples):
        trainer = new_trainer()
        source = cntk.io.MinibatchSource(
            cntk.io.CTFDeserializer("rows.ctf", {"x": cntk.io.StreamDef("x", 60)})
        )
        streams = {trainer.model.arguments[0]: source["x"]}
        config = cntk.CheckpointConfig("saved/run", frequency=2)
        cntk.training_session(
            trainer, source, 2, streams, max_samples=samples, checkpoint_config=config
        ).train()
        return trainer.model.W.value.max()

    with open("rows.ctf", "w") as rows:
        rows.write(("|x" + " 1" * 60 + "\n") * 8)
    same(train(4), 2)
    before = everything("saved")
    same(sorted(before), ["run", "run.ckp"])
    has(with_room_for(5000, train, 8), "saved/run", "nothing was saved")
    same(everything("saved"), before)
    same(train(8), 4)


def case_a_kill_leaves_a_model_with_its_own_state():
    cntk.cntk_py.set_max_num_cputhreads(1)
    trainer, chance = new_trainer(), random.Random(0)
    trainer.save_checkpoint("run")
    for _ in range(60):
        child = os.fork()
        while not child:
            step(trainer)
            trainer.save_checkpoint("run", {"steps": int(trainer.model.W.value.max())})
        time.sleep(chance.uniform(0.005, 0.03))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        state = trainer.restore_from_checkpoint("run")
        same(state.get("steps", 0), trainer.model.W.value.max())
    assert trainer.model.W.value.max() > 0
    trainer.save_checkpoint("run")
    same([name for _, _, names in os.walk(".") for name in sorted(names)], ["run", "run.ckp"])


def case_a_link_and_the_permissions_stay():
    model = new_trainer().model
    model.save("real")
    os.chmod("real", 0o640), os.symlink("real", "link")
    model.W.value = model.W.value + 1
    model.save("link")
    same((os.readlink("link"), os.stat("real").st_mode & 0o777), ("real", 0o640))
    same(cntk.load_model("real").W.value.min(), 1)


def case_a_device_with_no_room():
    has(refusal(new_trainer().model.save, "/dev/full"), "No space left")


main(globals())
