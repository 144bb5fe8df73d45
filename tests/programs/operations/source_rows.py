"""A source serves every row once a sweep, to any number of workers, and across a checkpoint."""

import base64
import os
import shutil
import struct
import tempfile
from contextlib import contextmanager

import cntk
import numpy
from cntk import io, layers
from mend_rows import refusal
from rows import pick, row
from session_rows import new_folder


def require_each_once(random, count, make_source):
    """make_source gives a source of one sweep, whose stream "x" has each row's number."""
    workers, size, served = pick(random, 1, 2, 3), pick(random, 1, 3, 4, 50), []
    for rank in range(workers):
        source, kept, interruption = make_source(), [], random.randint(4)
        # A worker may get nothing from a minibatch that is not the last.
        for step in range(count + 1):
            if step == interruption:
                state, source = source.get_checkpoint_state(), make_source()
                source.restore_from_checkpoint(state)
            if isinstance(source, io.MinibatchSource):
                batch = source.next_minibatch(
                    size, num_data_partitions=workers, partition_index=rank
                )
            else:
                batch = source.next_minibatch(size, workers, rank)
            kept += [batch[source.streams["x"]]] if batch else []
        for data in filter(len, kept):
            assert data.num_sequences == data.shape[0]
            served += data.data.data.asarray().reshape(data.num_sequences, -1)[:, 0].tolist()
    assert sorted(served) == list(range(count)), (workers, size, sorted(served))


@contextmanager
def saved(data):
    with new_folder() as folder:
        with open(os.path.join(folder, "data"), "wb") as file:
            file.write(data)
        yield file


def sweep(random, make_reader):
    shuffles = pick(random, False, True)
    return lambda: io.MinibatchSource(
        make_reader(), max_sweeps=1, randomize=shuffles, trace_level=0
    )


@row("io.MinibatchSourceFromData")
def of_arrays_or_sequences(random):
    count = int(random.randint(1, 12))
    lengths = pick(random, None, random.randint(1, 6, count))
    data, samples = numpy.arange(count, dtype="f")[:, None], count
    if lengths is not None:
        kind = layers.typing.Sequence[layers.typing.tensor]
        data, samples = (
            ([numpy.full((n, 1), at, "f") for at, n in enumerate(lengths)], kind),
            int(lengths.sum()),
        )
    require_each_once(random, count, lambda: io.MinibatchSourceFromData({"x": data}, samples))


@row("io.MinibatchSource", "io.CTFDeserializer")
def of_text(random):
    count = int(random.randint(1, 12))
    text = "".join("%d |x %d\n" % (at, at) * random.randint(1, 4) for at in range(count))
    with saved(text.encode()) as file:
        require_each_once(
            random,
            count,
            sweep(random, lambda: io.CTFDeserializer(file.name, {"x": io.StreamDef("x", 1)})),
        )


@row("io.Base64ImageDeserializer", "io.ImageDeserializer")
def of_images(random):
    count, folder, is_inline = (
        int(random.randint(1, 8)),
        tempfile.mkdtemp(),
        pick(random, False, True),
    )
    streams = {
        "x": io.StreamDef("image", transforms=[io.transforms.scale(1, 1, 3)]),
        "y": io.StreamDef("label", 1),
    }
    try:
        with open(os.path.join(folder, "map"), "wb") as listing:
            for at in range(count):
                image, name = (
                    b"P5 1 1 255\n" + struct.pack("B", at),
                    os.path.join(folder, "%d.pgm" % at),
                )
                with open(name, "wb") as stream:
                    stream.write(image)
                listing.write(
                    b"0\t" + base64.b64encode(image) + b"\n"
                    if is_inline
                    else name.encode() + b"\t0\n"
                )
        make = io.Base64ImageDeserializer if is_inline else io.ImageDeserializer
        require_each_once(random, count, sweep(random, lambda: make(listing.name, streams)))
    finally:
        shutil.rmtree(folder)


@row("io.UserDeserializer")
def in_chunks(random):
    # CNTK raises an error if a chunk that is not shuffled has fewer rows than there are workers.
    chunks, rows = int(random.randint(3, 6)), int(random.randint(3, 6))

    class Numbers(io.UserDeserializer):
        def stream_infos(self):
            return [io.StreamInformation("x", 0, "dense", numpy.float32, (1,))]

        def num_chunks(self):
            return chunks

        def get_chunk(self, chunk_id):
            return {"x": numpy.arange(chunk_id * rows, (chunk_id + 1) * rows, dtype="f")[:, None]}

    if cntk.__version__.startswith("2.5"):
        in_order = io.MinibatchSource(Numbers(), randomize=False)
        assert "several of the 2" in refusal(lambda: in_order.next_minibatch(1, None, None, 2, 0))
        require_each_once(
            random, chunks * rows, lambda: io.MinibatchSource(Numbers(), max_sweeps=1)
        )
    else:
        require_each_once(random, chunks * rows, sweep(random, Numbers))
    source = io.MinibatchSource(Numbers())
    assert "9 workers cannot share" in refusal(lambda: source.next_minibatch(1, None, None, 9, 8))


@row("io.StreamConfiguration", "io.StreamInformation")
def counted_by_one_stream(random):
    """Each sequence has several steps, and one label, by which the minibatch is then measured."""
    lengths, size = random.randint(2, 6, 9), int(random.randint(1, 9))

    class Labelled(io.UserDeserializer):
        def stream_infos(self):
            steps = io.StreamInformation("x", 0, "dense", numpy.float32, (1,))
            return [steps, io.StreamInformation("y", 1, "dense", numpy.float32, (2,), True)]

        def num_chunks(self):
            return 1

        def get_chunk(self, chunk_id):
            return {"x": [numpy.ones((n, 1), "f") for n in lengths], "y": numpy.ones((9, 2), "f")}

    lines = ["%d |y 1:1 |a 1\n" % at + "%d |a 1\n" % at * (n - 1) for at, n in enumerate(lengths)]
    streams = [
        io.StreamConfiguration("x", 1, False, "a"),
        io.StreamConfiguration("y", 2, True, "", True),
    ]
    with saved("".join(lines).encode()) as file:
        for reader in (Labelled(), cntk.cntk_py.ctf_deserializer(file.name, streams)):
            source = io.MinibatchSource(reader, randomize=False)
            batch = source.next_minibatch(size, device=cntk.use_default_device())
            assert [batch[source[name]].num_samples for name in "xy"] == [
                lengths[:size].sum(),
                size,
            ]
