"""Finds the functions of CNTK's Python that are ours, and which of those a case enters.

It asks the interpreter, and not the guards' own table.
"""

import functools
import sys
import threading
import types


def _is_ours(code):
    return "/cntk/_guards/" in code.co_filename


def _key(code, original):
    """The wrappers that share their code differ in the original that they hold."""
    return code, id(original)


@functools.lru_cache()
def _wrappers():
    found = {}
    for name, module in list(sys.modules.items()):
        if not name.startswith(("cntk", "_cntk_py")) or "._guards" in name or not module:
            continue
        for owner in [module] + [x for x in vars(module).values() if isinstance(x, type)]:
            for attribute, stored in list(vars(owner).items()):
                function = stored.__func__ if isinstance(stored, staticmethod) else stored
                while isinstance(function, types.FunctionType) and _is_ours(function.__code__):
                    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
                    original = cells["original"].cell_contents if "original" in cells else None
                    title = "%s.%s" % (owner.__name__, attribute)
                    found.setdefault(_key(function.__code__, original), title)
                    function = original
    return found


def takeovers():
    return sorted(set(_wrappers().values()))


def traced(observe, *arguments):
    wrappers, entered = _wrappers(), set()

    def note(frame, event, _):
        if event == "call" and _is_ours(frame.f_code):
            has_original = "original" in frame.f_code.co_freevars
            key = _key(frame.f_code, frame.f_locals["original"] if has_original else None)
            entered.add(wrappers.get(key))

    def get_chunk(*given):
        """CNTK calls this from a thread of its own, which Python does not start."""
        sys.setprofile(note)
        return inner(*given)

    deserializer = sys.modules["cntk.io"].UserDeserializer
    inner, deserializer._get_chunk = deserializer._get_chunk, get_chunk
    threading.setprofile(note)
    sys.setprofile(note)
    try:
        observation = observe(*arguments)
    finally:
        sys.setprofile(None)
        deserializer._get_chunk = inner
    return dict(observation, entered=sorted(entered - {None}))
