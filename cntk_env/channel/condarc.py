"""Registers the channel's name in the user's .condarc, and leaves the rest of the file alone."""

import io
import os
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.util import load_yaml_guess_indent

from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.system import files

KEY = "custom_multichannels"


def location() -> Path:
    path = Path(os.environ.get("CONDARC") or "~/.condarc").expanduser()
    return path / "cntk-env.yml" if path.is_dir() else path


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

    def write(self, text: str) -> None:
        files.write_atomically(self.path, text.replace("\n", self.newline))

    def rewrite(self) -> None:
        _, indent, offset = load_yaml_guess_indent(self.text)
        self.yaml.indent(sequence=indent or 4, offset=offset or 0)
        stream = io.StringIO()
        self.yaml.dump(self.settings, stream)
        self.write(stream.getvalue())


def _entry(name: str, channel: Path, indent: int) -> str:
    lines = (f'"{name}":', f"  - {channel.as_uri()}", "  - conda-forge")
    return "".join(f"{' ' * indent}{line}\n" for line in lines)


def _require_ours(condarc: Condarc, name: str, channel: Path) -> None:
    if condarc.names[name] != [channel.as_uri(), "conda-forge"]:
        raise CntkEnvError(
            f"{condarc.path} gives the name {name} to other channels than {channel}. "
            "Choose another name, or edit that file."
        )


def register(name: str, channel: Path) -> Path:
    if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII) or name in (
        "conda-forge",
        "defaults",
        "local",
    ):
        raise UsageError(f"{name!r} cannot be the channel's name; use a plain, unused word")
    condarc = Condarc(location())
    text = condarc.text
    if name in condarc.names:
        _require_ours(condarc, name, channel)
    elif KEY not in condarc.settings and not re.search(r"^(\s*\{|\.\.\.)", text, re.MULTILINE):
        # The usual case: every byte of the user's stays as it is.
        ending = "\n" if text[-1:] not in "\n" else ""
        condarc.write(f"{text}{ending}{KEY}:\n{_entry(name, channel, 2)}")
    elif condarc.names and not condarc.names.fa.flow_style():
        lines, (row, column) = (
            text.splitlines(keepends=True),
            condarc.names.lc.key(next(iter(condarc.names))),
        )
        condarc.write("".join([*lines[:row], _entry(name, channel, column), *lines[row:]]))
    else:
        condarc.settings[KEY] = names = condarc.names
        names[name] = [channel.as_uri(), "conda-forge"]
        condarc.rewrite()
    return condarc.path


def unregister(name: str, channel: Path) -> Path | None:
    condarc = Condarc(location())
    if name not in condarc.names:
        return None
    _require_ours(condarc, name, channel)
    # Cut by line: a YAML writer would drop the comments that follow the entry.
    names, lines = condarc.names, condarc.text.splitlines(keepends=True)
    if names.fa.flow_style():
        del names[name]
        condarc.rewrite()
        return condarc.path
    ours = {names.lc.key(name)[0], *(names[name].lc.item(i)[0] for i in (0, 1))}
    if len(names) == 1:
        ours.add(condarc.settings.lc.key(KEY)[0])
    condarc.write("".join(line for number, line in enumerate(lines) if number not in ours))
    return condarc.path
