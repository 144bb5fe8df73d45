"""Each of these wraps a few of CNTK's functions as it is imported, in every release and Python."""

from . import (
    arrays,
    devices,
    evaluation,
    former_names,
    functions,
    model_files,
    operations,
    readers,
    saving,
    threads,
    user_sources,
)
