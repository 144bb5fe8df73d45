"""Sources of minibatches, on files and data that the wheel reads rightly."""

import base64
import struct

import numpy
from drawing import attempt, cntk, program

MEAN = """<?xml version="1.0"?><opencv_storage><Channel>3</Channel><Row>4</Row><Col>4</Col>
<MeanImg type_id="opencv-matrix"><rows>1</rows><cols>48</cols><dt>f</dt><data>%s</data></MeanImg>
</opencv_storage>"""


def write(name, content):
    with open(name, "wb") as stream:
        stream.write(content if isinstance(content, bytes) else content.encode())
    return name


def batches(source, size, count):
    found = []
    for _ in range(count):
        batch = source.next_minibatch(size)
        found.append({s.m_name: each.data.data.asarray() for s, each in batch.items()})
    return found


def source_of(deserializer, shuffles=False):
    return cntk.io.MinibatchSource([deserializer], randomize=shuffles)


def text_source(draw, rows=40, shuffles=False):
    lines = ("|x %.3f %.3f |y %d\n" % (a, b, a > 0) for a, b in draw.normal((rows, 2)))
    streams = {"x": cntk.io.StreamDef("x", 2), "y": cntk.io.StreamDef("y", 1)}
    return source_of(cntk.io.CTFDeserializer(write("rows.ctf", "".join(lines)), streams), shuffles)


@program(3)
def text_format(draw):
    source = text_source(draw, draw.pick(5, 3000), draw.happens())
    seen, state = {"first": batches(source, 7, 2)}, source.get_checkpoint_state()
    seen["next"] = batches(source, 64, 2)
    source.restore_from_checkpoint(state)
    return dict(seen, again=batches(source, 64, 1))


def _bitmap(draw, width=4, height=4):
    """The width must be a multiple of 4."""
    size = 3 * width * height
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + size, 54, 40, width, height, 1, 24)
    return header + draw.numbers.randint(256, size=size).astype("uint8").tobytes()


@program()
def images(draw):
    from cntk.io import transforms

    pictures, mean = [_bitmap(draw) for _ in range(3)], write("mean.xml", MEAN % ("7 " * 48))
    files = "".join("%s\t%d\n" % (write("%d.bmp" % n, x), n) for n, x in enumerate(pictures))
    lines = "".join("%d\t%s\n" % (n, base64.b64encode(x).decode()) for n, x in enumerate(pictures))
    steps = [transforms.crop("center", side_ratio=0.75), transforms.scale(4, 4, 3)]
    image = cntk.io.StreamDef("image", transforms=[*steps, transforms.mean(mean)])
    streams = {"x": image, "y": cntk.io.StreamDef("label", 3)}
    readers = [cntk.io.ImageDeserializer(write("map.txt", files), streams)]
    readers += [cntk.io.Base64ImageDeserializer(write("lines.txt", lines), streams)]
    return {"batches": [batches(source_of(each), 2, 2) for each in readers]}


@program(4)
def augmented_images(draw):
    """Square targets, of colour images, with the same random crops and colours."""
    from cntk.io import transforms

    names = [
        write("%d.bmp" % n, _bitmap(draw, 4 * draw.integer(9, 99), draw.integer(33, 300)))
        for n in range(6)
    ]
    mode, side = draw.pick("fill", "crop", "crop", "pad", "pad"), draw.pick(31, 224)
    steps = [
        transforms.crop(
            "randomarea", area_ratio=(0.2, 0.9), aspect_ratio=(0.6, 1), jitter_type="uniratio"
        ),
        transforms.scale(
            side, side, 3, draw.pick("nearest", "linear", "cubic", "lanczos"), mode, 114
        ),
        transforms.color(0.2, 0.2, 0.2),
    ]
    listed = write("map.txt", "".join(name + "\t0\n" for name in names))
    streams = {
        "x": cntk.io.StreamDef("image", transforms=steps),
        "y": cntk.io.StreamDef("label", 3),
    }
    return {"batches": batches(source_of(cntk.io.ImageDeserializer(listed, streams), True), 4, 2)}


@program()
def speech(draw):
    frames = draw.numbers.rand(6, 3).astype(">f4")
    write("a.htk", struct.pack(">iihh", 6, 100000, 12, 9) + frames.tobytes())
    listed, states = write("a.scp", "a.mfc=a.htk[0,5]\n"), write("states", "one\ntwo\n")
    marks = write("a.mlf", '#!MLF!#\n"a.lab"\n0 200000 one\n200000 600000 two\n.\n')
    io, labels = cntk.io, {"y": cntk.io.StreamDef(shape=2, mlf=marks)}
    features = io.HTKFeatureDeserializer({"x": io.StreamDef(shape=3, scp=listed)})
    source = io.MinibatchSource([features, io.HTKMLFDeserializer(states, labels)], randomize=False)
    # No file of these formats is at hand, so only the settings that reach CNTK are compared.
    others = [io.CBFDeserializer(write("a.cbf", "-"), {"x": io.StreamDef("x", 3)})]
    others += [io.LatticeDeserializer(write("index", "-"), {"x": io.StreamDef()})]
    if hasattr(io, "HTKMLFBinaryDeserializer"):
        others += [io.HTKMLFBinaryDeserializer(labels)]
    settings = [[(k, x[k]) for k in sorted(x.keys()) if isinstance(x[k], str)] for x in others]
    return {"batches": batches(source, 6, 2), "settings": settings}


@program()
def binary_format_with_threads(draw):
    rows, magic = draw.numbers.rand(4000, 2).astype("<f4"), b"nib_ktnc"
    content = magic + struct.pack("<I", 1)
    index = b""
    for chunk in numpy.split(rows, 20):
        index += struct.pack("<qII", len(content), len(chunk), len(chunk))
        content += numpy.ones(len(chunk), "<u4").tobytes()
        content += b"".join(struct.pack("<I", 1) + row.tobytes() for row in chunk)
    header = magic + struct.pack("<IIBI1sBI", 20, 1, 0, 1, b"x", 0, 2)
    name = write("a.cbf", content + header + index + struct.pack("<q", len(content)))

    def read(**options):
        reader = cntk.io.CBFDeserializer(name, {"x": cntk.io.StreamDef("x", 2)})
        source = cntk.io.MinibatchSource(reader, randomize=False, **options)
        return numpy.concatenate([each["x"][:, 0] for each in batches(source, 200, 20)])

    draw.differs("A `CBFDeserializer` beside an image reader", threaded=rows)
    return {"plain": read(), "threaded": draw.is_wheel or read(multithreaded_deserializer=True)}


@program(3)
def from_data(draw):
    rows, size = draw.normal((draw.pick(5, 60), 3)).astype("float32"), draw.pick(1, 7, 64)
    seen = {"batches": batches(cntk.io.MinibatchSourceFromData({"x": rows}), size, 4)}

    def share(rank):
        source = cntk.io.MinibatchSourceFromData({"x": rows})
        return source.next_minibatch(5, 2, rank)[source["x"]].asarray()

    draw.differs("`MinibatchSourceFromData` with several workers", shares=[rows[:5:2], rows[1:5:2]])
    return dict(seen, shares=[attempt(share, rank) for rank in (0, 1)])


@program(3)
def user_deserializer(draw):
    chunks = [draw.numbers.rand(5, 2).astype("float32") for _ in range(3)]

    class Chunks(cntk.io.UserDeserializer):
        def stream_infos(self):
            return [cntk.io.StreamInformation("x", 0, "dense", numpy.float32, (2,))]

        def num_chunks(self):
            return len(chunks)

        def get_chunk(self, chunk_id):
            return {"x": chunks[chunk_id]}

    source = source_of(Chunks(), draw.happens())
    seen = {"batches": batches(source, 4, 8)}
    if draw.is_wheel:  # it can crash when such a source is dropped
        user_deserializer.kept = source
    return seen


@program(2)
def session(draw):
    x, y = cntk.input_variable(2), cntk.input_variable(1)
    model, calls = cntk.layers.Dense(1, init=0.25)(x), []
    loss = cntk.squared_error(model, y)

    class Printer(cntk.logging.ProgressPrinter):
        def on_write_training_update(self, samples, *_):
            calls.append(samples)

    class Learner(cntk.UserLearner):
        def update(self, gradients, count, is_sweep_end):
            for parameter, gradient in gradients.items():
                parameter.value = parameter.value - gradient.asarray() / 64
            return True

    rate = cntk.learning_parameter_schedule(0.1)
    writers = [Printer(freq=2), cntk.logging.TensorBoardProgressWriter(2, "board")]
    trainer = cntk.Trainer(model, (loss, loss), [cntk.sgd(model.parameters, rate)], writers)
    source = text_source(draw)
    streams = {x: source["x"], y: source["y"]}
    cntk.debugging.start_profiler("profile")
    for samples in (16, 40):
        config = cntk.CheckpointConfig("saved/run", frequency=8)
        options = {"max_samples": samples, "checkpoint_config": config}
        training = cntk.training_session(trainer, source, 4, streams, **options)
        training.train()
    cntk.debugging.stop_profiler()
    training.restore_from_checkpoint("saved/run")
    other = cntk.Trainer(model, (loss, loss), [Learner(model.parameters, rate)])
    other.train_minibatch(source.next_minibatch(4, streams))
    other.save_checkpoint("saved/other")
    if not draw.is_wheel:  # which cannot restore a UserLearner
        other.restore_from_checkpoint("saved/other")
    counts = other.previous_minibatch_sample_count, trainer.total_number_of_samples_seen
    metric = numpy.float32(other.previous_minibatch_evaluation_average)
    return {"weights": model.W.value, "calls": calls, "counts": counts, "metric": metric}
