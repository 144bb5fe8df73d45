"""What every installation of CNTK must do, however it was made. All run with no variables."""

import json
import zipfile

from PIL import Image
from pytest import approx
from support import PROGRAMS, ROOT, program, run

# Words of the rows of programs/operations that go through a mend.
MENDED_ROWS = ["batch_normalization", "cast", "convolution_transpose", "crop", "gather", "nesterov"]
MENDED_ROWS += ["adam", "pow", "reduce_prod", "tan ", "npooling", "LayerNormalization"]
MENDED_ROWS += ["optimized_rnnstack", "continued_in", "with_any_stride", "with_no_path"]
MENDED_ROWS += ["of_several_queries", "users_function", "without_duplicates"]
MENDED_ROWS += ["resumed_on_truncated", "UserDeserializer"]
MPI_OPTIONS = ("--allow-run-as-root", "--oversubscribe")
PIXELS = [(x * 8, y * 8, 200 - x * 4) for y in range(16) for x in range(16)]


def imports_quietly(prefix, folder, before=()):
    result = run(*before, prefix / "bin/python", "-B", "-c", "import cntk", env={})
    assert result.stdout + result.stderr == ""


def trains(prefix, folder, before=()):
    report = program(prefix, ROOT / "cntk_env/inside/feedforward.py", "cpu", before=before)
    assert report["device"] == "cpu"
    assert report["error_rate"] < 0.1
    assert max(report["differences"].values()) < 1e-4


def write_images(folder, folder_name):
    image = Image.new("RGB", (16, 16))
    image.putdata(PIXELS)
    image.save(folder / "a.png")
    image.save(folder / "a.jpg", quality=100, subsampling=0)
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "a.png", "in.png")
    names = ("a.png", "a.jpg", "a.zip@/in.png")
    (folder / "map.txt").write_text("".join(f"{folder_name}/{name}\t0\n" for name in names))
    return folder / "map.txt"


def check_images(decoded):
    png, jpeg, zipped = ([v for plane in one for row in plane for v in row] for one in decoded)
    expected = [pixel[channel] for channel in (2, 1, 0) for pixel in PIXELS]
    assert png == zipped == expected
    assert jpeg == approx(expected, abs=4)


def reads_images(prefix, folder, before=()):
    check_images(program(prefix, "images.py", write_images(folder, folder), before=before))


def agreed_reports(folder):
    first, second = (json.loads((folder / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first["weights"] == second["weights"] == approx([1.5, 2, 3], abs=0.2)
    return first, second


def ranks_agree(prefix, folder, before=()):
    ranks = ["-n", "2", prefix / "bin/python", "-B", PROGRAMS / "ranks.py", folder]
    run(*before, prefix / "bin/mpiexec", *MPI_OPTIONS, *ranks, env={})
    agreed_reports(folder)


ALL = (imports_quietly, trains, reads_images, ranks_agree)
