"""Gives each reader a file that it can read, and keeps that for as long as it is read."""

import functools
import threading
import weakref

from . import paths

MYPY = False
if MYPY:
    from typing import Any, Iterable, List

MAX_ERRORS = 10  # its place among MinibatchSource's arguments after the deserializers
# The files' modules are imported only when they are needed, to keep `import cntk` quick.
_files = weakref.WeakSet()  # type: Any


def files_of(holders):
    # type: (Any) -> List[Any]
    if isinstance(holders, (list, tuple)):
        return [file for each in holders for file in files_of(each)]
    return list(getattr(holders, "__dict__", {}).get("_input_files", []))


def explain(error, files=None):
    # type: (Exception, Any) -> None
    """Puts the line that is wrong before CNTK's own message."""
    message = str(error)
    for file in list(_files) if files is None else files:
        found = file.explain(message)
        if found:
            error.args = ("%s\n%s" % (found, message),)
            return


def _as_bytes(text):
    # type: (Any) -> Any
    return text if isinstance(text, bytes) else text.encode("utf-8")


def _open(kind, name, arguments):
    # type: (str, Any, List[Any]) -> Any
    from . import ctf, image_map, indexed_lines, text_files

    if kind == "ctf":
        streams = {
            _as_bytes(each.m_stream_alias or each.m_stream_name): (each.m_dim, each.m_is_sparse)
            for each in arguments[1]
        }
        return ctf.TextFormatFile(name, streams, any(x.m_defines_mb_size for x in arguments[1]))
    if kind == "images":
        return image_map.ImageMap(name, arguments[2])
    kinds = {"base64": indexed_lines.IndexedLines, "labels": text_files.LabelList}
    return kinds.get(kind, text_files.InputFile)(name)


def _with_files(kinds, original, *given):
    # type: (Any, Any, Any) -> Any
    """The kinds are those of the arguments that name a file, or a list of files, by their place."""
    arguments, files = list(given), files_of(given)

    def replaced(name, kind):
        # type: (Any, str) -> Any
        if isinstance(name, list):
            # CNTK joins several names with colons, which a drive has too.
            form = '"%s"' if paths.IS_WINDOWS and len(name) > 1 else "%s"
            return [form % (replaced(each, kind),) for each in name]
        if not paths.is_name(name):
            return name
        files.append(_open(kind, name, arguments))
        files[-1].prepare()
        return files[-1].for_cntk

    for place, kind in kinds.items():
        arguments[place] = replaced(arguments[place], kind)
    result = original(*arguments)
    _files.update(files)
    vars(given[0] if result is None else result)["_input_files"] = files
    return result


def with_files(kinds):
    # type: (Any) -> Any
    return functools.partial(_with_files, kinds)


def _attempt(action):
    # type: (Any) -> Any
    try:
        action()
    except (RuntimeError, ValueError) as error:
        return error
    return None


def _clean(untidy):
    # type: (List[Any]) -> None
    for deserializer, file in untidy:
        file.clean()
        deserializer["file"] = file.for_cntk


def new_source(original, self, deserializers, *arguments, **options):
    # type: (Any, Any, Any, Any, Any) -> None
    """A CTF file is checked beside CNTK's own pass over it, so a clean one opens no slower."""
    listed = deserializers if isinstance(deserializers, (list, tuple)) else [deserializers]
    files, untidy = files_of(listed), []  # type: List[Any], List[Any]
    unchecked = [(each, file) for each in listed for file in files_of(each) if file.is_unchecked]
    for _, file in unchecked:
        file.forgives_errors = bool(options.get("max_errors") or any(arguments[MAX_ERRORS:]))
    doubtful = [pair for pair in unchecked if pair[1].is_untidy_at_its_ends()]
    _clean([pair for pair in doubtful if pair[1].needs_cleaning()])
    others = [pair for pair in unchecked if not pair[1].is_untidy_at_its_ends()]
    checker = threading.Thread(
        target=lambda: untidy.extend(pair for pair in others if pair[1].needs_cleaning())
    )
    make = functools.partial(original, self, deserializers, *arguments, **options)
    checker.start()
    error = _attempt(make)
    checker.join()
    _clean(untidy)
    for file in files if len(listed) > 1 else ():
        file.require_numbering(any(each.is_mended for each in files))
    error = _attempt(make) if untidy else error
    if error:
        explain(error, files)
        raise error
    vars(self)["_input_files"] = files
