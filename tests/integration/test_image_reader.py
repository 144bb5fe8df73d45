"""The image reader beside OpenCV: each transform, mode, number of channels, shape and source."""

import base64
import io
import itertools
import json
import random
import zipfile

import image_judge as judge
import numpy
import pytest
from PIL import Image
from support import NEWEST, program, slow

# Pillow writes the files. Its modes are grey, colour, with alpha, a palette, 1 and 16 bits.
KINDS = [("PNG", x) for x in ("L", "RGB", "RGBA", "LA", "P", "1", "I;16")]
KINDS += [("JPEG", "L"), ("JPEG", "RGB"), ("BMP", "RGB"), ("TIFF", "RGB"), ("PPM", "L")]
SOURCES = ["file", "zip", "base64"]


def encoded(pixels, kind=("PNG", "RGB")):
    image, stream = Image.fromarray(pixels.astype("uint8")), io.BytesIO()
    if kind[1] == "I;16":
        image = Image.fromarray(pixels[..., 0].astype("uint16") * 257)
    image.convert(kind[1]).save(
        stream, kind[0], quality=100 if kind[0] == "JPEG" else None, subsampling=0
    )
    return stream.getvalue()


def noise(seed, rows, columns):
    return numpy.random.RandomState(seed).randint(40, 200, (rows, columns, 3))


class Reader:
    """Collects jobs, and has one process of CNTK's read them all."""

    def __init__(self, prefix, folder, variables):
        self.prefix, self.folder, self.variables, self.jobs = prefix, folder, variables, []

    def add(self, content, *transforms, source="file", sweeps=1):
        name = self.folder / str(len(self.jobs))
        line = f"{name}\t7"
        if source == "zip":
            with zipfile.ZipFile(name.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("in/a", content)
            line = f"{name}.zip@/in/a\t7"
        elif source == "base64":
            line = f"7\t{base64.b64encode(content).decode()}"
        name.write_bytes(content)
        name.with_suffix(".map").write_text(line + "\n")
        reader = "Base64ImageDeserializer" if source == "base64" else "ImageDeserializer"
        self.jobs.append(
            {"reader": reader, "map": f"{name}.map", "transforms": transforms, "sweeps": sweeps}
        )

    def results(self):
        """Gives each job's images, with the channels last, or its error."""
        jobs, results = self.folder / "jobs.json", self.folder / "results.npz"
        jobs.write_text(json.dumps(self.jobs))
        reports = program(
            self.prefix, "operations/read_images.py", jobs, results, env=self.variables
        )
        assert {label for report in reports for label in report.get("labels", [7])} == {7}
        with numpy.load(results) as arrays:
            return [
                x.get("error") or arrays[str(n)].transpose(0, 2, 3, 1)
                for n, x in enumerate(reports)
            ]

    def require(self, right, allowed=2):
        """OpenCV 3.1 rounds a little differently from today's."""
        for job, found, images in zip(self.jobs, self.results(), right, strict=True):
            assert numpy.shape(found) == numpy.shape(images), (job, found)
            assert abs(found - numpy.array(images)).max() <= allowed, job


@pytest.fixture(
    params=[("3.6", "2.7"), slow((NEWEST, "2.7")), slow(("3.6", "2.6")), slow(("3.6", "2.5.1"))]
)
def reader(request, site, tmp_path, noting_options):
    python, release = request.param
    return Reader(site.stack(python, "cpu", release), tmp_path, noting_options)


def scaling(width, height, channels, **more):
    return "scale", {"width": width, "height": height, "channels": channels} | more


def mean_file(path, mean):
    rows, columns, channels = mean.shape
    path.write_text(
        f"""<?xml version="1.0"?><opencv_storage><Channel>{channels}</Channel><Row>{rows}</Row>
        <Col>{columns}</Col><MeanImg type_id="opencv-matrix"><rows>1</rows><cols>{mean.size}</cols>
        <dt>f</dt><data>{" ".join(map(str, mean.ravel()))}</data></MeanImg></opencv_storage>"""
    )
    return "mean", {"filename": str(path)}


def test_each_kind_of_file_from_each_source(reader):
    right = []
    for kind, source, channels in itertools.product(KINDS, SOURCES, (1, 3)):
        content = encoded(noise(len(right), 9, 14), kind)
        reader.add(content, scaling(14, 9, channels), source=source)
        right.append([judge.decoded(content, channels)])
    reader.require(right)


def test_each_mode_of_scaling_to_each_shape(reader):
    chance, right = random.Random(0), []
    for mode, method, channels, _ in itertools.product(
        ("fill", "crop", "pad"), judge.INTERPOLATIONS, (1, 3), range(8)
    ):
        sides = [chance.choice((8, 12, 24, 48, 96)) for _ in range(4)]
        content = encoded(noise(len(right), sides[0] + 6, sides[1] + 4))
        step = scaling(
            *sides[2:],
            channels,
            interpolations=method,
            scale_mode=mode,
            pad_value=chance.choice((-1, 0, 114)),
        )
        reader.add(
            content, ("crop", {"crop_size": sides[1::-1]}), step, source=chance.choice(SOURCES)
        )
        right.append(
            [judge.scale(judge.centre(judge.decoded(content, channels), *sides[1::-1]), **step[1])]
        )
    reader.require(right)


def test_steady_crops_and_a_mean(reader, tmp_path):
    right, settings = (
        [],
        [{"crop_size": 5}, {"crop_size": [99, 4]}, {"side_ratio": 0.5}, {"area_ratio": 0.3}, {}],
    )
    for kind, given, channels, source in itertools.product(
        ("center", "multiview10"), settings, (1, 3), SOURCES
    ):
        content, mean = encoded(noise(len(right), 12, 17)), noise(0, 6, 7)[..., :channels]
        image = judge.decoded(content, channels)
        (size,) = judge.window_sizes(image, **given)
        views = (
            judge.ten_views(image, *size) if kind == "multiview10" else [judge.centre(image, *size)]
        )
        steps = (
            ("crop", given | {"crop_type": kind}),
            scaling(7, 6, channels),
            mean_file(tmp_path / f"{channels}.xml", mean),
        )
        reader.add(content, *steps, source=source)
        right.append([judge.scale(view, 7, 6, channels) - mean for view in views])
    reader.require(right)


def test_random_crops_cover_their_range(reader):
    """Each pixel holds its own column and row, so a crop tells where it was cut."""
    image = numpy.dstack([*numpy.meshgrid(range(30), range(20)), numpy.zeros((20, 30))])
    settings = [
        ("randomside", "side_ratio", {"side_ratio": [0.5, 0.75], "jitter_type": "uniratio"}),
        ("randomside", "side_ratio", {"side_ratio": [0.5, 0.75]}),
        ("randomarea", "area_ratio", {"area_ratio": [0.25, 0.5], "jitter_type": "uniratio"}),
        ("randomarea", "area_ratio", {"area_ratio": [0.25, 0.25], "aspect_ratio": 0.5}),
    ]
    for kind, _, given in settings:
        steps = ("crop", given | {"crop_type": kind}), scaling(60, 40, 3, interpolations="nearest")
        reader.add(encoded(image[..., ::-1]), *steps, sweeps=600)
    for (_, key, given), found in zip(settings, reader.results(), strict=True):
        ratios = numpy.linspace(*given[key], 99 if "jitter_type" in given else 1)
        sizes = [
            judge.window_sizes(image, aspect_ratio=given.get("aspect_ratio", 1), **{key: x})
            for x in ratios
        ]
        lowest, highest = found[..., :2].min((1, 2)), found[..., :2].max((1, 2))
        assert set(map(tuple, highest - lowest + 1)) == set().union(*sizes)
        assert (lowest.min(0).tolist(), highest.max(0).tolist()) == ([0, 0], [29, 19])
        assert 0.4 < (found[:, 0, 0, 0] > found[:, 0, -1, 0]).mean() < 0.6  # mirrored


@pytest.mark.parametrize("is_cut_from_floats", [False, True])
def test_changes_of_colour(reader, tmp_path, is_cut_from_floats):
    content, settings = (
        encoded(noise(0, 9, 14)),
        list(itertools.product(("brightness", "contrast", "saturation"), (1, 3))),
    )
    for change, channels in settings:
        before = [
            mean_file(tmp_path / f"{channels}.xml", numpy.zeros((9, 14, channels)))
        ] * is_cut_from_floats
        steps = (
            ("crop", {"crop_size": 6}),
            ("color", {f"{change}_radius": 0.25}),
            scaling(6, 6, channels),
        )
        reader.add(content, *before, *steps, sweeps=200)
    for (change, channels), found in zip(settings, reader.results(), strict=True):
        image = judge.centre(judge.decoded(content, channels), 6, 6).astype("float32")
        changed = {
            "brightness": lambda x, y: y + x * y.mean(),
            "contrast": lambda x, y: y * (1 + x),
            "saturation": lambda x, y: judge.saturated(y, 1 + x) if y.shape[2] == 3 else y,
        }[change]
        allowed = numpy.array([changed(x, image) for x in numpy.linspace(-0.25, 0.25, 201)])
        distances = abs(found[:, None] - allowed).max((2, 3, 4))
        assert distances.min(1).max() < 1.5, change  # it is one that may be made
        assert distances.min(0).max() < 6, change  # and they fill the range


def test_what_has_no_right_answer(reader, tmp_path):
    content = encoded(noise(0, 4, 6))
    for channels in (2, 4):
        reader.add(content, scaling(6, 4, channels))
    for shape in ((4, 5, 3), (4, 6, 1)):
        reader.add(
            content, scaling(6, 4, 3), mean_file(tmp_path / f"{shape}.xml", numpy.ones(shape))
        )
    expected = ["asks for 2 channels", "asks for 4 channels", "shape (3, 4, 5)", "shape (1, 4, 6)"]
    for words, found in zip(expected, reader.results(), strict=True):
        assert words in found
