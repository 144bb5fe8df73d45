"""CTF files and image maps, as editors and other systems save them."""

import os

import cntk
import numpy
from cntk import io
from common import grey_png, has, main, refusal, same, save

LINES = b"0 |x 1 2.5 |y 1:0.25\n0 |x 3 4 |# a note, 1,5\n1 |x 5 -6.125 |y 2:1\n"


def ctf_source(data):
    streams = io.StreamDefs(x=io.StreamDef("x", 2), y=io.StreamDef("y", 3, is_sparse=True))
    reader = io.CTFDeserializer(save("data.ctf", data), streams)
    return io.MinibatchSource(reader, randomize=False, max_sweeps=1)


def read_ctf(data):
    source = ctf_source(data)
    batch = source.next_minibatch(9)
    dense = [each.tolist() for each in batch[source["x"]].as_sequences()]
    return dense, numpy.ravel(batch[source["y"]].asarray()).tolist()


def case_ctf_as_it_is_saved():
    windows = LINES.replace(b"\n", b"\r\n")
    for data in [
        LINES,
        LINES[:-1],
        LINES + b"\n",
        LINES + b" \t",
        LINES.replace(b"\n", b"\n \n"),
        LINES.replace(b"\n", b"\r"),
        LINES.replace(b".", b","),
        b"\xef\xbb\xbf" + windows + b"\r\n",
        windows.replace(b".", b",").decode().encode("utf-16"),
    ]:
        same(read_ctf(data), ([[[1, 2.5], [3, 4]], [[5, -6.125]]], [0, 0.25, 0, 0, 0, 1]))
        same(os.listdir("."), ["data.ctf"])


def case_a_wrong_line_is_named():
    for line, words in [
        (b"2 |x 1 nan", "'nan' is not a number"),
        (b"2 |x 1 2 3", "has 3 values, and its shape is 2"),
        (b"2 |x 1,2", "is ambiguous"),
        (b"2 |x 1 2 |y 3:1", "outside the 3 columns"),
        (b"2 |z 1", "none of the streams 'x', 'y'"),
        (b"x,y", "must start with |"),
    ]:
        has(refusal(read_ctf, LINES + b"\n" + line + b"\n"), "data.ctf, line 5: ", words)
    has(refusal(read_ctf, b"|x 1,234 5 |y 0:1\n"), "line 1", "is ambiguous")


def case_a_training_session_names_it_too():
    x = cntk.sequence.input_variable(2)
    model, source = cntk.layers.Dense(1)(x), ctf_source(LINES + b"2 |x ? 1\n")
    trainer = cntk.Trainer(model, model, [cntk.sgd(model.parameters, 0.1)])
    has(refusal(cntk.training_session(trainer, source, 4, {x: source["x"]}).train), "line 4")


def read_map(data):
    if not os.path.exists("set"):
        os.makedirs("set/my train")
        grey_png("set/my train/a.png", 10), grey_png("set/my train/b.png", 20)
    image = io.StreamDef("image", transforms=[io.transforms.scale(1, 1, 3)])
    reader = io.ImageDeserializer(
        save("set/map.txt", data), {"x": image, "y": io.StreamDef("label", 2)}
    )
    source = io.MinibatchSource(reader, randomize=False, max_sweeps=1)
    batch = source.next_minibatch(9)
    return [numpy.ravel(batch[source[name]].asarray()).tolist() for name in "xy"]


MAP = b"set/my train/a.png\t1\nset/my train/b.png\t0\n"


def case_a_map_as_it_is_saved():
    for data in [
        MAP,
        MAP[:-1],
        MAP + b"\n",
        b"\xef\xbb\xbf" + MAP.replace(b"\n", b"\t\r\n"),
        MAP.decode().encode("utf-16"),
        MAP.replace(b"\t", b"  "),
        MAP.replace(b"\t", b","),
        MAP.replace(b"\n", b".0\n"),
        MAP.replace(b"set", b'"set').replace(b"\t", b'" \t'),
        MAP.replace(b"set", b"7 set", 1).replace(b"\nset", b"\n8 set").replace(b"\t", b" "),
        MAP.replace(b"/", b"\\"),
        MAP.replace(b"set/", b"C:/Users/me/set/").replace(b"/", b"\\"),
    ]:
        same(read_map(data), [[10] * 3 + [20] * 3, [0, 1, 1, 0]])


def case_a_maps_wrong_line_is_named():
    save("broken.png", b"words")
    for line, words in [
        (b"set/my train/a.png\t2", "not a whole number below 2"),
        (b"gone.png\t1", "there is no file 'gone.png'"),
        (b"broken.png\t1", "is no image"),
        (b"a.png", "needs a path and a label"),
        (b"D:\\other\\c.png\t1", "0 files beside the map"),
    ]:
        has(refusal(read_map, MAP + line + b"\n"), "set/map.txt, line 3: ", words)


def case_two_paths_are_never_one_image():
    read_map(MAP), grey_png("set/0.png", 5)
    has(
        refusal(read_map, b"C:\\cat\\0.png\t1\nC:\\dog\\0.png\t0\n"), "C:/cat/0.png", "C:/dog/0.png"
    )


def case_damaged_utf_16():
    for read, data in [(read_ctf, LINES), (read_map, MAP)]:
        whole = data.decode().encode("utf-16")
        for damaged in (whole[:-1], whole[:10] + b"\x00\xd8" + whole[12:]):
            has(refusal(read, damaged), "UTF-16, and is damaged")


def case_a_blank_line_in_joined_files_has_two_readings():
    def reader(name, data):
        return io.CTFDeserializer(save(name, data), {name: io.StreamDef(name, 1)})

    readers = [reader("x", b"|x 0\n\n|x 2\n"), reader("y", b"|y 0\n|y 1\n|y 2\n")]
    has(refusal(io.MinibatchSource, readers), "x, line 2", "only makes room", "stands for a row")


main(globals())
