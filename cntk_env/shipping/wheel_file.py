"""Writes one wheel."""

import tempfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

NATIVE = "py2.py3-none-linux_x86_64"  # not manylinux: the libraries go outside site-packages
LABEL = "+cntkenv."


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
        return f"{self.name.replace('-', '_')}-{self.version}"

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
        from wheel.wheelfile import WheelFile  # Windows' package lacks it, and needs only LABEL

        path = folder / f"{self._stem}-{self.tag}.whl"
        if path.exists():
            return
        with tempfile.TemporaryDirectory(dir=folder) as drafts:
            with WheelFile(Path(drafts, path.name), "w") as archive:
                for name, item in self._contents().items():
                    content = item if isinstance(item, bytes) else item.read_bytes()
                    entry, is_program = (
                        zipfile.ZipInfo(name),
                        content.startswith((b"#!", b"\x7fELF")),
                    )
                    entry.external_attr = (0o100755 if is_program else 0o100644) << 16
                    entry._compresslevel = 1  # type: ignore[attr-defined]
                    archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
            Path(drafts, path.name).replace(path)
