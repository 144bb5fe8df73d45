"""A channel that someone else has built, from which ours takes what it would otherwise build."""

import json
import shutil
import tempfile
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import urlopen

from cntk_env.channel import store
from cntk_env.channel.recipes import Target
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.state.home import Home, LockedHome
from cntk_env.system import files
from cntk_env.system.progress import say

SETTING, FORMAT = "colleague.json", 1
PATIENCE = 60  # seconds


def address(home: Home) -> str | None:
    path = home / SETTING
    return files.read_versioned(path, FORMAT)["url"] if path.exists() else None


def _read(url: str) -> Any:
    try:
        with urlopen(url, timeout=PATIENCE) as stream:
            return json.load(stream)
    except (OSError, ValueError, HTTPException) as error:
        raise CntkEnvError(f"cannot read {url}: {getattr(error, 'reason', error)}") from None


def use(home: LockedHome, place: str) -> str:
    """The place is a channel, or the state folder that has it."""
    if "://" not in place:
        folder = Path(place).expanduser().resolve()
        folder = folder / "channel" if (folder / "channel/cntk-env.json").exists() else folder
        if folder == (home / "channel").resolve():
            raise UsageError(f"{place} is your own channel")
        place = folder.as_uri()
    parts = urlsplit(url := place.rstrip("/"))
    if parts.scheme not in ("file", "http", "https") or parts.username or parts.query:
        raise UsageError("give a folder, or an http or https address with no password or query")
    marker = _read(f"{url}/cntk-env.json")
    if not isinstance(marker, dict) or marker.get("format") not in range(1, store.FORMAT + 1):
        raise CntkEnvError(f"{url} is not a channel in a format that this cntk-env knows")
    _records(url, "noarch")
    files.write_json(home / SETTING, {"format": FORMAT, "url": url})
    return url


def _records(url: str, subdir: str) -> dict[str, Any]:
    index = _read(f"{url}/{subdir}/repodata.json")
    if not isinstance(index, dict) or not isinstance(index.get("packages.conda"), dict):
        raise CntkEnvError(f"{url}/{subdir}/repodata.json is not the index of a channel")
    return dict(index["packages.conda"])


def _download(url: str, record: Any, draft: Path) -> None:
    try:
        with urlopen(url, timeout=PATIENCE) as source, draft.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    except (OSError, HTTPException) as error:
        raise CntkEnvError(f"cannot fetch {url}: {getattr(error, 'reason', error)}") from None
    if files.sha256(draft) != record.get("sha256"):
        raise CntkEnvError(
            f"{url} does not have the sha256 that its channel lists, and was not kept. "
            "Ask its owner; or run `cntk-env channel use --none`, to build it here"
        )


def take(home: LockedHome, ours: store.Store, targets: list[Target]) -> None:
    """Only a build of this very recipe and its inputs is taken."""
    if not targets or not (url := address(home)):
        return
    try:
        subdirs = {"noarch", *(target.platform for target in targets)}
        listed = {subdir: _records(url, subdir) for subdir in subdirs}
    except CntkEnvError as error:
        say(f"Building here, since the channel in use is out of reach: {error}")
        return
    count = 0
    for target in targets:
        builds = [
            (int(found["number"]), subdir, found[0])
            for subdir in (target.platform, "noarch")
            for found in filter(None, map(store.FILE_NAME.fullmatch, listed[subdir]))
            if (found["start"], found["key"]) == (target.file_start, target.key)
        ]
        # A lower number would lose to a build that our channel has.
        if builds and max(builds)[0] >= ours.next_number(target):
            _, subdir, name = max(builds)
            with tempfile.TemporaryDirectory(dir=home / "work") as folder:
                _download(f"{url}/{subdir}/{name}", listed[subdir][name], Path(folder, name))
                ours.add(Path(folder, name), subdir, name, listed[subdir][name])
            count += 1
    say(f"Took {count} of {len(targets)} packages from {url}")
