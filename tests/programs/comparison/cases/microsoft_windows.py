"""What only Windows has: its ways of sharing a file, and its call stacks and locales."""

import ctypes
import locale
import os
import subprocess

import numpy
from drawing import WINDOWS, attempt, cntk, error_says, in_another_python, program

from .readers import _bitmap, batches, source_of, write
from .saves import SAVES, earlier_file, everything, inside, new_model, trainer_of, weight_in

READING, EXISTING = 0x80000000, 3
SHARING = {"nothing": 0, "reading": 1, "writing too": 3, "everything": 7}
PLACES = {
    "a new file": lambda: None,
    "a shorter file": lambda: earlier_file(size=7),
    "a longer file": lambda: earlier_file(size=50000),
    "a hard link": lambda: (earlier_file(size=50000), os.link("m", "other")),
    "a folder": lambda: os.mkdir("m"),
}


@program(system=WINDOWS)
def places_on_windows(draw):
    model, seen = new_model(), {}
    for kind, save in SAVES.items():
        for number, (title, prepare) in enumerate(sorted(PLACES.items())):
            with inside("%s %d" % (kind, number)):
                prepare()
                has_failed = bool(attempt(save, model, "m")) or os.path.isdir("m")
                files = [] if has_failed else everything()
                seen["%s over %s" % (kind, title)] = {
                    name: [os.stat(name).st_nlink, attempt(weight_in, name, kind) == 0.5]
                    for name in files
                }
    return seen


def _while_open(sharing, save):
    """Returns whether the save has raised, and then the file's weight and the folder's names."""
    kernel32 = ctypes.windll.kernel32
    save(new_model(10, 0.25), "m")
    handle = kernel32.CreateFileW("m", READING, sharing, None, EXISTING, 0, None)
    assert handle > 0
    has_raised = bool(attempt(save, new_model(10, 0.5), "m"))
    kernel32.CloseHandle(handle)
    return [has_raised, attempt(weight_in, "m"), everything()]


@program(system=WINDOWS)
def shared_models(draw):
    seen = {}
    for title, sharing in SHARING.items():
        with inside(title):
            seen[title] = _while_open(sharing, SAVES["model"])
    return seen


@program(system=WINDOWS)
def shared_checkpoints(draw):
    """Whichever of the two files is open, they belong together afterwards."""
    old, new, reader = (trainer_of(new_model(10, weight)) for weight in (0.25, 0.5, 0))
    kernel32, seen, right = ctypes.windll.kernel32, {}, {}
    for name in ("m", "m.ckp"):
        for title, sharing in SHARING.items():
            key = "%s, sharing %s" % (name, title)
            with inside(key):
                old.save_checkpoint("m", {"weight": 0.25})
                handle = kernel32.CreateFileW(name, READING, sharing, None, EXISTING, 0, None)
                has_raised = bool(attempt(new.save_checkpoint, "m", {"weight": 0.5}))
                kernel32.CloseHandle(handle)
                state = attempt(reader.restore_from_checkpoint, "m")
                weights = [state.get("weight"), float(reader.model.W.value.min())]
                seen[key] = [has_raised, weights, len(everything())]
                is_refused = sharing < SHARING["writing too"]
                right[key] = [is_refused, [0.25 if is_refused else 0.5] * 2, 2]
    draw.differs("On Windows, a checkpoint over files that are open", **right)
    return seen


def save_at_each_line(weight):
    trainer = trainer_of(new_model(200, weight))
    while True:
        input()
        print(attempt(trainer.save_checkpoint, "run", {"weight": weight}), flush=True)


@program(system=WINDOWS)
def two_savers_on_windows(draw):
    draw.differs("Two processes that save one checkpoint", True, mixed=0, failed=[])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    savers = [in_another_python(save_at_each_line, weight, **pipes) for weight in (1, 2)]
    reader, seen = trainer_of(new_model(200)), {"mixed": 0, "failed": []}
    try:
        for _ in range(60):
            [saver.stdin.write(b"\n") for saver in savers]
            said = [saver.stdout.readline().decode().strip() for saver in savers]
            seen["failed"] += [each for each in said if each != "None"]
            state = attempt(reader.restore_from_checkpoint, "run")
            seen["mixed"] += state.get("weight") != float(reader.model.W.value[0, 0])
    finally:
        [saver.kill() for saver in savers]
    return seen


@program(system=WINDOWS)
def errors_in_two_threads(draw):
    draw.differs("On Windows, errors in two threads at once", True, named=[True] * 8)
    os.environ["CNTK_CI_NO_STACKTRACE"] = "0"
    listed = write("map.txt", "".join("missing %d.bmp\t0\n" % n for n in range(2)))
    image = cntk.io.StreamDef("image", transforms=[cntk.io.transforms.scale(4, 4, 3)])
    streams = {"x": image, "y": cntk.io.StreamDef("label", 3)}

    def read():
        source_of(cntk.io.ImageDeserializer(listed, streams)).next_minibatch(2)

    return {"named": [error_says("missing", read) for _ in range(8)]}


@program(system=WINDOWS)
def decimal_commas_in_the_locale(draw):
    listed = write("map.txt", write("a.bmp", _bitmap(draw, 8, 8)) + "\t0\n")

    def cropped():
        steps = [cntk.io.transforms.crop("center", side_ratio=0.5)]
        image = cntk.io.StreamDef("image", transforms=[*steps, cntk.io.transforms.scale(4, 4, 3)])
        streams = {"x": image, "y": cntk.io.StreamDef("label", 3)}
        return batches(source_of(cntk.io.ImageDeserializer(listed, streams)), 1, 1)[0]["x"]

    plain = cropped()
    locale.setlocale(locale.LC_ALL, "German")
    draw.differs("a locale with decimal commas", is_the_same=True)
    return {"plain": plain, "is_the_same": numpy.array_equal(attempt(cropped), plain)}
