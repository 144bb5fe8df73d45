"""Brings scripts and notebooks from the betas and release candidates of CNTK 2.0 to 2.7."""
