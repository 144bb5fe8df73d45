"""A channel that someone else has built, from which ours takes what it would otherwise build."""

import json
import shutil
import tempfile
import zipfile
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname, urlopen

from cntk_env.channel import store
from cntk_env.channel.recipes import Target
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.state import toolchain
from cntk_env.state.home import Home, LockedHome
from cntk_env.system import files
from cntk_env.system.progress import say

SETTING, FORMAT = "colleague.json", 1
PATIENCE = 60  # seconds


def address(home: Home) -> str | None:
    path = home / SETTING
    return files.read_versioned(path, FORMAT)["url"] if path.exists() else None


def _fetch(home: LockedHome, url: str, copy: Path) -> None:
    """An environment's own cntk-env has no TLS, and conda knows the user's certificates."""
    if url.startswith("https:"):
        toolchain.ensure(home)
        worker: list[str | Path] = [toolchain.WORKERS / "fetch.py", url, copy]
        toolchain.run(home, worker, home.new_log("colleague"), f"read {url}")
        return
    try:
        with urlopen(url, timeout=PATIENCE) as source, copy.open("wb") as stream:
            shutil.copyfileobj(source, stream)
    except (OSError, ValueError, HTTPException) as error:
        raise CntkEnvError(f"cannot read {url}: {getattr(error, 'reason', error)}") from None


def _read(home: LockedHome, url: str) -> Any:
    with tempfile.TemporaryDirectory(dir=home / "work") as folder:
        _fetch(home, url, copy := Path(folder, "copy"))
        try:
            return json.loads(copy.read_bytes())
        except (ValueError, RecursionError) as error:
            raise CntkEnvError(f"cannot read {url}: it is not JSON: {error}") from None


def _as_url(place: str) -> str:
    if "://" not in place:
        return files.absolute(place).resolve().as_uri()
    try:
        parts = urlsplit(place)
        if parts.scheme == "file" and parts.netloc in ("", "localhost"):
            return Path(url2pathname(parts.path)).resolve().as_uri()
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:  # noqa: SIM102
            if not (parts.username or parts.query or parts.fragment):
                return parts.geturl().rstrip("/")
    except ValueError as error:
        raise UsageError(f"{place} is not an address: {error}") from None
    raise UsageError("give a folder, or an http or https address with no password or query")


def use(home: LockedHome, place: str) -> str:
    """The place is a channel, or the state folder that has it."""
    url = _as_url(place)
    try:
        marker, url = _read(home, f"{url}/channel/cntk-env.json"), f"{url}/channel"
    except CntkEnvError:
        marker = _read(home, f"{url}/cntk-env.json")
    if url == (home / "channel").resolve().as_uri():
        raise UsageError(f"{place} is your own channel")
    if not isinstance(marker, dict) or marker.get("format") not in range(1, store.FORMAT + 1):
        raise CntkEnvError(f"{url} is not a channel in a format that this cntk-env knows")
    _records(home, url, "noarch")
    files.write_json(home / SETTING, {"format": FORMAT, "url": url})
    return url


def _records(home: LockedHome, url: str, subdir: str) -> dict[str, Any]:
    index = _read(home, f"{url}/{subdir}/repodata.json")
    if not isinstance(index, dict) or not isinstance(index.get("packages.conda"), dict):
        raise CntkEnvError(f"{url}/{subdir}/repodata.json is not the index of a channel")
    return dict(index["packages.conda"])


def _download(home: LockedHome, url: str, record: Any, draft: Path) -> None:
    advice = "Ask its owner; or run `cntk-env channel use --none`, to build it here"
    if not store.is_record(draft.name, record):
        raise CntkEnvError(f"the record of {url} is damaged, so it was not taken. {advice}")
    _fetch(home, url, draft)
    if files.sha256(draft) != record.get("sha256") or not zipfile.is_zipfile(draft):
        raise CntkEnvError(
            f"{url} does not have the sha256 that its channel lists, or is no package, "
            f"and was not kept. {advice}"
        )


def take(home: LockedHome, ours: store.Store, targets: list[Target]) -> None:
    """Only a build of this very recipe and its inputs is taken."""
    if not targets or not (url := address(home)):
        return
    try:
        subdirs = {"noarch", *(target.platform for target in targets)}
        listed = {subdir: _records(home, url, subdir) for subdir in subdirs}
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
                _download(home, f"{url}/{subdir}/{name}", listed[subdir][name], Path(folder, name))
                ours.add(Path(folder, name), subdir, name, listed[subdir][name])
            count += 1
    say(f"Took {count} of {len(targets)} packages from {url}")
