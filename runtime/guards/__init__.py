"""Guards the places where users' arrays, file names, text and threads reach CNTK's C++.

It is installed as cntk._guards, and the last line of cntk/__init__.py imports it. Each module
wraps a few of CNTK's functions as it is imported, so one text serves every release and Python.
"""

from . import arrays, evaluation, former_modules, model_files, readers, threads
