"""The source cache: inputs fetched by name, and kept only when their sha256 is right."""

import tempfile
from pathlib import Path

from packaging.utils import parse_wheel_filename

from cntk_env import toolchain
from cntk_env.channel.recipes import Source
from cntk_env.errors import CntkEnvError
from cntk_env.files import sha256
from cntk_env.home import Home
from cntk_env.progress import step


def _pip_download(source: Source, folder: Path) -> list[str | Path]:
    name, version, _, tags = parse_wheel_filename(source.file)
    tag = max(tags, key=str)
    # With the hash, pip refuses a bad file before it tries to read it as a wheel.
    requirements = folder / "requirements.txt"
    requirements.write_text(f"{name}=={version} --hash=sha256:{source.sha256}\n")
    return [
        *("-m", "pip", "download", "--no-deps", "--no-cache-dir", "--only-binary", ":all:"),
        *("--python-version", tag.interpreter[2:], "--abi", tag.abi, "--platform", tag.platform),
        *(
            "--ignore-requires-python",
            "--progress-bar",
            "off",
            "--dest",
            folder,
            "-r",
            requirements,
        ),
    ]


def fetch(home: Home, source: Source) -> None:
    cached = home / "sources" / source.file
    if cached.exists() and sha256(cached) == source.sha256:
        return
    cached.parent.mkdir(parents=True, exist_ok=True)
    with step(f"Downloading {source.file}"), tempfile.TemporaryDirectory(dir=home / "work") as name:
        folder = Path(name)
        if source.file.endswith(".whl"):
            arguments = _pip_download(source, folder)
        else:
            arguments = [toolchain.WORKERS / "fetch.py", source.file, folder]
        toolchain.run(home, arguments, home.new_log(cached.name), f"download {source.file}")
        found = sha256(folder / cached.name)
        if found != source.sha256:
            raise CntkEnvError(
                f"{source.file} has the wrong sha256: expected {source.sha256}, got {found}. "
                "It was not kept. A proxy or mirror may have cut it short, or sent a web page."
            )
        (folder / cached.name).replace(cached)
