"""Prints the seconds that conda takes to load conda-cntk, and to load all else."""

import importlib
import time

start = time.perf_counter()
plugins = importlib.import_module("conda.plugins.manager")
plugins.CondaPluginManager.load_entrypoints = lambda *_: 0
manager = plugins.get_plugin_manager()
middle = time.perf_counter()
manager.register(importlib.import_module("conda_cntk"))
print(time.perf_counter() - middle, middle - start)
