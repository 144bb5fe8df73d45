"""Writes one wheel."""

import base64
import hashlib
import os
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

NATIVE = "py2.py3-none-linux_x86_64"  # not manylinux: the libraries go outside site-packages
LABEL = "+cntkenv."


def record_hash(digest: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(digest).rstrip(b"=").decode()


@dataclass
class Wheel:
    name: str
    version: str
    tag: str = NATIVE
    requires: list[str] = field(default_factory=list)
    modules: dict[str, Path] = field(default_factory=dict)  # by path in site-packages
    data: dict[str, Path | bytes] = field(default_factory=dict)  # by path in the environment

    @property
    def pin(self) -> str:
        return f"{self.name}=={self.version}"

    @property
    def _stem(self) -> str:
        return f"{re.sub('-', '_', self.name)}-{self.version}"

    def _contents(self) -> dict[str, Path | bytes]:
        pythons, abi, platform = self.tag.split("-")
        metadata = ["Metadata-Version: 2.1", f"Name: {self.name}", f"Version: {self.version}"]
        metadata += [f"Requires-Dist: {requirement}" for requirement in self.requires]
        wheel = ["Wheel-Version: 1.0", "Generator: cntk-env", "Root-Is-Purelib: false"]
        wheel += [f"Tag: {python}-{abi}-{platform}" for python in pythons.split(".")]
        return {
            **self.modules,
            **{f"{self._stem}.data/data/{name}": item for name, item in self.data.items()},
            f"{self._stem}.dist-info/METADATA": "\n".join([*metadata, ""]).encode(),
            f"{self._stem}.dist-info/WHEEL": "\n".join([*wheel, ""]).encode(),
        }

    def write(self, folder: Path) -> None:
        """The version holds a hash of the inputs, so a file of this name is this wheel."""
        path = folder / f"{self._stem}-{self.tag}.whl"
        if path.exists():
            return
        draft, record = folder / f".{path.name}.{os.getpid()}.tmp", f"{self._stem}.dist-info/RECORD"
        try:
            with zipfile.ZipFile(draft, "w") as archive:
                rows = [_add(archive, name, item) for name, item in self._contents().items()]
                _add(archive, record, "".join([*rows, f"{record},,\n"]).encode())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _add(archive: zipfile.ZipFile, name: str, item: Path | bytes) -> str:
    """Returns its row of RECORD."""
    content = item if isinstance(item, bytes) else item.read_bytes()
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (0o100755 if content.startswith((b"#!", b"\x7fELF")) else 0o100644) << 16
    archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return f'"{name}",{record_hash(hashlib.sha256(content).digest())},{len(content)}\n'
