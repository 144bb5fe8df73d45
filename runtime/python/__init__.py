"""Guards the places where users' arrays, files and threads reach CNTK's C++.

It is installed as cntk._guards, and the last line of cntk/__init__.py imports its module install.
Only that one changes CNTK, by the rows of table.py. The modules that read and write files import
nothing of CNTK's, and can be tested without it.
"""
