"""load_dlls.py PATH...: prints a line of JSON for each DLL that Windows refuses to load."""

import ctypes
import json
import sys

if __name__ == "__main__":
    for index, path in enumerate(sys.argv[1:]):
        try:
            ctypes.CDLL(path)
        except OSError as error:
            print(json.dumps({"index": index, "why": str(error)}))
            sys.stdout.flush()
