"""train_in_cntk.py FOLDER: saves some models, trains each, and notes its batches and its losses.

train_in_pytorch.py takes the same steps with the modules that are made of them.
"""

import json
import os
import sys

import cntk
import numpy
import zoo
from cntk import layers, sequence
from save_zoo import give_weights
from scipy import sparse

STEPS, RATE, BATCH, LONGEST = 20, 0.01, 6, 5


def attention():
    words = zoo.steps(6, "words")
    answer = zoo.steps(4, "answer", sequence_axis=cntk.Axis("answer"))
    encode = layers.Recurrence(layers.LSTM(5))
    attend, cell, choose = layers.AttentionModel(3), layers.LSTM(5), layers.Dense(4)

    @cntk.Function
    def decode(words, answer):
        encoded = encode(words)

        @cntk.Function
        def step(state, memory, x):
            return cell(state, memory, cntk.splice(x, attend(encoded, state)))

        return choose(layers.Recurrence(step)(answer))

    return decode(words, answer)


def tied():
    """One table embeds the words and scores them, and one cell reads them in both directions."""
    table, cell = zoo.unknown(9, 4), layers.LSTM(4)
    embedded = cntk.times(zoo.steps(9), table)
    both = [layers.Recurrence(cell, go_backwards=way)(embedded) for way in (False, True)]
    return cntk.times_transpose(layers.BatchNormalization()(both[0] + both[1]), table)


def with_frozen_layers():
    features = layers.Dense(5, cntk.tanh)(layers.Convolution2D(3, 2)(zoo.plain((2, 5, 5))))
    give_weights(features, numpy.random.RandomState(1))
    normalise = layers.BatchNormalization(normalization_time_constant=-1)
    return layers.Dense(3)(normalise(features.clone("freeze")))


MODELS = {"residual": zoo.residual, "tagger": zoo.tagger, "attention": attention, "tied": tied}
MODELS["with_frozen_layers"] = with_frozen_layers


def drawn(variable, lengths, random, is_one_hot):
    """Gives a padded array, and what CNTK takes of it."""
    lead = (BATCH, LONGEST)[: len(variable.dynamic_axes)]
    array = random.standard_normal(lead + variable.shape).astype("float32")
    if is_one_hot:
        array = (array == array.max(-1, keepdims=True)).astype("float32")
    if len(lead) == 1:
        return array, array
    form = sparse.csr_matrix if variable.is_sparse else numpy.asarray
    return array, [form(item[:length]) for item, length in zip(array, lengths)]


def train(name, model):
    random = numpy.random.RandomState(0)
    give_weights(model, random)
    for each in (each for each in model.constants if each.name.startswith("aggregate_")):
        if name == "tied":  # its batch normalisation has never trained
            each.value = numpy.zeros(each.shape, each.dtype)
        elif not each.shape:
            each.value = numpy.array(40, each.dtype)
    model.save(name + ".model")
    label = cntk.input_variable(model.shape, dynamic_axes=model.dynamic_axes, name="label")
    learner = cntk.sgd(model.parameters, cntk.learning_parameter_schedule_per_sample(RATE))
    trainer = cntk.Trainer(model, (cntk.cross_entropy_with_softmax(model, label), None), [learner])
    saved, losses = {}, []
    for step in range(STEPS):
        lengths, data = random.randint(1, LONGEST + 1, BATCH), {}
        saved["{} lengths".format(step)] = lengths
        for x in model.arguments + (label,):
            array, data[x] = drawn(x, lengths, random, x.is_sparse or x is label)
            saved["{} {}".format(step, x.name)] = array
        trainer.train_minibatch(data)
        losses.append(trainer.previous_minibatch_loss_average)
    numpy.savez(name + ".npz", **saved)
    del data[label]
    predictions = numpy.concatenate([numpy.ravel(each) for each in model.eval(data)])
    return {"losses": losses, "predictions": predictions.tolist()}


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    cntk.try_set_default_device(cntk.cpu())
    print(json.dumps({name: train(name, build()) for name, build in MODELS.items()}))
