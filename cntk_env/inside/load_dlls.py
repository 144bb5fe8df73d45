"""load_dlls.py PATH...: prints a line of JSON for each DLL that Windows refuses to load."""

import ctypes
import json
import sys

if __name__ == "__main__":
    for index, path in enumerate(sys.argv[1:]):
        try:
            ctypes.CDLL(path)
        except OSError as error:
            why = str(error)
            if isinstance(why, bytes):  # Python 2.7
                why = why.decode("mbcs")
            print(json.dumps({"index": index, "why": why}))
            sys.stdout.flush()
