"""Each module here registers its cases in drawing.CASES as it is imported."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module("." + _module.name, __name__)
