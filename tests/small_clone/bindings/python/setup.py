"""As CNTK's does, it compiles with Python's CC, and links with the mpic++ that is on PATH."""

import os

from setuptools import Extension, setup

os.environ["CXX"] = "mpic++"
options = {"libraries": ["greeting"], "library_dirs": ["cntk/libs"], "language": "c++"}
setup(
    name="cntk", ext_modules=[Extension("_cntk_py", ["cntk_py.i"], swig_opts=["-c++"], **options)]
)
