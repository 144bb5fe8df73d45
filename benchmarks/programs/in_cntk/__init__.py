"""The benchmark's networks, as CNTK's users write them. in_torch/ has the same ones.

Each network's function gives a model, its loss and one batch. Words are given by their numbers.
"""
