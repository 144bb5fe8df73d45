"""Building the recipes into a conda channel."""
