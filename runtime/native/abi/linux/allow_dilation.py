"""allow_dilation.py LIBRARY: takes out libCntk.Core's refusal of dilation on a CPU.

The test is compiled into each constructor of the node, so no symbol leads to it. Each copy ends
with `je ONWARD`, and then loads the message, to throw it. That load becomes `jmp ONWARD`.
"""

import re
import struct
import sys
from pathlib import Path

MESSAGE = b"Dilated convolution on CPU is not yet implemented."
JUMP_AND_LOAD = re.compile(rb"(?s)\x0f\x84(?=(....)\x48\x8d\x3d(....))")
JUMP_SIZE, LOAD_SIZE, NEW_JUMP_SIZE = 6, 7, 5


def main(library: Path) -> None:
    code = bytearray(library.read_bytes())
    message, count = code.index(MESSAGE), 0
    for found in JUMP_AND_LOAD.finditer(bytes(code)):
        onward, loaded = struct.unpack("<ii", found[1] + found[2])
        load = found.start() + JUMP_SIZE
        if load + LOAD_SIZE + loaded == message:
            code[load : load + NEW_JUMP_SIZE] = b"\xe9" + struct.pack("<i", onward - NEW_JUMP_SIZE)
            count += 1
    if not count:
        sys.exit(f"{library} does not refuse dilation in the way that is known")
    library.write_bytes(code)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
