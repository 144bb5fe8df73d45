"""What the guards at CNTK's boundary cost and gain, against Microsoft's wheel."""

from pathlib import Path

from bench import Bench
from measure import Command, output, row

PROGRAMS = Path(__file__).parent / "programs"
LINES = {"ctf": "|x 0.{0:03} 1.5 -{0} |y 1\n", "map": "train/n{0:08}/image.jpg\t{0}\n"}


def _best(bench: Bench, rounds: int, *arguments: str | Path) -> list[list[float]]:
    commands: list[Command] = [[bench.ours / "bin/python", *arguments], [*bench.wheel, *arguments]]
    table = [[[*map(float, output(each).split())] for each in commands] for _ in range(rounds)]
    return [min(column) for column in zip(*table, strict=True)]


def readers(bench: Bench) -> None:
    for kind, line in LINES.items():
        path, thousand = bench.folder / kind, "".join(map(line.format, range(1000)))
        with path.open("w") as stream:
            stream.writelines([thousand] * 10_000)
        ours, wheel = _best(bench, 2, PROGRAMS / "open_reader.py", kind, path)
        row(f"opening a {kind} of ten million lines", ours[0], "Microsoft's wheel", wheel[0])
        row("its memory", ours[1], "Microsoft's wheel", wheel[1], "MB")
        path.unlink()


def untidy_files(bench: Bench) -> None:
    path, clean = bench.folder / "ctf", "".join(map(LINES["ctf"].format, range(1000))) * 3000

    def seconds(text: str) -> float:
        path.write_text(text)
        command: Command = [bench.ours / "bin/python", PROGRAMS / "open_reader.py", "ctf", path]
        return min(float(output(command).split()[0]) for _ in range(3))

    untidy = {"a blank last line": clean + "\n", "decimal commas": clean.replace(".", ",")}
    for fault, text in untidy.items():
        row(f"opening three million lines with {fault}", seconds(text), "clean", seconds(clean))
