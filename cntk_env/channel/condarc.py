"""Registers the channel's name in the user's .condarc, and leaves the rest of the file alone."""

import io
import os
import re
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.request import url2pathname

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.util import load_yaml_guess_indent

from cntk_env.channel import dependencies
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.system import files

KEY = "custom_multichannels"
RESERVED = ("conda-forge", "defaults", "local")


def locations() -> list[Path]:
    """Lists the files that may hold an entry of ours."""
    usual = Path.home() / ".condarc"
    named = files.absolute(os.environ.get("CONDARC") or usual)
    return list(dict.fromkeys([named / "cntk-env.yml" if named.is_dir() else named, usual]))


def location() -> Path:
    """Picks the file for a new entry. conda ignores one of any other name, even in CONDARC."""
    return next(p for p in locations() if re.fullmatch(r"\.?condarc|.*\.ya?ml", p.name))


def members(channel: Path) -> list[str]:
    """Without the dot, conda mistakes the channel's address for the longer one that it starts."""
    return [channel.as_uri(), f"{channel.parent.as_uri()}/./{channel.name}/{dependencies.FOLDER}"]


class Condarc:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            raw = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
            self.newline = "\r\n" if "\r\n" in raw else "\n"
            self.text = raw.replace("\r\n", "\n")
            self.yaml = YAML()
            self.yaml.preserve_quotes = True
            self.yaml.width = 4096
            self.settings: Any = self.yaml.load(self.text) or {}
        except (YAMLError, UnicodeError) as error:
            raise CntkEnvError(
                f"{path} is not valid YAML, and was left as it is: {error}"
            ) from None
        if not isinstance(self.settings, dict) or not isinstance(self.names, dict):
            raise CntkEnvError(f"{path} or its {KEY} is not a mapping; it was left as it is")

    @property
    def names(self) -> Any:
        return self.settings.get(KEY) or {}

    def folder_of(self, name: str) -> Path | None:
        """Returns the channel's folder, if cntk-env wrote this entry, in this release or before."""
        match self.names[name]:
            case [str(first), second] if first.startswith("file:") and first.endswith("/channel"):
                folder = Path(url2pathname(first.removeprefix("file:").removeprefix("//")))
                is_ours = not folder.exists() or (folder / "cntk-env.json").exists()
                if is_ours and second in ("conda-forge", members(folder)[1]):
                    return folder
        return None

    def write(self, text: str) -> None:
        files.write_atomically(self.path, text.replace("\n", self.newline))

    def rewrite(self) -> None:
        _, indent, offset = load_yaml_guess_indent(textwrap.dedent(self.text))
        self.yaml.indent(sequence=indent or 4, offset=offset or 0)
        stream = io.StringIO()
        self.yaml.dump(self.settings, stream)
        self.write(stream.getvalue())

    def _save(self, lines: list[str]) -> None:
        """Edited lines keep every byte of the user's. They are used if they mean the settings."""
        with suppress(YAMLError):
            if (self.yaml.load("".join(lines)) or {}) == self.settings:
                return self.write("".join(lines))
        self.rewrite()

    def add(self, name: str, channels: list[str]) -> None:
        lines = [line + "\n" for line in self.text.splitlines()]
        entry = [f'"{name}":\n', *(f"  - {channel}\n" for channel in channels)]
        if self.names:
            row, column = self.names.lc.key(next(iter(self.names)))
        else:
            row, column = len(lines), self.settings.lc.col if self.settings else 0
            entry = [f"{KEY}:\n", *("  " + line for line in entry)]
        lines[row:row] = [" " * column + line for line in entry]
        self.settings[KEY] = names = self.names
        names[name] = channels
        self._save(lines)

    def remove(self, name: str) -> None:
        rows = {self.names.lc.key(name)[0], *(self.names[name].lc.item(i)[0] for i in (0, 1))}
        del self.names[name]
        if not self.names:
            rows.add(self.settings.lc.key(KEY)[0])
            del self.settings[KEY]
        lines = self.text.splitlines(keepends=True)
        self._save([line for row, line in enumerate(lines) if row not in rows])


def _holders(name: str, channel: Path) -> list[Condarc]:
    """Finds the files that define the name, and refuses if one of those entries is not ours."""
    found = [condarc for condarc in map(Condarc, locations()) if name in condarc.names]
    for condarc in found:
        known = (members(channel), [channel.as_uri(), "conda-forge"])
        if condarc.names[name] not in known and not condarc.folder_of(name):
            raise CntkEnvError(
                f"{condarc.path} gives the name {name} to other channels than {channel}. "
                "Choose another name, or edit that file."
            )
    return found


def register(name: str, channel: Path) -> Path:
    """An entry of ours in an earlier form, or for an earlier place of the channel, is replaced."""
    if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII) or name in RESERVED:
        raise UsageError(f"{name!r} cannot be the channel's name; use a plain, unused word")
    for condarc in _holders(name, channel):
        if (condarc.path, condarc.names[name]) != (location(), members(channel)):
            condarc.remove(name)
    if name not in (condarc := Condarc(location())).names:
        condarc.add(name, members(channel))
    return condarc.path


def unregister(name: str, channel: Path) -> Path | None:
    found = _holders(name, channel)
    for condarc in found:
        condarc.remove(name)
    return found[0].path if found else None
