"""owners_models.py FOLDER: saves models with the traits that real owners' files have."""

import json
import os
import sys

import cntk
import numpy
from cntk import layers, sequence
from save_zoo import give_weights


def resnet20():
    """It has a time axis, as BrainScript's models do."""

    def unit(x, maps, size=3, stride=1):
        convolved = layers.Convolution2D(size, maps, pad=True, strides=stride, bias=False)(x)
        return layers.BatchNormalization(map_rank=1)(convolved)

    x = cntk.relu(unit(sequence.input_variable((3, 32, 32), name="image"), 16))
    for maps in [16] * 3 + [32] * 3 + [64] * 3:
        stride = maps // x.shape[0]
        shortcut = unit(x, maps, 1, 2) if stride == 2 else x
        x = cntk.relu(shortcut + unit(cntk.relu(unit(x, maps, 3, stride)), maps))
    return layers.Dense(10, name="scores")(layers.AveragePooling((8, 8))(x))


def with_loss(scores, name="label"):
    labels = cntk.input_variable(scores.shape, dynamic_axes=scores.dynamic_axes, name=name)
    return scores, cntk.cross_entropy_with_softmax(scores, labels, name="loss")


def both_ways(x):
    ahead, back = (layers.Recurrence(layers.LSTM(3), way)(x) for way in (False, True))
    return cntk.splice(sequence.last(ahead), sequence.first(back))


def main(folder):
    os.chdir(folder)
    random, x = numpy.random.RandomState(0), cntk.input_variable(4, name="x")

    def save(model, name):
        give_weights(model, random)
        model.save(name)

    save(resnet20(), "resnet20.model")
    scores, loss = with_loss(cntk.load_model("resnet20.model"))
    own_metric = cntk.abs(scores - loss.find_by_name("label"))
    cntk.combine([scores, loss, own_metric]).save("resnet20 and loss.model")

    words = sequence.input_variable(100000, is_sparse=True, name="words")
    kind = layers.Dense(3, name="kind")(both_ways(layers.Embedding(4)(words)))
    save(kind, "words.model")
    loss = with_loss(kind, "kind")[1]
    cntk.Trainer(kind, loss, [cntk.sgd(kind.parameters, 0.1)]).save_checkpoint("words.checkpoint")

    steps = sequence.input_variable(4, name="x")
    axes = [cntk.Axis.default_batch_axis(), cntk.Axis.default_dynamic_axis()]
    unfed = both_ways(cntk.placeholder((4,), axes, name="x"))
    unfed.save("placeholder.model")
    unfed.clone("share", {unfed.placeholders[0]: steps}).save("fed.model")

    # BrainScript's time axis has an empty name.
    unnamed = sequence.input_variable(4, sequence_axis=cntk.Axis(""), name="x")
    normalised = layers.BatchNormalization()(layers.Recurrence(layers.GRU(3), True)(unnamed))
    save(normalised, "before v1.model")
    cntk.debugging.save_as_legacy_model(normalised, "tagger.dnn")

    window = layers.PastValueWindow(3, axis=-2)(steps)
    save(cntk.reduce_mean(sequence.unpack(steps, 0, True), 0), "mean of all steps.model")
    save(window, "window.model")
    save(cntk.gather(cntk.parameter((5000, 2)), x - 1), "from one.model")
    save(cntk.exp(cntk.tanh(layers.Dense(4)(x), name="middle")), "parts.model")
    cntk.relu(cntk.reduce_sum(x) - 1e5, name="alarm").save("asleep.model")
    cntk.relu(cntk.reduce_sum(x) - 300).save("for pixels.model")
    cntk.sigmoid(cntk.tanh(x) - 30).save("unlikely.model")
    save(layers.Recurrence(layers.RNNStep(3))(steps), "chances in a loop.model")
    cntk.reshape(cntk.unpack_batch(x), (2, 2)).save("one at a time.model")
    odd = [cntk.input_variable(3, name=name) for name in ("lambda", "torch", "1 x", "self")]
    total = sum(odd[1:], odd[0])
    for name in ("forward", 'grosse"""\nraise SystemExit #', "training"):
        total = layers.Dense(3, name=name)(total)
    save(cntk.alias(total, '"""; raise SystemExit'), "odd names.model")
    print(json.dumps(sorted(os.listdir("."))))


if __name__ == "__main__":
    main(*sys.argv[1:])
