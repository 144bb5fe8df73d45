"""Where the functions of CNTK 2.7 for Windows lie that its DLLs do not export. Those never change.

A name is the start of the function's symbol, in which M stands for float and N for double. To find
another function, disassemble what refers to one of its messages, or a virtual method that calls it.
"""

CORE, MATH = "Cntk.Core-2.7.dll", "Cntk.Math-2.7.dll"
BUILDS = ("cpu", "gpu")

# A virtual method's number in its class's table.
METHODS = {
    "BeginForwardProp": 3,
    "ForwardProp": 4,
    "EndForwardProp": 5,
    "BackpropTo": 10,
    "Validate": 13,
    "OutputUsedInComputingInputNodesGradients": 43,
    "InputUsedInComputingInputNodesGradients": 44,
    "ForwardPropNonLooping": 47,
    "BackpropToNonLooping": 48,
    "InferOutputs": 6,  # of a function
    "Apply": 4,  # of an image's transform
}

# The others' places, in each of the builds. The linker has made one function of the instances of
# RunSampling, and one of those of the schedule's []. What takes their place serves any of them.
FUNCTIONS = {
    CORE: {
        "??A?$TrainingParameterSchedule@N@": (0x40E5A0, 0x417B90),
        "?AggregateImpl@BlockMomentumDistributedLearner@": (0x347760, 0x34FF90),
        "?CompositeArgumentsMap@BlockFunction@": (0x372110, 0x37B6F0),
        "?ComputeInputShape@ConvolveGeometry@": (0x198DF0, 0x19CDC0),
        "?ComputeOutputShape@ConvolveGeometry@": (0x198820, 0x19C7F0),
        "?ConvertToOrdered@DistributedLearnerBase@": (0x354720, 0x35DD00),
        "?DataFor@?$ComputationNode@M@": (0x7BB90, 0x7FBF0),
        "?DataFor@?$ComputationNode@N@": (0x77DA0, 0x7BE00),
        "?DetermineInputs@BlockFunction@": (0x377B70, 0x381150),
        "?GetColumnsValidityMask@MBLayout@": (0x521D0, 0x56280),
        "?GetNodeOutputOrGradient@CompositeFunction@": (0x328410, 0x330CA0),
        "?GetParameterValues@BlockMomentumDistributedLearner@": (0x3491B0, 0x3519E0),
        "?HasGaps@MBLayout@": (0x520A0, 0x56150),
        "?InitAsFrameMode@MBLayout@": (0xA8590, 0xAB860),
        "?MaskMissingGradientColumnsToZero@?$ComputationNode@M@": (0x7BD50, 0x7FDB0),
        "?MaskMissingGradientColumnsToZero@?$ComputationNode@N@": (0x77F60, 0x7BFC0),
        "?MaskMissingValueColumnsToZero@?$ComputationNode@M@": (0x7BD70, 0x7FDD0),
        "?MaskMissingValueColumnsToZero@?$ComputationNode@N@": (0x77F80, 0x7BFE0),
        "?NarrowTo@TensorShape@": (0x50170, 0x545D0),
        "?PackSequencesForCuDNN@?$OptimizedRNNStackNode@M@": (0x26FE50, 0x273E00),
        "?PackSequencesForCuDNN@?$OptimizedRNNStackNode@N@": (0x2729D0, 0x276980),
        "?ReportTrainingParameterValue@LearnerBase@": (0x3BC420, 0x3C5A00),
        "?RunSampling@?$RandomSampleNodeBase@M@": (0x254D60, 0x258D50),
        "?RunSampling@?$RandomSampleNodeBase@N@": (0x254D60, 0x258D50),
        "?Save@Trainer@": (0x3F9FE0, 0x4035C0),
        "?SetRngState@RngUser@": (0x1982D0, 0x19C2A0),
        "?SynchronizeAction@BlockMomentumDistributedLearner@": (0x34A100, 0x352930),
        "??$SynchronizeModel@M@": (0x342780, 0x34AFE0),
        "??$SynchronizeModel@N@": (0x342C00, 0x34B460),
        "??$SynchronizeModel@Vhalf@@@": (0x343070, 0x34B8D0),
        "?Update@Learners@": (0x4151C0, 0x41E7B0),
        "?UpdateWeightsPrefixSum@?$RandomSampleNodeBase@M@": (0x254C20, 0x258C10),
        "?UpdateWeightsPrefixSum@?$RandomSampleNodeBase@N@": (0x255130, 0x259120),
    },
    MATH: {
        "??$CPUMatrixSpecialBinaryTensorOpImpl@M@": (0x6CF700, 0x6EBC60),
        "??$CPUMatrixSpecialTernaryTensorOpImpl@M@": (0x17650, 0x1D780),
        "??$CPUMatrixSpecialUnaryTensorOpImpl@M@": (0x6CFB90, 0x6EC0F0),
    },
}

# This one only returns false, and so shares its code with others. Just this call is meant for it.
ONLY_CALL = {"??$CPUMatrixSpecialTernaryTensorOpImpl@M@": (0x26CF05, 0x272045)}

# The jumps to errors that we have no need of, where the compiler has left no call to take over.
NEEDLESS_REFUSALS = [
    # "Dilated convolution on CPU is not yet implemented", in each constructor of that node
    (0x22D412, 0x231452),
    (0x22D86C, 0x2318AC),
    (0x2300B2, 0x2340F2),
    (0x23050C, 0x23454C),
    (0x232092, 0x2360D2),
    (0x2324EC, 0x23652C),
    # "NarrowTo: stride is invalid for interval", in a slice's node. See takeovers/slices.cpp
    (0xE1780, 0xE4A50),
]
