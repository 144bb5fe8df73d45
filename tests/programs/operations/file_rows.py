"""The binary, the speech and the text readers serve what was written into their files."""

import os
import signal
import struct

import cntk
import numpy
from checks import require_close
from cntk import io
from mend_rows import refusal
from rows import pick, row
from session_rows import new_folder


def write(folder, name, content):
    with open(os.path.join(folder, name), "wb") as file:
        file.write(content if isinstance(content, bytes) else content.encode())
    return file.name


def sequences_of(data, width):
    x = cntk.sequence.input_variable(width, is_sparse=data.is_sparse)
    return list(cntk.times(x, numpy.eye(width, dtype="f")).eval({x: data}))


def require_served(random, readers, right, in_frames=False, **options):
    """`right` has each stream's sequences. The first number of each "x" tells them apart."""
    window = pick(
        random,
        {"randomize": False},
        {"randomization_seed": 5, "randomization_window_in_chunks": 1},
        {"randomization_window_in_samples": 9, "randomization_window_in_chunks": 0},
    )
    options.update(window, multithreaded_deserializer=pick(random, False, True), trace_level=0)
    limit = pick(random, {"max_sweeps": 1}, {"max_samples": io.FULL_DATA_SWEEP})
    source = io.MinibatchSource(readers, frame_mode=in_frames, **dict(options, **limit))
    if in_frames:
        right = {name: list(numpy.concatenate(each)[:, None]) for name, each in right.items()}
    found, size = {name: [] for name in right}, pick(random, 1, 7, 99)
    for batch in iter(lambda: source.next_minibatch(size), {}):
        for name, each in right.items():
            found[name] += sequences_of(batch[source[name]], each[0].shape[1])
    if "randomize" not in window:
        order = numpy.argsort([each[0].max() for each in found["x"]], kind="mergesort")
        found = {name: [each[at] for at in order] for name, each in found.items()}
    for name in right:
        assert len(found[name]) == len(right[name]), (len(found[name]), len(right[name]))
        for one, other in zip(found[name], right[name]):
            require_close("a sequence of " + name, one, other, 0)


def rising(random, width):
    lengths = random.randint(1, 8, random.randint(2, 7))
    numbers = numpy.arange(lengths.sum() * width, dtype="f").reshape(-1, width)
    return numpy.split(numbers, lengths.cumsum()[:-1])


def binary_file(dense, sparse, ends):
    """The format is that of CNTK's ctf2bin.py. A chunk ends before each of those sequences."""
    magic = struct.pack("<Q", 0x636E746B5F62696E)
    content, index = magic + struct.pack("<I", 1), b""
    for start, end in zip([0] + ends, ends):
        lengths = [max(len(a), len(b)) for a, b in zip(dense[start:end], sparse[start:end])]
        index += struct.pack("<qII", len(content), end - start, sum(lengths))
        content += numpy.array(lengths, "<u4").tobytes()
        for steps in dense[start:end]:
            content += struct.pack("<I", len(steps)) + steps.astype("<f4").tobytes()
        for steps in sparse[start:end]:
            places = steps.nonzero()
            content += (
                struct.pack("<Ii", len(steps), len(places[1]))
                + steps[places].astype("<f4").tobytes()
            )
            content += (
                places[1].astype("<i4").tobytes() + (steps != 0).sum(1).astype("<i4").tobytes()
            )
    header = magic + struct.pack("<II", len(ends), 2)
    for is_sparse, name, sequences in ((0, b"a", dense), (1, b"b", sparse)):
        header += struct.pack("<BI1sBI", is_sparse, 1, name, 0, sequences[0].shape[1])
    return content + header + index + struct.pack("<q", len(content))


def mostly_zeros(random, sequences):
    return [
        (random.randint(-9, 3, (len(each), 5)).clip(0) + numpy.eye(5)[0]).astype("f")
        for each in sequences
    ]


@row("io.CBFDeserializer")
def in_chunks_of_any_size(random):
    dense = rising(random, 3)
    sparse = mostly_zeros(random, pick(random, dense, [[0]] * len(dense)))
    ends = sorted({int(random.randint(1, len(dense))), len(dense)})
    streams = {"x": io.StreamDef("a", 3), "y": io.StreamDef("b", 5, is_sparse=True)}
    with new_folder() as folder:
        reader = io.CBFDeserializer(
            write(folder, "a.cbf", binary_file(dense, sparse, ends)), streams
        )
        require_served(random, reader, {"x": dense, "y": sparse})


@row("io.CTFDeserializer", "io.StreamDef")
def dense_and_sparse(random):
    dense, lines = rising(random, 2), []
    sparse = mostly_zeros(random, dense)
    for number, pair in enumerate(zip(dense, sparse)):
        for a, b in zip(*pair):
            entries = " ".join("%d:%g" % (at, b[at]) for at in b.nonzero()[0])
            lines.append("%d |a %g %g |b %s\n" % (number, a[0], a[1], entries))
    streams = {"x": io.StreamDef("a", 2), "y": io.StreamDef("b", 5, True, defines_mb_size=True)}
    with new_folder() as folder:
        reader = io.CTFDeserializer(write(folder, "a.ctf", "".join(lines)), streams)
        require_served(random, reader, {"x": dense, "y": sparse}, max_errors=pick(random, 0, 3))


def htk_list(random, folder, name, sequences):
    """All the utterances lie in one archive, in either byte order."""
    order, frames = pick(random, ">", "<"), numpy.concatenate(sequences)
    header = struct.pack(order + "iihh", len(frames), 100000, 4 * frames.shape[1], 9)
    archive = write(folder, name + ".htk", header + frames.astype(order + "f4").tobytes())
    ends = numpy.cumsum([len(each) for each in sequences])
    lines = [
        "%d.mfc=%s[%d,%d]\n" % (n, archive, end - len(x), end - 1)
        for n, (x, end) in enumerate(zip(sequences, ends))
    ]
    return write(folder, name + ".scp", "".join(lines))


def runs_of(labels):
    starts = [0] + [at for at in range(1, len(labels)) if labels[at] != labels[at - 1]]
    return [(start, end, labels[start]) for start, end in zip(starts, starts[1:] + [len(labels)])]


def label_reader(random, folder, labels, marks_starts):
    if hasattr(io, "HTKMLFBinaryDeserializer") and not marks_starts and random.rand() < 0.5:
        content = b"MLF" + struct.pack("<h", 1)
        for number, each in enumerate(labels):
            content += struct.pack("<IIH", number, len(each), len(runs_of(each)))
            content += b"".join(
                struct.pack("<HH", label, end - start) for start, end, label in runs_of(each)
            )
        return io.HTKMLFBinaryDeserializer(
            {"y": io.StreamDef(shape=3, mlf=write(folder, "a.bin", content))}
        )
    texts = [
        '"%d.lab"\n%s.\n'
        % (number, "".join("%d00000 %d00000 s%d\n" % run for run in runs_of(each)))
        for number, each in enumerate(labels)
    ]
    files = [write(folder, "%d.mlf" % n, "#!MLF!#\n" + "".join(texts[n::2])) for n in (0, 1)]
    states = write(folder, "states", "s0\ns1\ns2\n")
    return io.HTKMLFDeserializer(states, {"y": io.StreamDef(shape=3, mlf=files)}, marks_starts)


@row("io.HTKFeatureDeserializer", "io.HTKMLFDeserializer", "io.HTKMLFBinaryDeserializer")
def with_context_and_labels(random):
    frames, (left, right) = rising(random, 2), random.randint(3, size=2).tolist()
    in_frames, marks_starts = pick(random, (False, False), (False, True), (True, False))
    labels = [random.randint(3, size=len(each)).tolist() for each in frames]
    speakers = [random.randint(9, size=(1, 4)).astype("f") for _ in frames]
    longest = pick(random, 65535, min(map(len, frames)) + 2)
    served = {"x": [], "y": [], "speaker": []}
    for steps, classes, speaker in zip(frames, labels, speakers):
        if len(steps) <= longest:
            places = numpy.arange(len(steps))[:, None] + numpy.arange(-left, right + 1)
            served["x"].append(steps[places.clip(0, len(steps) - 1)].reshape(len(steps), -1))
            served["y"].append(numpy.eye(3)[classes])
            served["y"][-1][[run[0] for run in runs_of(classes)]] *= 1 + marks_starts
            served["speaker"].append(speaker.repeat(len(steps), 0))
    with new_folder() as folder:
        listed = (
            htk_list(random, folder, "x", frames),
            htk_list(random, folder, "speaker", speakers),
        )
        features = {
            "x": io.StreamDef(
                shape=2, scp=listed[0], context=(left, right), max_sequence_length=longest
            )
        }
        readers = [
            io.HTKFeatureDeserializer(features),
            label_reader(random, folder, labels, marks_starts),
        ]
        if in_frames:
            del served["speaker"]
        else:
            readers.append(
                io.HTKFeatureDeserializer(
                    {"speaker": io.StreamDef(shape=4, scp=listed[1], broadcast=True)}
                )
            )
        if in_frames and right:  # the context would hide which frame is which
            served["x"], readers[0] = (
                [x for x in frames if len(x) <= longest],
                io.HTKFeatureDeserializer(
                    {"x": io.StreamDef(shape=2, scp=listed[0], max_sequence_length=longest)}
                ),
            )
        require_served(random, readers, served, in_frames)


@row("io.MinibatchSource")
def in_a_forked_child(random):
    """The fork comes while the source reads ahead. The child drops it, or reads on."""
    if cntk.use_default_device().type() != cntk.device.DeviceKind.CPU:
        return  # CUDA does not survive a fork
    if not hasattr(os, "fork"):
        return
    with new_folder() as folder:
        name = write(folder, "a.ctf", "".join("|x %d\n" % at for at in range(6000)))
        source = io.MinibatchSource(
            io.CTFDeserializer(name, {"x": io.StreamDef("x", 1)}), randomize=False
        )
        source.next_minibatch(3000)
        child = os.fork()
        if not child:
            signal.alarm(20)
            first = 3000
            if random.rand() < 0.7:
                first = source.next_minibatch(3000)[source["x"]].asarray().ravel()[0]
            del source
            os._exit(int(first != 3000))
        assert os.waitpid(child, 0)[1] == 0
        assert source.next_minibatch(9)[source["x"]].asarray().ravel()[0] == 3000


@row("io.ImageDeserializer")
def with_ten_views_beside_text(random):
    steps = [io.transforms.crop("multiview10", 1), io.transforms.scale(1, 1, 1)]
    with new_folder() as folder:
        line = write(folder, "a.pgm", b"P5 2 1 255\n\3\5") + "\t0\n"
        streams = {"x": io.StreamDef("image", transforms=steps), "y": io.StreamDef("label", 1)}
        images = io.ImageDeserializer(write(folder, "map", line * 2), streams)
        text = io.CTFDeserializer(
            write(folder, "a.ctf", "|z 1\n|z 2\n"), {"z": io.StreamDef("z", 1)}
        )
        source = io.MinibatchSource([images, text], max_sweeps=1, randomize=False)
        batch = source.next_minibatch(99)
        assert batch[source["x"]].asarray().ravel().tolist() == [3, 5, 3, 5, 3] * 4
        assert batch[source["z"]].asarray().ravel().tolist() == [1] * 10 + [2] * 10
        assert "must be the first" in refusal(lambda: io.MinibatchSource([text, images]))
