"""It is the Python that it claims to be, and its compiled modules work."""

import os
import platform
import sqlite3
import ssl
import zlib

assert platform.python_version() == os.environ["PKG_VERSION"]
assert sqlite3.connect(":memory:").execute("select 6 * 7").fetchone() == (42,)
assert zlib.decompress(zlib.compress(b"cntk")) == b"cntk"
assert ssl.create_default_context().check_hostname
