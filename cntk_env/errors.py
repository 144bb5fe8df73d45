"""Failures that are the user's to read."""


class CntkEnvError(Exception):
    """Printed as a message with no traceback; the exit status is 1."""

    status = 1


class UsageError(CntkEnvError):
    """The command line asks for something that does not exist."""

    status = 2
