"""The back end's public functions, on variables and on placeholders with a batch axis."""

import numpy
from keras import backend as K
from keras_rows import as_list, numbers, row


def add(title, function, *shapes, **traits):
    """A shape's first size is that of the batch. `values` changes the numbers that are drawn.

    fixed: the places of operands that are always variables
    """
    names = ["backend." + name for name in traits.get("names", [])]
    change = traits.get("values", lambda x: x)

    def check(random, are_fed):
        arrays = [numpy.asarray(change(numbers(random, *shape)), "float32") for shape in shapes]
        fed = [are_fed and place not in traits.get("fixed", ()) for place in range(len(arrays))]
        batch = shapes[0][0] if traits.get("known_batch") else None
        operands = [
            K.placeholder((batch,) + x.shape[1:]) if is_fed else K.variable(x)
            for x, is_fed in zip(arrays, fed)
        ]
        results = [K.cast(each, "float32") + 0 for each in as_list(function(*operands))]
        if not are_fed:
            return [K.eval(each) for each in results]
        chosen = [[x for x, is_fed in zip(each, fed) if is_fed] for each in (operands, arrays)]
        return [K.function(chosen[0], [each])(chosen[1])[0] for each in results]

    row("backend.%s on variables" % title, *names)(lambda random: check(random, False))
    if shapes and not traits.get("only_variables"):
        row("backend.%s on placeholders" % title, *names)(lambda random: check(random, True))


def usual(name, *shapes, **traits):
    def with_settings(*arguments, **options):
        words = [repr(each) for each in arguments] + ["%s=%r" % x for x in sorted(options.items())]
        title = " ".join([name] + words + ["of"] + [str(x) for x in shapes])

        def call(*operands):
            return getattr(K, name)(*operands + arguments, **options)

        add(title, call, *shapes, **traits)

    return with_settings


def halves(x):
    return (5 * x).round() / 2


BLOCK = (2, 3, 4)
for (
    name
) in "abs cos exp hard_sigmoid sigmoid sin softplus softsign square tanh elu relu softmax".split():  # noqa: SIM905
    usual(name, BLOCK)()
for (
    name
) in "batch_flatten flatten identity ones_like zeros_like stop_gradient print_tensor".split():  # noqa: SIM905
    usual(name, BLOCK)()
for name in ("round", "sign"):
    usual(name, BLOCK, values=halves)()
usual("sqrt", BLOCK)()
usual("log", BLOCK, values=abs)()
usual("pow", BLOCK)(3)
usual("pow", BLOCK, values=abs)(1.5)
usual("clip", BLOCK)(-0.5, 0.25)
usual("clip", BLOCK)(0.25, None)
usual("elu", BLOCK)(0.5)
usual("relu", BLOCK)(0.25, 0.5, 0.125)
usual("softmax", BLOCK)(1)
usual("cast", BLOCK, values=halves)("int32")
usual("cast", BLOCK, values=halves)("bool")
usual("cast", BLOCK)("float64")
for name in "equal not_equal greater greater_equal less less_equal maximum minimum".split():  # noqa: SIM905
    usual(name, BLOCK, BLOCK, values=halves)()
    usual(name, BLOCK, (4,), values=halves, fixed=[1])()

for name in "sum prod max min mean var std logsumexp any all".split():  # noqa: SIM905
    values = (
        numpy.round
        if name in ("any", "all")
        else (lambda x: 200 * x)
        if name == "logsumexp"
        else halves
    )
    for axis in (None, 0, 1, -1, [0, 2], [1, 2]):
        usual(name, BLOCK, values=values)(axis)
    for axis in (None, 0, 1):
        usual(name, BLOCK, values=values)(axis, keepdims=True)
for name in ("argmax", "argmin", "cumsum", "cumprod", "l2_normalize"):
    for axis in (1, -1):
        usual(name, BLOCK)(axis)
    usual(name, BLOCK, only_variables=True)(0)
usual("l2_normalize", BLOCK, values=lambda x: 0 * x)(2)
usual("l2_normalize", BLOCK)()
usual("l2_normalize", BLOCK)([1, 2])

for shapes in ([(2, 3), (3, 4)], [BLOCK, (4, 5)], [(2, 3), (4, 3, 5)], [BLOCK, (5, 4, 2)]):
    usual("dot", *shapes, fixed=[1])()
add("dot of two that are fed", K.dot, (2, 2), (2, 2), known_batch=True)
add("dot with its transpose", lambda x: K.dot(x, K.transpose(x)), (3, 2), names=["transpose"])
usual("transpose", BLOCK)()
for shapes, axes in [
    ([(2, 3), (2, 3)], 1),
    ([BLOCK, (2, 4, 5)], None),
    ([BLOCK, (2, 3, 5)], 1),
    ([BLOCK, (2, 5, 4)], (2, 2)),
    ([BLOCK, (2, 4)], (2, 1)),
    ([(2, 4), BLOCK], (1, 2)),
    ([(2, 5, 3, 4), (2, 5, 4, 2)], (3, 2)),
    ([(2, 5, 3, 4), (2, 5, 2, 4)], (3, 3)),
]:
    usual("batch_dot", *shapes)(axes)

for axis in (1, 2, -1, -2):
    usual("expand_dims", BLOCK)(axis)
    usual("repeat_elements", BLOCK)(2 + (axis < 0), axis % 3)
    add(
        "concatenate along %d" % axis,
        lambda a, b, axis=axis: K.concatenate([a, b], axis),
        BLOCK,
        BLOCK,
    )
    add("stack along %d" % axis, lambda a, b, axis=axis: K.stack([a, b], axis), BLOCK, BLOCK)
add("concatenate along 0", lambda *x: K.concatenate(list(x), 0), BLOCK, BLOCK)
add("stack along 0", lambda *x: K.stack(list(x)), BLOCK, BLOCK, only_variables=True)
usual("expand_dims", BLOCK, only_variables=True)(0)
usual("squeeze", (2, 1, 4))(1)
usual("squeeze", (2, 3, 1))(-1)
for shape in ((-1, 4, 3), (-1, 4), (2, 12), (2, -1, 2)):
    usual("reshape", BLOCK)(shape)
usual("permute_dimensions", BLOCK)((0, 2, 1))
usual("permute_dimensions", BLOCK, only_variables=True)((2, 0, 1))
usual("repeat", (2, 3))(4)
usual("tile", BLOCK)([1, 2, 3])
usual("tile", BLOCK)([2, 1, 2])
usual("reverse", BLOCK)(1)
usual("reverse", BLOCK)([1, 2])
usual("slice", BLOCK)([0, 1, 1], [-1, 2, -1])
usual("temporal_padding", BLOCK)((1, 2))
for form in ("channels_last", "channels_first"):
    usual("spatial_2d_padding", (2, 3, 4, 2))(((1, 0), (2, 1)), form)
    usual("spatial_3d_padding", (2, 3, 2, 4, 2))(((1, 0), (2, 1), (0, 1)), form)
    usual("resize_images", (2, 3, 4, 2))(2, 3, form)
    usual("resize_volumes", (2, 3, 2, 4, 2))(2, 1, 2, form)
    usual("bias_add", (2, 3, 4, 3), (3,), fixed=[1])(form)


def classes(x):
    return (1.5 * x + 1.5).round()


def whole(x):
    return K.cast(x, "int32")


add("one_hot", lambda x: K.one_hot(whole(x), 4), (2, 3), values=classes)
add("gather", lambda table, x: K.gather(table, whole(x)), (4, 5), (2, 3), values=classes, fixed=[0])
add("in_top_k", lambda x, y: K.in_top_k(x, whole(K.abs(y) * 4), 2), (9, 4), (9,))
add("switch", lambda a, b, c: K.switch(K.greater(a, 0), b, c), (2, 3), BLOCK, BLOCK)
add(
    "switch on a number",
    lambda b, c: K.switch(K.greater(K.sum(b), 0), lambda: b, lambda: c),
    BLOCK,
    BLOCK,
)
for training in (True, False, 1, 0):
    usual("in_train_phase", BLOCK, BLOCK)(training)
    usual("in_test_phase", BLOCK, BLOCK)(training)
for shape in ((2, 4), BLOCK):
    for logits in (False, True):
        usual(
            "binary_crossentropy",
            shape,
            shape,
            values=lambda x, big=logits: 40 * x if big else abs(x),
        )(logits)
        add(
            "categorical_crossentropy %s %s" % (shape, logits),
            lambda y, x, logits=logits: K.categorical_crossentropy(K.softmax(y), x, logits),
            shape,
            shape,
            values=abs,
        )
        add(
            "sparse_categorical_crossentropy %s %s" % (shape, logits),
            lambda y, x, logits=logits: K.sparse_categorical_crossentropy(
                K.round(3 * y), x, logits
            ),
            shape[:-1],
            shape,
            values=abs,
        )
add(
    "categorical_crossentropy along 1",
    lambda y, x: K.categorical_crossentropy(y, x, axis=1),
    BLOCK,
    BLOCK,
    values=abs,
)
usual("batch_normalization", BLOCK, *[(4,)] * 4, values=abs, fixed=[1, 2, 3, 4])(epsilon=0.25)
usual("normalize_batch_in_training", BLOCK, (4,), (4,), fixed=[1, 2])([0, 1], 0.25)
usual("normalize_batch_in_training", BLOCK, (3,), (3,), fixed=[1, 2])([0, 2], 0.25)

for name, shapes in [
    ("conv1d", [(2, 6, 3), (2, 3, 4)]),
    ("conv2d", [(2, 6, 5, 3), (2, 2, 3, 4)]),
    ("conv3d", [(2, 4, 5, 3, 2), (2, 2, 1, 2, 4)]),
    ("depthwise_conv2d", [(2, 6, 5, 3), (2, 2, 3, 2)]),
    ("separable_conv1d", [(2, 6, 3), (2, 3, 2), (1, 6, 4)]),
    ("separable_conv2d", [(2, 6, 5, 3), (2, 2, 3, 2), (1, 1, 6, 4)]),
]:
    usual(name, *shapes, fixed=[1, 2])()
usual("conv2d_transpose", (2, 3, 4, 2), (2, 2, 5, 2), fixed=[1])((2, 4, 5, 5))
usual("conv3d_transpose", (2, 3, 4, 2, 2), (2, 2, 2, 5, 2), fixed=[1])((2, 4, 5, 3, 5))
usual("local_conv1d", (2, 4, 3), (3, 6, 2), fixed=[1])((2,), (1,))
usual("local_conv2d", (2, 3, 3, 2), (4, 8, 2), fixed=[1])((2, 2), (1, 1), (2, 2))
usual("pool2d", (2, 6, 5, 3))((2, 2))
usual("pool3d", (2, 4, 5, 3, 2))((2, 2, 1), pool_mode="avg")
add(
    "rnn",
    lambda x, start: K.rnn(
        lambda step, states: (2 * step + states[0], [step * states[0]]), x, [start]
    )[:2],
    BLOCK,
    (2, 4),
)

add("arange", lambda: [K.arange(4), K.arange(5, 1, -2), K.arange(0.5, 2, 0.5, "float32")])
add(
    "constant",
    lambda: [K.constant(2, shape=(2, 3)), K.constant([[1, 2]])],
    names=["variable", "eval"],
)
add("eye", lambda: [K.eye(3), K.ones((2, 3)), K.zeros((2, 3))], names=["ones", "zeros"])
usual("to_dense", BLOCK)()
add(
    "map_fn", lambda x: K.map_fn(lambda each: 2 * each + K.sum(each), x), BLOCK, only_variables=True
)
add("foldl", lambda x: K.foldl(lambda a, b: 2 * a + b, x), BLOCK, only_variables=True)
add("foldr", lambda x, y: K.foldr(lambda a, b: 2 * a + b, x, y), BLOCK, (3, 4), only_variables=True)


ABOUT_TENSORS = """shape ndim dtype count_params get_variable_shape is_sparse is_tensor
    is_placeholder is_keras_tensor placeholder"""


@row("backend.int_shape", *["backend." + name for name in ABOUT_TENSORS.split()])
def facts(random):
    x, y = K.variable(numbers(random, 2, 3)), K.placeholder((None, 4, 5))
    tests = [
        test(each)
        for test in (K.is_sparse, K.is_tensor, K.is_placeholder, K.is_keras_tensor)
        for each in (x, y)
    ]
    sizes = [
        K.int_shape(x),
        K.get_variable_shape(x),
        K.int_shape(y)[1:],
        K.ndim(y),
        K.count_params(x),
    ]
    return sizes + [tests, K.dtype(x) == "float32", K.eval(K.reshape(x + 0, K.shape(x)))]


CHANGES = "update update_add update_sub set_value get_value batch_set_value batch_get_value"


@row("backend.function", *["backend." + name for name in CHANGES.split()])
def updates(random):
    a, b, c = (K.variable(numbers(random, 3)) for _ in range(3))
    x = K.placeholder((None, 3))
    K.set_value(a, numbers(random, 3))
    K.batch_set_value([(b, numbers(random, 3))])
    changes = [
        K.update(a, K.sum(x, 0)),
        K.update_add(b, K.mean(x, 0)),
        K.update_sub(c, K.max(x, 0)),
    ]
    function = K.function([x], [2 * x], changes)
    return (
        [function([numbers(random, 2, 3)])[0] for _ in range(2)]
        + K.batch_get_value([a, b])
        + [K.get_value(c)]
    )


@row("backend.moving_average_update")
def averaging(random):
    average, x = K.variable(numbers(random, 3)), K.placeholder((None, 3))
    function = K.function([x], [x + 0], [K.moving_average_update(average, K.sum(x, 0), 0.75)])
    function([numbers(random, 2, 3)])
    return [K.get_value(average)]


@row("backend.gradients")
def gradients(random):
    x, weights = K.placeholder((None, 3)), K.variable(numbers(random, 3))
    loss = K.sum(K.sin(x * weights))
    found = K.gradients(loss, [x, weights])
    return K.function([x], [loss, found[0] / K.sqrt(K.sum(K.square(found[0]))), found[1]])(
        [numbers(random, 2, 3)]
    )


@row("backend.gradients of an inner result, for updates with no outputs")
def inner_gradients(random):
    x, weights = K.placeholder((None, 3)), K.variable(numbers(random, 3))
    inner, batch = K.tanh(x * weights), [numbers(random, 2, 3)]
    loss = K.sum(K.square(inner), axis=1)
    found = K.function([x], K.gradients(loss, [inner]))(batch)
    K.function([x], [], [(weights, weights - K.gradients(loss, [weights])[0])])(batch)
    return found + [K.get_value(weights)]


@row("backend.gradients with a second input")
def gradients_beside_labels(random):
    x, labels = K.placeholder((None, 3)), K.placeholder((None, 3))
    inner = K.tanh(x)
    found = K.gradients(K.sum(inner * labels * x), [x, inner])
    return K.function([x, labels], found)([numbers(random, 2, 3), numbers(random, 2, 3)])


@row("backend.learning_phase", "backend.set_learning_phase")
def phases(random):
    x, batch = K.placeholder((None, 3)), numbers(random, 2, 3)
    function = K.function([x, K.learning_phase()], [K.in_train_phase(2 * x, x + 0)])
    results = [function([batch, phase])[0] for phase in (0, 1)]
    K.set_learning_phase(1)
    return results + K.function([x], [K.in_train_phase(2 * x, x + 0)])([batch])


@row("backend.get_uid", "backend.reset_uids", "backend.clear_session")
def uids(random):
    counts = [K.get_uid("a"), K.get_uid("a")]
    K.reset_uids()
    counts.append(K.get_uid("a"))
    K.clear_session()
    return counts + [K.get_uid("a")]


def add_chance(name, *arguments):
    @row("backend.%s" % name, closeness=0.05)
    def check(random):
        drawn = (
            getattr(K, name)((200, 100), *arguments)
            if name != "dropout"
            else K.dropout(K.ones((200, 100)), 0.25)
        )
        first, second = K.eval(drawn), K.eval(drawn)
        return [
            first.mean(),
            first.std(),
            numpy.percentile(first, [0.5, 99.5]),
            (first == second).all(),
        ]


for name in ("random_normal", "random_normal_variable", "truncated_normal"):
    add_chance(name, 2.0, 0.5)
for name in ("random_uniform", "random_uniform_variable"):
    add_chance(name, 1.0, 3.0)
add_chance("random_binomial", 0.25)
add_chance("dropout")


@row("backend.random_normal for each sample", closeness=0.05)
def for_each_sample(random):
    x = K.placeholder((None, 50))
    shapes = K.shape(x), (K.shape(x)[0], 50)
    drawn = [
        K.function([x], [x + K.random_normal(each)])([numpy.zeros((200, 50))])[0] for each in shapes
    ]
    return [each.std(0).mean() for each in drawn]
