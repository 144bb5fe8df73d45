"""Faults that the comparison must find. Each is a file, some of its text, and a replacement."""

IN_NATIVE = {
    "the last piece of a long row is left out": (
        "kernels/elementwise.cpp",
        "pieces = pieces_in(length, PIECE);",
        "pieces = std::max(1L, length / PIECE);",
    ),
    "a sum forgets what does not fill a vector": (
        "kernels/reductions.cpp",
        "for (; done < count; done++)",
        "for (; done < count && count < 1000; done++)",
    ),
    "oneDNN's short teams go unnoticed": ("onednn/passes.h", "cntk_env_watch_teams();", ""),
    "a batch's later parts overwrite the weights' gradient": (
        "onednn/convolver.cpp",
        "adds || first > 0",
        "adds",
    ),
    "tied maxima all get a pooling's gradient": (
        "kernels/pooling_in_bundles.cpp",
        "owed = has_it ? 0 : owed;",
        "",
    ),
    "a delay reads on into the sequence before": (
        "takeovers/linux/delays.cpp",
        "std::max(begin, begin - distance)",
        "std::max(begin, -distance)",
    ),
    "a recurrence drops a value that is read after it": (
        "takeovers/linux/loops.cpp",
        "return !node->has_a_passing_value();",
        "return node == nullptr;",
    ),
    "gaps count in batch normalisation": (
        "takeovers/batch_norm.cpp",
        "if (!with_gaps || only_infers)",
        "if (true)",
    ),
    "Adam's correction is a step late": (
        "takeovers/learners.cpp",
        "__builtin_pow(momentum, steps)",
        "__builtin_pow(momentum, steps + 1)",
    ),
    "a crop's gradient overwrites": (
        "takeovers/crop.cpp",
        "dx.TensorOp(1, dy",
        "dx.TensorOp(0, dy",
    ),
}
IN_PYTHON = {
    "a backward slice ends one place early": ("slices.py", "chosen.stop + 1", "chosen.stop + 2"),
    "a save parts hard links": ("places.py", " or old.st_nlink > 1", ""),
}
