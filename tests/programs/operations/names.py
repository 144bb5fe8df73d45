"""Prints the public names that have neither a row nor a reason, and those that are not public."""

import importlib
import json

from rows import COVERED, load_all

# Each module, with what stands before its names as they are seen from cntk.
MODULES = dict.fromkeys(["ops", "losses", "metrics", "learners", "train"], "")
MODULES.update({name: name + "." for name in ("layers", "random", "io", "io.transforms")})
MODULES["ops.sequence"] = "sequence."
WITHOUT_A_ROW = {
    "it computes nothing": """BlockFunction CloneMethod ModelFormat output_variable input
        sequence.input associative_multi_arg load_model
        layers.ParameterTensor layers.Sequence layers.SequenceOver
        layers.SequenceOverMeta layers.Signature layers.SparseTensor layers.Tensor
        layers.UntestedBranchError io.MinibatchData
        io.sequence_to_cntk_text_format""",
    "it runs the user's own C++, as programs/callbacks.py tries": """native_user_function
        register_native_user_function custom_proxy_op""",
    "it reads lattices, which only Microsoft's own speech tools wrote": """
        io.LatticeDeserializer lattice_sequence_with_softmax""",
    "it is a whole model, built of operations that have rows": "hierarchical_softmax_layer",
    "OpenCV judges it, in test_image_reader.py": """io.transforms.color io.transforms.crop
        io.transforms.mean io.transforms.scale""",
    "it needs several processes, and has its rows in with_workers.py": """Communicator
        DistributedLearner WorkerDescriptor block_momentum_distributed_learner
        data_parallel_distributed_learner mpi_communicator""",
}


def public_names():
    for name, start in MODULES.items():
        module = importlib.import_module("cntk." + name)
        for key, value in vars(module).items():
            is_its_own = getattr(value, "__module__", "").startswith("cntk." + name.split(".")[0])
            if callable(value) and is_its_own and not key.startswith("_"):
                yield start + key


load_all()
known, public = (
    COVERED.union(*(names.split() for names in WITHOUT_A_ROW.values())),
    set(public_names()),
)
print(json.dumps({"unproved": sorted(public - known), "unknown": sorted(known - public)}))
