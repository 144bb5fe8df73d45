"""Files that take their places whole or not at all, whenever the process is killed.

They are first written in a folder of draft_folders.py. Once that has been renamed, whoever next
saves or loads there puts them in their places, if the writer did not live to. That is done under
the lock of the drafts' home, so that two savers do not mix their files.
"""

import errno
import os
import shutil
import sys
import tempfile
from contextlib import contextmanager

from . import paths, places, windows_files
from .draft_folders import (
    COPYING,
    START,
    WHOLE,
    Draft,
    drafts_in,
    home_in,
    lock,
    new_folder,
    remove_if_empty,
    unless,
)

MYPY = False
if MYPY:
    from typing import Any, Iterator, List, Optional

CONTENT, PLACE = "content", "place"  # the two files of a draft that is being copied
MOST_LINKS = 40
NO_ROOM = (errno.ENOSPC, getattr(errno, "EDQUOT", errno.ENOSPC))
NOT_ALLOWED = (errno.EACCES, errno.EPERM, errno.EROFS)


def _replace(source, place):
    # type: (str, str) -> None
    if sys.version_info[0] > 2:
        os.replace(source, place)
        return
    if paths.IS_WINDOWS and os.path.exists(place):
        os.remove(place)
    os.rename(source, place)


def _move_one_in(source, place):
    # type: (str, str) -> None
    """Windows renames nothing over a file that is open. Its readers then see the new content."""
    try:
        _replace(source, place)
    except OSError as error:
        if not paths.IS_WINDOWS or error.errno != errno.EACCES:
            raise
        if windows_files.allows(windows_files.WRITING, place):
            places.copy_in(source, place)
            os.remove(source)
        else:
            os.remove(place)
            os.rename(source, place)


def _move_in(whole, folder):
    # type: (str, str) -> None
    for name in sorted(os.listdir(whole)):
        with unless(errno.ENOENT):
            _move_one_in(os.path.join(whole, name), os.path.join(folder, name))
    remove_if_empty(whole)


def _waits_for(place, copying):
    # type: (str, str) -> bool
    """A draft is known by its random name, since the folder may be mounted elsewhere by now."""
    content = places.draft_named_by(place)
    return bool(content) and os.path.basename(os.path.dirname(content)) == os.path.basename(copying)


def _remove_copying(copying):
    # type: (str) -> None
    with unless(errno.ENOENT):
        os.remove(os.path.join(copying, CONTENT))  # first, since it cannot be completed alone
    shutil.rmtree(copying)


def _end_copying(copying, place=None):
    # type: (str, Optional[str]) -> None
    """If the place has been moved, the draft stays: the moved file still names it."""
    content = os.path.join(copying, CONTENT)
    if not place and os.path.exists(content):
        with open(os.path.join(copying, PLACE), "rb") as stream:
            place = paths.from_bytes(stream.read())
    if place and _waits_for(place, copying):
        places.copy_in(content, place)
    _remove_copying(copying)


def _complete_under_lock(folder):
    # type: (str) -> None
    for draft in drafts_in(folder):
        with unless(errno.ENOENT, *NOT_ALLOWED + NO_ROOM):
            if draft.endswith(WHOLE):
                _move_in(draft, folder)
            elif draft.endswith(COPYING):
                _end_copying(draft)


def complete(folder):
    # type: (str) -> None
    """Does what a killed process has left undone there, as far as the disk allows."""
    if any(draft.endswith((WHOLE, COPYING)) for draft in drafts_in(folder)):
        with unless(errno.ENOENT, *NOT_ALLOWED), lock(home_in(folder)):
            _complete_under_lock(folder)
            remove_if_empty(home_in(folder))


def _rename_together(draft, folder):
    # type: (Draft, str) -> None
    whole, count = draft.path + WHOLE, len(os.listdir(draft.path))
    os.rename(draft.path, whole)
    try:
        _move_in(whole, folder)
    except OSError:
        if len(os.listdir(whole)) == count:  # so the earlier files are all there
            os.rename(whole, draft.path)
        raise


def _copy_one(draft, name, place):
    # type: (Draft, str, str) -> None
    copying = new_folder(draft.home, COPYING)
    content = os.path.join(copying, CONTENT)
    try:
        with open(os.path.join(copying, PLACE), "wb") as stream:
            stream.write(paths.to_bytes(os.path.abspath(place)))
        os.rename(os.path.join(draft.path, name), content)
        places.copy_in(content, place)
    finally:
        with unless(errno.ENOENT, *NOT_ALLOWED):
            if _waits_for(place, copying):  # an interrupt has come in mid-copy
                places.copy_in(content, place)
        _remove_copying(copying)


def _put_in_place(draft, folder, is_new_file):
    # type: (Draft, str, bool) -> None
    names = sorted(os.listdir(draft.path))
    for name in names:
        with open(os.path.join(draft.path, name), "r+b") as stream:
            os.fsync(stream.fileno())  # some file systems tell only now that they are full
        if os.path.isdir(os.path.join(folder, name)):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if paths.IS_WINDOWS:
            windows_files.require_replaceable(os.path.join(folder, name))
    with lock(draft.home):
        _complete_under_lock(os.path.dirname(draft.home))
        if is_new_file:
            _rename_together(draft, folder)
            return
        pairs = [(os.path.join(draft.path, name), os.path.join(folder, name)) for name in names]
        # A mounted file, and another's in a sticky folder, show only by refusing.
        with unless(errno.EBUSY, errno.EXDEV, *NOT_ALLOWED):
            if draft.home == home_in(folder) and all(places.make_like(*pair) for pair in pairs):
                _rename_together(draft, folder)
                return
        for name in names:
            _copy_one(draft, name, os.path.join(folder, name))


def _folders_for_drafts(name, is_new_file):
    # type: (str, bool) -> Iterator[str]
    """A file can be written where no folder can be made, or where a second one has no room."""
    yield os.path.dirname(name)
    if not is_new_file and os.path.exists(name):
        with unless(errno.ENOENT):
            yield tempfile.gettempdir()
        if not paths.IS_WINDOWS:
            yield "/dev/shm"


def _behind_links(name):
    # type: (str) -> str
    found = name
    for _ in range(MOST_LINKS):
        if os.path.islink(found):
            found = os.path.join(os.path.dirname(found), os.readlink(found))
    # A descriptor's link may lead to a file that has been deleted.
    return name if os.path.exists(name) and not os.path.exists(found) else found


def save(name, write, is_new_file=False):
    # type: (str, Any, bool) -> None
    """Calls write with the name to write under. Files that it writes beside that come along.

    A new file only takes the earlier one's name, as CNTK's checkpoints do.
    """
    with unless(errno.EEXIST):
        os.makedirs(os.path.dirname(name) or os.curdir)
    name = name if is_new_file else _behind_links(name)
    lack_of_room = None
    for folder in _folders_for_drafts(name, is_new_file):
        try:
            draft = Draft(folder)
        except EnvironmentError as error:
            lack_of_room = error if error.errno in NO_ROOM else lack_of_room
            continue
        try:
            with draft:
                write(os.path.join(draft.path, os.path.basename(name)))
                if not os.listdir(draft.path):  # the ONNX save does not always tell
                    raise OSError(errno.EIO, "CNTK has written no file")
                _put_in_place(draft, os.path.dirname(name), is_new_file)
                return
        except EnvironmentError as error:
            if error.errno not in NO_ROOM:
                raise
            lack_of_room = error
    if lack_of_room:
        raise lack_of_room
    write(name)  # no folder can be made anywhere


def _after_copying(name, content):
    # type: (str, str) -> Any
    """Ends the copy into that file, or else gives its draft."""
    named_home, title = os.path.split(os.path.dirname(content))
    is_ours = title.endswith(COPYING) and os.path.basename(named_home).startswith(START)
    homes = [named_home, os.path.join(os.path.dirname(name), os.path.basename(named_home))]
    for copying in [os.path.join(home, title) for home in homes if is_ours]:
        with unless(errno.ENOENT, *NOT_ALLOWED + NO_ROOM), lock(os.path.dirname(copying)):
            _end_copying(copying, name)
            remove_if_empty(os.path.dirname(copying))
        if not _waits_for(name, copying):
            return _newest(name)
        if os.access(os.path.join(copying, CONTENT), os.R_OK):
            return os.path.join(copying, CONTENT)
    raise RuntimeError(
        "the save of %s was cut off, and its draft %s cannot be read" % (name, content)
    )


def _newest(name):
    # type: (str) -> Any
    """Gives the file with what was last saved under that name. That may still be a draft."""
    for draft in drafts_in(os.path.dirname(name)):
        if draft.endswith(WHOLE) and os.path.exists(os.path.join(draft, os.path.basename(name))):
            return os.path.join(draft, os.path.basename(name))
    content = None
    with unless(errno.ENOENT, errno.EACCES):
        content = places.draft_named_by(name) if os.path.isfile(name) else None
    return _after_copying(name, content) if content else name


@contextmanager
def readable(name, suffixes):
    # type: (str, List[str]) -> Iterator[str]
    """Gives a name that leads, with each of the suffixes, to the files of the last whole save."""
    complete(os.path.dirname(name))
    found = [_newest(name + suffix) for suffix in suffixes]
    if found == [name + suffix for suffix in suffixes]:
        yield name
    elif len(found) == 1:
        yield found[0]
    else:
        folder = tempfile.mkdtemp()
        try:
            for suffix, file in zip(suffixes, found):
                shutil.copyfile(file, os.path.join(folder, "model" + suffix))
            yield os.path.join(folder, "model")
        finally:
            shutil.rmtree(folder)
