"""Random files, judged by Microsoft's unguarded readers.

What those read, we read to the same values. What we alone read must give the values of the tidy
file that it was made from.
"""

import json
import random
import zipfile

import pytest
from PIL import Image
from support import program, slow, write


def untidy(chance, lines, leading_blanks):
    """Saves the lines as some editor might."""
    lines = [line + chance.choice(["", "", "", " ", "\t"]) for line in lines]
    for _ in range(chance.choice([0, 0, 1, 2])):
        lines.insert(chance.randint(not leading_blanks, len(lines)), chance.choice(["", "", " "]))
    end = chance.choice(["\n", "\n", "\r\n"])
    text = end.join(lines) + chance.choice([end, end, "", end * 2])
    return text.encode(chance.choice(["utf-8"] * 6 + ["utf-8-sig", "utf-16"]))


def ctf_file(chance, name, keys, is_main):
    """Returns how it is read, its tidy lines, and the same lines as a user may have them."""
    size, is_sparse = chance.randint(1, 3), chance.random() < 0.3
    point = chance.choice(".....,")
    tidy, written = [], []
    for key in keys:
        values = [f"{chance.randint(-9, 9)}.{chance.choice([5, 25])}" for _ in range(size)]
        values = [f"{chance.randrange(size)}:{values[0]}"] if is_sparse else values
        tidy.append(f"{key}|s {' '.join(values)}")
        more = chance.choice(["", "", " |# a note, 1,5", " |unread 1,2"])
        written.append(tidy[-1].replace(".", point) + more)
    return (
        {"kind": "ctf", "name": name, "streams": [["s", size, is_sparse, is_main]]},
        tidy,
        written,
    )


def map_file(chance, name, keys):
    places = ["set/{}.png", ".../{}.png", "set/all.zip@/{}.png", ".../all.zip@/{}.png"]
    tidy, written = [], []
    for key in (key.replace(" ", "\t") for key in keys):
        path, label = chance.choice(places).format(chance.randrange(3)), chance.randrange(3)
        tidy.append(f"{key}{path}\t{label}")
        forms = ["{}\t{}"] * 8 + ["{}\t{}.0", "{}\t {}", '"{}"\t{}', "{}\t{} cat"]
        forms += ["{}\t{}\tmore\tcolumns"] if key else ["{} {}", "{},{}"]
        path = path.replace("/", "\\") if chance.random() < 0.05 else path
        written.append(key + chance.choice(forms).format(path, label))
    return {"kind": "map", "name": name}, tidy, written


def write_images(folder):
    with zipfile.ZipFile(folder / "all.zip", "w") as archive:
        for number in range(3):
            Image.new("L", (2, 2), 100 + number).save(folder / "zipped.png")
            archive.write(folder / "zipped.png", f"{number}.png")
            Image.new("L", (2, 2), 10 + number).save(folder / f"{number}.png")


def write_case(seed, tidy_folder, users_folder):
    chance = random.Random(seed)
    has_keys, count = chance.random() < 0.4, chance.choice([1, 1, 2, 3])
    keys = [f"{row * 2} " * has_keys for row in range(chance.randint(1, 5))]
    files = [ctf_file(chance, f"set/{n}.ctf", keys, not n and seed % 3 == 0) for n in range(count)]
    if seed % 2:
        files[0] = map_file(chance, "set/map.txt", keys)
    for folder in (tidy_folder, users_folder):
        write(folder / "case.json", json.dumps({"files": [file[0] for file in files]}))
        (folder / "set").mkdir()
        write_images(folder / "set")
    for how, tidy, written in files:
        (tidy_folder / how["name"]).write_text("\n".join(tidy) + "\n")
        # The wheel counts blank lines at the top, and so such a file's rows join with others.
        data = untidy(chance, written, leading_blanks=has_keys or count == 1 or seed % 5 == 0)
        (users_folder / how["name"]).write_bytes(data)
    return not has_keys and count > 1 and seed % 5 == 0


@pytest.mark.parametrize(
    ("release", "count"), [("2.7", 300), slow("2.7", 5000), slow("2.6", 300), slow("2.5.1", 300)]
)
def test_we_read_what_the_wheel_reads_and_more(site, user, no_sleep, tmp_path, release, count):
    names = [str(seed) for seed in range(count)]
    shifted = {x for x in names if write_case(int(x), tmp_path / "tidy" / x, tmp_path / "user" / x)}

    def read(folder, variables):
        variables = variables | no_sleep | {"TMPDIR": user["TMPDIR"], "OMP_NUM_THREADS": "1"}
        found = program(site.stack(release=release), "read_files.py", folder, env=variables)
        assert found["is_guarded"] == ("PYTHONPATH" not in variables)
        return found["results"]

    meant, theirs = (read(folder, site.as_microsofts(release)) for folder in ("tidy", "user"))
    ours = read("user", {})
    read_by_them = {name for name in names if isinstance(theirs[name], list)}
    only_by_us = {name for name in names if ours[name] is not None} - read_by_them - shifted
    assert {x: (ours[x], theirs[x]) for x in read_by_them if ours[x] != theirs[x]} == {}
    assert {x: (ours[x], meant[x]) for x in only_by_us if ours[x] != meant[x]} == {}
    assert min(len(read_by_them), len(only_by_us)) > count / 10
