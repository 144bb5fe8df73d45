"""The translation to a PyTorch module's source.

whole_network.py walks the graph, and each ops_*.py has some primitives. They add statements to a
builder.py, and layers to members.py. forward.py and module_file.py make the text of those.
"""
