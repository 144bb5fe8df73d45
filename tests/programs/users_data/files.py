"""Names of files, and files that are no model. The test runs this in several locales."""

import locale
import os
import sys

import cntk
from common import grey_png, has, main, refusal, same, save, small_model

locale.setlocale(locale.LC_ALL, "")
CHINESE = b"\xe6\x95\xb0\xe6\x8d\xae" * 9  # three bytes a letter
NAMES = [b"caf\xc3\xa9", CHINESE, b"data (1), a;b #$x$[.txt"]


def spellings():
    """Gives each name's bytes, with each way in which a program can hold it."""
    for name in NAMES:
        yield name, name.decode("utf-8")
        yield name, os.fsdecode(name) if sys.version_info[0] > 2 else name
    if sys.version_info >= (3, 6):
        import pathlib

        yield b"caf\xe9", pathlib.Path(os.fsdecode(b"caf\xe9"))


def case_models_and_checkpoints():
    model = small_model()
    trainer = cntk.Trainer(model, cntk.reduce_sum(model), [cntk.sgd(model.parameters, 0.1)])
    for name, given in spellings():
        model.save(given)
        same(os.listdir(b"."), [name])
        same(cntk.load_model(given).eval([[1, 1, 2]]).tolist(), [[1, 1]])
        model.restore(given)
        trainer.save_checkpoint(given)
        same(sorted(os.listdir(b".")), [name, name + b".ckp"])
        trainer.restore_from_checkpoint(given)
        os.remove(name), os.remove(name + b".ckp")
    has(refusal(model.save, "a\0b"), "null character")


def case_other_formats():
    for name in NAMES:
        small_model().save(name.decode("utf-8"), format=cntk.ModelFormat.ONNX)
        same(os.listdir(b"."), [name])
        cntk.load_model(name.decode("utf-8"), format=cntk.ModelFormat.ONNX)
        cntk.debugging.save_as_legacy_model(small_model(), name.decode("utf-8"))
        same(os.listdir(b"."), [name])
        cntk.load_model(name.decode("utf-8"))
        os.remove(name)


def case_a_nodes_name():
    before = locale.setlocale(locale.LC_ALL)
    cntk.alias(small_model(), CHINESE.decode("utf-8")).save("model")
    same(cntk.load_model("model").name, CHINESE.decode("utf-8"))
    same(locale.setlocale(locale.LC_ALL), before)


def case_readers():
    define = cntk.io.StreamDef
    crop = cntk.io.transforms.crop("randomside", side_ratio=(0.5, 0.75), aspect_ratio=0.9)
    image = define("image", transforms=[crop, cntk.io.transforms.scale(1, 1, 3)])
    for name, given in spellings():
        save(name, b"|x 1.5 2\n")
        source = cntk.io.MinibatchSource(cntk.io.CTFDeserializer(given, {"x": define("x", 2)}))
        same(source.next_minibatch(1)[source["x"]].asarray().ravel().tolist(), [1.5, 2])
        save(name, grey_png(name + b".png", 7) + b"\t0\n")
        source = cntk.io.MinibatchSource(cntk.io.ImageDeserializer(given, {"x": image}))
        same(source.next_minibatch(1)[source["x"]].asarray().ravel().tolist(), [7, 7, 7])


def saved(write):
    write("saved")
    with open("saved", "rb") as stream:
        return stream.read()


def case_what_is_no_model():
    model = small_model()
    whole = saved(model.save)
    for data, words in [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\n<html>Gone</html>", "an HTML page"),
        (b"PK\x03\x04", "an archive"),
        (b"words", "not a model"),
        (saved(lambda name: model.save(name, format=cntk.ModelFormat.ONNX)), "ModelFormat.ONNX"),
        (saved(lambda name: cntk.debugging.save_as_legacy_model(model, name))[:-50], "cut short"),
    ] + [(whole[:end], "cut short") for end in range(20, len(whole), 7)]:
        has(refusal(cntk.load_model, save("old.model", data)), "old.model", words)
        has(refusal(model.restore, "old.model"), "old.model", words)
        has(refusal(cntk.load_model, bytearray(data)), "the buffer", words)
    cntk.Trainer(model, model[0], [cntk.sgd(model.parameters, 0.1)]).save_checkpoint("trainer")
    has(refusal(cntk.load_model, "trainer.ckp"), "without .ckp")
    has(refusal(cntk.load_model, save("m", whole), format=cntk.ModelFormat.ONNX), "is a CNTK model")


def case_a_missing_python_layer():
    class Own(cntk.ops.functions.UserFunction):
        def infer_outputs(self):
            return [cntk.output_variable(1, self.inputs[0].dtype, self.inputs[0].dynamic_axes)]

    for module in ("my_layers", "os import mkdir; mkdir('ran') #"):
        Own.__module__ = module
        cntk.user_function(Own([cntk.input_variable(1)])).save("model")
        has(refusal(cntk.load_model, "model"), "the Python layer " + module + ".Own")
    same(os.listdir("."), ["model"])


main(globals())
