"""lower_abi.py LIBRARY: makes it ask for the libstdc++ of GCC 11 in place of that of GCC 14.

In a virtual environment, numpy has loaded the system's. oneDNN uses one function of the later
version, for which build.sh names std::terminate. ELF keeps a version as a name and its hash.
"""

import struct
import sys
from pathlib import Path

NAMES = b"CXXABI_1.3.15\0", b"CXXABI_1.3.13\0"
HASHES = struct.pack("<I", 0x0AFD17F5), struct.pack("<I", 0x0AFD17F3)

library = Path(sys.argv[1])
content = library.read_bytes()
for old, new in (NAMES, HASHES):
    content = content.replace(old, new, 1)  # the tables come before the code
library.write_bytes(content)
