"""load_bridge.py FOLDER: has the bridge look up each function that it calls, and says where.

The folder is that of CNTK's own libraries. The bridge names on stderr what it does not find.
"""

import ctypes
import json
import os
import sys

import probe  # type: ignore[import-not-found]

OLD_NAMES = ("cublas.so.10.0", "cudnn.so.7", "curand.so.10.0", "cusparse.so.10.0")

if __name__ == "__main__":
    parts = ["libcntk-nccl.so"] + ["../deps/lib" + name for name in OLD_NAMES]
    libraries = [ctypes.CDLL(os.path.join(sys.argv[1], part)) for part in parts]
    missing = sum(library.cntk_bridge_count_missing() for library in libraries)
    print(json.dumps({"missing": missing, "loaded": probe.loaded()}))
