"""Applies table.py, in every release and Python."""

from . import blocks, native_code, saving, table, text_files, wrapping

native_code.start()
for _name, _wrapper in table.WRAPPED:
    wrapping.wrap(_name, _wrapper)
for _name, _value in table.ADDED:
    wrapping.add(_name, _value)
saving.take_checkpoints()
blocks.inspect_with(table.BLOCKS)
text_files.InputFile.scanners = native_code.LIBRARY
