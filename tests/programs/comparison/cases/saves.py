"""Saves, in every kind of place. Those that mount or change the user need root."""

import os
import struct
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import numpy
from drawing import LINUX, attempt, cntk, error_says, model_file, program

NOBODY, COLLEAGUE, TEAM = 65534, 1000, 4242
ACL = "system.posix_acl_access"
SAVES = {
    "model": lambda model, name: model.save(name),
    "onnx": lambda model, name: model.save(name, format=cntk.ModelFormat.ONNX),
    "legacy": lambda model, name: cntk.debugging.save_as_legacy_model(model, name),
    "checkpoint": lambda model, name: trainer_of(model).save_checkpoint(name),
}


def new_model(width=10, weight=0.5):
    return cntk.layers.Dense(width, init=weight, bias=False)(cntk.input_variable(100))


def trainer_of(model):
    loss = cntk.reduce_sum(model)
    return cntk.Trainer(model, (loss, None), [cntk.momentum_sgd(model.parameters, 0.1, 0.9)])


def weight_in(name, kind="model"):
    kinds = cntk.ModelFormat
    model = cntk.load_model(name, format=kinds.ONNX if kind == "onnx" else kinds.CNTKv2)
    return float(model.eval(numpy.ones((1, 100), "float32")).max()) / 100


def everything(folder="."):
    """Hidden names count too."""
    walk = os.walk(folder)
    return sorted(
        os.path.join(top, name) for top, folders, files in walk for name in folders + files
    )


def facts_of(name):
    found = os.stat(name)
    attributes = {key: os.getxattr(name, key) for key in os.listxattr(name)}
    return [
        found.st_mode,
        found.st_uid,
        found.st_gid,
        found.st_nlink,
        attributes,
        os.path.islink(name),
    ]


def earlier_file(name="m", mode=0o666, size=0):
    with open(name, "wb") as stream:
        stream.write(b"-" * size)
    os.chmod(name, mode)


def become_another_user():
    os.setgroups([TEAM]), os.setgid(NOBODY), os.setuid(NOBODY)


def mount(*arguments):
    """Only this process sees it."""
    import ctypes

    assert ctypes.CDLL(None).unshare(0x20000) == 0
    subprocess.check_call(["mount", "--make-rprivate", "/"])
    subprocess.check_call(["mount", *arguments])


def _with_an_acl():
    anyone = 2**32 - 1
    rows = [(1, 6, anyone), (2, 6, COLLEAGUE), (4, 0, anyone), (16, 6, anyone), (32, 0, anyone)]
    earlier_file()
    os.setxattr("m", ACL, b"\2\0\0\0" + b"".join(struct.pack("<HHI", *row) for row in rows))


PLACES = {
    "a new file": lambda: os.umask(0o027),
    "a shorter file": lambda: earlier_file(mode=0o640, size=7),
    "a longer file": lambda: earlier_file(size=50000),
    "a link": lambda: (earlier_file("other"), os.symlink("other", "m")),
    "a link to nothing": lambda: os.symlink("other", "m"),
    "a hard link": lambda: (earlier_file(size=50000), os.link("m", "other")),
    "an access list": _with_an_acl,
    "a folder": lambda: os.mkdir("m"),
}
PLACES_FOR_ROOT = {
    "another's file": lambda: (earlier_file(mode=0o600), os.chown("m", COLLEAGUE, COLLEAGUE)),
    "a read-only file, as root": lambda: earlier_file(mode=0o444),
    "a read-only file": lambda: (earlier_file(mode=0o444), become_another_user()),
    "a mounted file": lambda: (
        earlier_file(),
        earlier_file("other"),
        mount("--bind", "other", "m"),
    ),
    "a closed folder": lambda: (earlier_file(), os.chmod(".", 0o755), become_another_user()),
    "a sticky folder": lambda: (earlier_file(), os.chmod(".", 0o1777), become_another_user()),
    "a folder to drop files in": lambda: (os.chmod(".", 0o733), become_another_user()),
    "a team's folder": lambda: (
        os.chown(".", 0, TEAM),
        os.chmod(".", 0o2775),
        become_another_user(),
    ),
    "a team's file": lambda: (
        earlier_file(mode=0o660),
        os.chown("m", COLLEAGUE, TEAM),
        become_another_user(),
    ),
}


def in_a_child(work):
    child = os.fork()
    if not child:
        try:
            os._exit(work() or 0)
        finally:
            os._exit(99)
    return os.waitpid(child, 0)[1]


@contextmanager
def inside(folder):
    os.mkdir(folder), os.chmod(folder, 0o777), os.chdir(folder)
    try:
        yield
    finally:
        os.chdir("..")


def _in_each_place(places):
    model, seen = new_model(), {}
    for kind, save in SAVES.items():
        save(model, kind)  # another user could not import what this needs

        for number, (title, prepare) in enumerate(sorted(places.items())):

            def prepare_and_save():
                prepare()  # noqa: B023
                return 1 if attempt(save, model, "m") else 0  # noqa: B023

            with inside("%s %d" % (kind, number)):
                has_failed = bool(in_a_child(prepare_and_save))
                # The wheel's ONNX save leaves a file that it cannot write empty, in silence.
                has_failed = has_failed or not os.path.getsize("m") or os.path.isdir("m")
                files = [] if has_failed else [x for x in everything() if os.path.isfile(x)]
                facts = {x: facts_of(x) + [attempt(weight_in, x, kind) == 0.5] for x in files}
                names = None if has_failed else everything()
                seen["%s over %s" % (kind, title)] = [has_failed, names, facts]
    return seen


@program(system=LINUX)
def places(draw):
    return _in_each_place(PLACES)


@program(system=LINUX)
def places_that_need_root(draw):
    return _in_each_place(PLACES_FOR_ROOT) if os.getuid() == 0 else {}


@program(system=LINUX)
def open_files(draw):
    model, seen = new_model(), {}
    with tempfile.NamedTemporaryFile(dir=".") as file:
        model.save(file.name)
        seen["by its name"] = {"model file": file.read()}
    with tempfile.TemporaryFile(dir=".") as file:
        model.save("/dev/fd/%d" % file.fileno())
        seen["by its descriptor"] = {"model file": file.read()}
    earlier_file()
    code = "import sys; file = open('m', 'rb'); print(flush=True); input(); print(len(file.read()))"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    reader = subprocess.Popen([sys.executable, "-c", code], **pipes)
    reader.stdout.readline()
    model.save("m")
    seen["in another process"] = int(reader.communicate(b"\n")[0]) == os.path.getsize("m")
    copier = subprocess.Popen(["sh", "-c", "cat >piped"], stdin=subprocess.PIPE)
    model.save("/dev/fd/%d" % copier.stdin.fileno())
    copier.communicate()
    return dict(seen, pipe=model_file("piped"), names=everything(), nowhere=model.save("/dev/null"))


@program()
def names_and_kinds(draw):
    model, trainer = new_model(), trainer_of(new_model())
    longest = 150 if os.name == "nt" else 255  # there, a whole path has at most 259 characters
    for name in ("new/folders/m", "n" * longest, " spaced name ", "./new/../dots"):
        model.save(name)
    trainer.save_checkpoint("run", {"epoch": 3})
    model.restore("dots")
    settings = cntk.cntk_py.Dictionary()
    settings["number"] = cntk.cntk_py.DictionaryValue(3)
    settings.save("settings"), cntk.cntk_py.DictionaryValue(4.5).save("value")
    cntk.cntk_py.DictionaryValue.load("value")
    seen = {
        "settings": cntk.cntk_py.Dictionary.load("settings")["number"],
        "run": model_file("run"),
    }
    if draw.release == "2.7":
        os.mkdir("parts")
        model.save("parts/m.onnx", cntk.ModelFormat.ONNX, True)
    seen.update(names=everything(), state=trainer.restore_from_checkpoint("run"))
    attempt(model.save, "é€")
    draw.differs("A file name that is not ASCII", foreign=True)
    return dict(seen, foreign="é€".encode() in os.listdir(b"."))


@program(system=LINUX)
def disks_with_little_room(draw):
    if os.getuid() != 0:
        return {}
    os.mkdir("disk"), mount("-t", "tmpfs", "-o", "size=600k", "none", "disk")
    new_model(1000, 0.5).save("disk/m")  # 400 kB
    new_model(1000, 0.25).save("disk/m")
    seen = {"with room for one": weight_in("disk/m")}
    draw.differs("A save on a full disk", refused=True, after=0.25, names=["disk/m"])
    if draw.is_wheel:  # it would abort
        return seen
    seen["refused"] = error_says("No space left", new_model(2000).save, "disk/m")
    return dict(seen, after=weight_in("disk/m"), names=everything("disk"))


@program(12)
def onnx_round_trip(draw):
    """What CNTK exports loads again, with the same numbers for one sample."""
    layers, size, stride = cntk.layers, draw.integer(1, 4), draw.integer(1, 3)
    if draw.happens():
        x, batch = cntk.input_variable((3, 16, 15)), draw.normal((1, 3, 16, 15))
        steps = [
            layers.Convolution2D(size, 8, cntk.relu, pad=True, strides=stride),
            layers.BatchNormalization(map_rank=1),
            draw.pick(layers.MaxPooling, layers.AveragePooling)((3, 3), 2, pad=draw.happens()),
            layers.Dropout(0.5),
            layers.Dense(10, cntk.softmax),
        ]
    else:
        x, batch = cntk.sequence.input_variable(7), draw.normal((1, 9, 7))
        cell = draw.pick(layers.LSTM, layers.GRU, layers.RNNStep)
        both = [layers.Recurrence(cell(5), go_backwards=each) for each in (False, True)]
        steps = [draw.pick(both[0], lambda y: cntk.splice(both[0](y), both[1](y))), layers.Dense(4)]
    model = layers.Sequential(steps)(x)
    for each in model.parameters:
        each.value = draw.normal(each.shape).astype("f") / 4
    model.save("own.onnx", format=cntk.ModelFormat.ONNX)
    loaded = cntk.load_model("own.onnx", format=cntk.ModelFormat.ONNX)
    shape = [-1 if each < 0 else each for each in loaded.arguments[0].shape]
    return {"values": numpy.ravel(loaded.eval(batch.reshape(shape).astype("f")))}
