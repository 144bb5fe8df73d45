"""Puts the user's signal handlers off while the main thread has a turn that others may wait for.

A handler that waits for another thread, as for a last checkpoint, would otherwise wait for ever.
It runs when the call ends, as it does after any long call into C++. Python's own handler for
Ctrl-C only raises, and is left alone.
"""

import ctypes
import signal
import sys
import threading

from . import paths

MYPY = False
if MYPY:
    from typing import Any, Dict, List

# These are quicker than the module's public names, which convert to enumerations.
_bare = sys.modules.get("_signal", signal)  # type: Any
_libc = None if paths.IS_WINDOWS else ctypes.CDLL(None)
NUMBERS = sorted(n for name, n in vars(_bare).items() if name.startswith("SIG") and name.isalnum())
SIGACTION_SIZE = 256  # more than the C structure has
get_ident = vars(threading).get("get_ident") or vars(threading)["_get_ident"]


class _State(object):
    def __init__(self):
        # type: () -> None
        self.is_waiting = False
        self.waiting_thread = None  # type: Any
        self.arrived = []  # type: List[Any]
        self.handlers = []  # type: List[Any]
        self.users = {}  # type: Dict[int, Any]


_state = _State()


def _set_handler(number, handler):
    # type: (int, Any) -> None
    """Python would also reset what the system knows: the flags, and a handler in C."""
    known = ctypes.create_string_buffer(SIGACTION_SIZE)
    if _libc:
        _libc.sigaction(number, None, known)
    _bare.signal(number, handler)
    if _libc:
        _libc.sigaction(number, known, None)


class _StandIn(object):
    def __init__(self, handler):
        # type: (Any) -> None
        self.handler = handler

    def __call__(self, number, frame):
        # type: (int, Any) -> None
        if _state.is_waiting:
            _state.arrived.append((self.handler, number, frame))
        else:
            self.handler(number, frame)


def _users_handlers():
    # type: () -> Dict[int, Any]
    handlers = list(map(_bare.getsignal, NUMBERS))
    if handlers != _state.handlers:
        _state.users = {
            number: handler.handler if isinstance(handler, _StandIn) else handler
            for number, handler in zip(NUMBERS, handlers)
            if callable(handler) and handler is not signal.default_int_handler
        }
        _state.handlers = handlers
    return _state.users


def _handle_what_arrived():
    # type: () -> None
    if _state.arrived:
        handler, number, frame = _state.arrived.pop(0)
        try:
            handler(number, frame)
        finally:
            _handle_what_arrived()


def put_off(action, *arguments):
    # type: (Any, Any) -> Any
    users = {} if _state.is_waiting else _users_handlers()
    if not users or not isinstance(threading.current_thread(), vars(threading)["_MainThread"]):
        return action(*arguments)
    try:
        try:
            _state.is_waiting, _state.waiting_thread = True, get_ident()
            for number, handler in users.items():
                _set_handler(number, _StandIn(handler))
            return action(*arguments)
        finally:
            _state.is_waiting = False
    finally:
        _state.is_waiting = False  # again, in case Ctrl-C came just there
        for number in users:
            present = _bare.getsignal(number)
            if isinstance(present, _StandIn):
                _set_handler(number, present.handler)
        _handle_what_arrived()


def at_once(callback, *arguments, **options):
    # type: (Any, Any, Any) -> Any
    """The user's own code may be waiting for a handler."""
    if not _state.is_waiting or _state.waiting_thread != get_ident():
        return callback(*arguments, **options)
    try:
        _state.is_waiting = False
        return callback(*arguments, **options)
    finally:
        _state.is_waiting = True
