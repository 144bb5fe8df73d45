"""Convolutions, poolings and the other layers for images, in both data formats.

TensorFlow has little for channels that come first on a CPU, so Keras moves them for it.
"""

from keras_rows import add_usual_layer as usual

SIZES = {1: (8,), 2: (7, 8), 3: (5, 6, 4)}


def add_rows(rank, form):
    def on(name, channels=2, sizes=SIZES[rank]):
        shape = sizes + (channels,) if form == "channels_last" else (channels,) + sizes
        add = usual(name % rank, shape)
        return lambda *given, **options: add(*given, **dict(options, data_format=form))

    convolutions = (
        ["Conv%dD"] + ["SeparableConv%dD"] * (rank < 3) + ["Conv%dDTranspose"] * (rank > 1)
    )
    for name, arguments in [(x, (3,)) for x in convolutions] + [("DepthwiseConv%dD", ())] * (
        rank == 2
    ):
        more = {} if name.startswith("Conv") else {"depth_multiplier": 2}
        for padding in ("valid", "same"):
            on(name)(*arguments + (3,), padding=padding, **more)
            on(name)(*arguments + (2,), padding=padding, strides=2, **more)
            on(name)(*arguments + (3,), padding=padding, strides=2, **more)
            is_misshapen = name.startswith("Depthwise") and padding == "valid"  # by Keras itself
            if (name != "Conv%dDTranspose" or rank == 2) and not is_misshapen:
                on(name)(*arguments + (2,), padding=padding, dilation_rate=3 - (rank == 3), **more)
        on(name)(*arguments + (1,), padding="same", strides=3)
        on(name, 1, (2,) * rank)(*arguments + (5,), padding="same")
    on("Conv%dD", 3, (None,) * rank)(2, 3, padding="same")
    on("Conv%dD", 3, (None,) * rank)(2, 3, padding="same", strides=2)
    if rank > 1:
        on("Conv%dDTranspose")(3, 3, strides=2, output_padding=1)
        on("Conv%dDTranspose")(3, 3, strides=2, padding="same", output_padding=0)
    if rank == 2 or (rank == 1 and form == "channels_last"):  # TensorFlow fails with the other
        on("LocallyConnected%dD")(3, 3)
        on("LocallyConnected%dD")(3, 2, strides=2)
    for name in ("MaxPooling%dD", "AveragePooling%dD"):
        on(name)()
        on(name)(3, 1)
        on(name)(2, 1, "same")
        on(name)(2, 2, "same")
        on(name)(3, 2, "same")
        on(name, 1, (2,) * rank)(3, 1, "same")
        on("Global" + name)()
        on("Global" + name, 2, (None,) * rank)()
    if rank > 1:
        on("Cropping%dD")(((1, 0), (0, 2), (1, 1))[:rank])
        on("ZeroPadding%dD")(((1, 0), (0, 2), (1, 1))[:rank])
        on("UpSampling%dD")((2, 3, 1)[:rank])
    if rank == 2:
        on("UpSampling%dD")((2, 3), interpolation="bilinear")
        on("Conv%dD")(3, (1, 4), strides=(2, 1), padding="same")
        on("Conv%dD")(3, (3, 2), dilation_rate=(1, 2), padding="same")


for each in SIZES:
    add_rows(each, "channels_last")
    add_rows(each, "channels_first")
usual("Conv1D", (8, 2))(3, 3, padding="causal")
usual("Conv1D", (8, 2))(3, 3, padding="causal", dilation_rate=2)
usual("Conv1D", (8, 2))(3, 3, padding="causal", strides=2)
usual("Cropping1D", (8, 2))((1, 2))
usual("ZeroPadding1D", (8, 2))((1, 2))
usual("UpSampling1D", (8, 2))(3)
