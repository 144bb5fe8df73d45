"""The networks of in_cntk/, as PyTorch's users write them.

Each network's function gives a model, one batch and its targets. Sequences have the batch first.
"""
