"""A source reads ahead in a thread, which a forked child lacks and would wait for without end.

The two processes would also move each other's place in the file. So the child makes a source of its
own, and brings that to the same state.
"""

import os

from . import user_sources

MYPY = False
if MYPY:
    from typing import Any


def new_source(original, self, *arguments, **options):
    # type: (Any, Any, Any, Any) -> None
    original(self, *arguments, **options)
    vars(self)["_make"] = lambda source: original(source, *arguments, **options)


def in_this_process(original, self, *arguments):
    # type: (Any, Any, Any) -> Any
    if vars(self).get("_reading_process", os.getpid()) != os.getpid():
        state, inherited = self.get_checkpoint_state(), vars(self)
        inherited["this"].disown()  # to free it would be to wait for that thread
        inherited["_make"](self)
        vars(self)["_make"] = inherited["_make"]
        self.restore_from_checkpoint(state)
    vars(self)["_reading_process"] = os.getpid()
    return original(self, *arguments)


def drop(self, getpid=os.getpid, stop_reading_ahead=user_sources.stop_reading_ahead):
    # type: (Any, Any, Any) -> None
    """This may run while Python ends, when a module's names are gone."""
    if vars(self).get("_reading_process", getpid()) != getpid():
        self.this.disown()
    else:
        stop_reading_ahead(self)
