"""The same packages for pip: wheels that are repacked from an installed conda stack."""
