"""Prints the public names that have neither a row nor a reason, and those that are not public."""

import importlib
import json

from rows import COVERED, load_all

MODULES = ["ops", "ops.sequence", "layers", "losses", "metrics", "learners", "random", "io"]
WITHOUT_A_ROW = {
    "it computes nothing": """BlockFunction CloneMethod ModelFormat output_variable input
        sequence.input associative_multi_arg load_model
        layers.ParameterTensor layers.Sequence layers.SequenceOver
        layers.SequenceOverMeta layers.Signature layers.SparseTensor layers.Tensor
        layers.UntestedBranchError Learner default_unit_gain_value set_default_unit_gain_value
        io.MinibatchData io.StreamConfiguration io.StreamDef io.StreamInformation
        io.sequence_to_cntk_text_format""",
    "it runs the user's own code, as programs/callbacks.py tries": """UserLearner
        io.UserMinibatchSource native_user_function register_native_user_function
        custom_proxy_op""",
    "it reads the files of speech toolkits, for which we have no writer": """
        io.HTKFeatureDeserializer
        io.HTKMLFDeserializer io.HTKMLFBinaryDeserializer io.LatticeDeserializer
        lattice_sequence_with_softmax""",
    "its files come from a converter that the wheels lack": "io.CBFDeserializer",
    "it draws its noise inside, so no reference can know its value": "nce_loss",
    "it is a whole model, built of operations that have rows": "hierarchical_softmax_layer",
}


def public_names():
    for name in MODULES:
        module = importlib.import_module("cntk." + name)
        start = {"ops.sequence": "sequence.", "layers": "layers.", "random": "random.", "io": "io."}
        for key, value in vars(module).items():
            is_its_own = getattr(value, "__module__", "").startswith("cntk." + name.split(".")[0])
            if callable(value) and is_its_own and not key.startswith("_"):
                yield start.get(name, "") + key


load_all()
known, public = (
    COVERED.union(*(names.split() for names in WITHOUT_A_ROW.values())),
    set(public_names()),
)
print(json.dumps({"unproved": sorted(public - known), "unknown": sorted(known - public)}))
