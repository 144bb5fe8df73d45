"""The source cache: inputs fetched by name, and kept only when their sha256 is right."""

import tempfile
from pathlib import Path

from packaging.utils import parse_sdist_filename, parse_wheel_filename

from cntk_env.catalog.records import Source
from cntk_env.errors import CntkEnvError
from cntk_env.state import toolchain
from cntk_env.state.home import LockedHome
from cntk_env.system import files
from cntk_env.system.progress import step


def _pip_download(source: Source, folder: Path) -> list[str | Path]:
    if source.file.endswith(".whl"):
        name, version, _, tags = parse_wheel_filename(source.file)
        tag = max(tags, key=str)
        options = ["-m", "pip", "download", "--only-binary", ":all:", "--ignore-requires-python"]
        options += ["--python-version", tag.interpreter[2:], "--abi", tag.abi]
        options += ["--platform", tag.platform]
    else:
        name, version = parse_sdist_filename(source.file)
        options = [str(toolchain.WORKERS / "download_sdist.py")]
    # With the hash, pip refuses a bad file before it tries to read it.
    listing = folder / "requirements.txt"
    listing.write_text(f"{name}=={version} --hash=sha256:{source.sha256}\n")
    options += ["--no-deps", "--no-cache-dir", "--progress-bar", "off"]
    return [*options, "--dest", folder, "-r", listing]


def fetch(home: LockedHome, source: Source) -> None:
    cached = home / "sources" / source.file
    if cached.exists() and files.sha256(cached) == source.sha256:
        return
    cached.parent.mkdir(parents=True, exist_ok=True)
    with step(f"Downloading {source.file}"), tempfile.TemporaryDirectory(dir=home / "work") as name:
        folder = Path(name)
        if source.file.endswith((".whl", ".tar.gz")):
            arguments = _pip_download(source, folder)
        else:
            arguments = [toolchain.WORKERS / "fetch.py", source.file, folder / cached.name]
        toolchain.run(home, arguments, home.new_log(cached.name), f"download {source.file}")
        found = files.sha256(folder / cached.name)
        if found != source.sha256:
            raise CntkEnvError(
                f"{source.file} has the wrong sha256: expected {source.sha256}, got {found}. "
                "It was not kept. A proxy or mirror may have cut it short, or sent a web page."
            )
        (folder / cached.name).replace(cached)
