"""Runs the cases of programs/comparison in Microsoft's wheel and in ours, and judges them."""
