// The nodes of CNTK's running network.
#pragma once
#include "abi/engines.h"
#include <algorithm>
#include <cstdint>

namespace Microsoft::MSR::CNTK {

// The steps that a node is to work on: one inside a recurrence, and otherwise all.
struct FrameRange {
    static constexpr size_t ALL_STEPS = SIZE_MAX;
    size_t step = ALL_STEPS;
    size_t rest[7] = {};
};

// Says how sequences lie in a minibatch's columns. Between them are gaps, with any value.
struct MBLayout {
    static constexpr size_t GAP = SIZE_MAX;           // an id
    static constexpr ptrdiff_t EARLIER = PTRDIFF_MIN; // the beginning of what Python continues

    // One that is cut into several minibatches begins before 0, or ends after the last step.
    struct Sequence {
        size_t id;
        size_t lane;
        ptrdiff_t begin;
        ptrdiff_t end;
    };

    // A column holds one step of one lane. These are only the first of the fields.
    size_t steps;
    size_t lanes;
    theirs::vector<Sequence> pieces;

    size_t column_of(size_t lane, ptrdiff_t step) const { return step * lanes + lane; }

    std::vector<Sequence> without_gaps() const
    {
        std::vector<Sequence> found;
        std::copy_if(pieces.begin(), pieces.end(), std::back_inserter(found),
                     [](const Sequence &piece) { return piece.id != GAP; });
        return found;
    }

    bool is_unfinished(const Sequence &sequence) const
    {
        return sequence.end > static_cast<ptrdiff_t>(steps);
    }

    bool has_a_cut_sequence() const
    {
        return std::any_of(pieces.begin(), pieces.end(), [&](const Sequence &piece) {
            return piece.begin < 0 || is_unfinished(piece);
        });
    }

    void InitAsFrameMode(size_t samples);
    bool HasGaps(const FrameRange &steps) const;
    const Matrix<char> &GetColumnsValidityMask(int device) const;
};

struct RngUser {
    const void *methods;
    uint64_t seed;
    uint64_t drawn;

    void SetRngState(uint64_t seed, uint64_t drawn);
};

class ComputationNodeBase;

template <class T> class ComputationNode {
    template <class Field> Field &at(size_t offset) const
    {
        return layout::field_of<Field>(this, offset);
    }

public:
    Matrix<T> DataFor(Matrix<T> &whole, const FrameRange &steps);
    Matrix<T> ValueFor(const FrameRange &steps);
    Matrix<T> GradientFor(const FrameRange &steps);
    void MaskMissingValueColumnsToZero(const FrameRange &steps);
    void MaskMissingGradientColumnsToZero(const FrameRange &steps);

    bool is_a(const char *kind) const { return layout::class_name_has(this, kind); }

    const theirs::wstring &name() const { return at<theirs::wstring>(layout::NODE_NAME); }
    const TensorShape &shape() const { return at<TensorShape>(layout::NODE_SHAPE); }
    MBLayout *sequences() const { return at<MBLayout *>(layout::NODE_SEQUENCES); }
    bool has_gaps() const { return sequences() && sequences()->HasGaps({}); }
    Matrix<T> &value() const { return *at<Matrix<T> *>(layout::NODE_VALUE); }

    ComputationNode &input(size_t number) const { return *inputs()[number]; }

    const theirs::vector<theirs::shared_ptr<ComputationNode>> &inputs() const
    {
        return at<theirs::vector<theirs::shared_ptr<ComputationNode>>>(layout::NODE_INPUTS);
    }

    theirs::shared_ptr<Matrix<T>> &gradient() const
    {
        return at<theirs::shared_ptr<Matrix<T>>>(layout::NODE_GRADIENT);
    }

    // The one user that need not add to the gradient, or else the node itself. It is null until
    // the gradient has been set.
    const void *overwriter() const { return at<void *>(layout::NODE_OVERWRITER); }

    // Of a crop:
    size_t left() const { return static_cast<size_t>(at<double>(layout::CROP_LEFT)); }
    size_t top() const { return static_cast<size_t>(at<double>(layout::CROP_TOP)); }

    // Of a convolution, a pooling or an unpooling:
    ConvolutionEngine<T> &engine() const
    {
        return *at<ConvolutionEngine<T> *>(layout::CONVOLUTION_ENGINE);
    }

    // Of a convolution:
    bool is_transposed() const { return at<bool>(layout::CONVOLUTION_IS_TRANSPOSED); }
    const TensorShape &dilation() const { return at<TensorShape>(layout::CONVOLUTION_DILATION); }
    const TensorShape &stride() const { return at<TensorShape>(layout::CONVOLUTION_STRIDE); }

    const theirs::vector<bool> &is_padded() const
    {
        return at<theirs::vector<bool>>(layout::CONVOLUTION_IS_PADDED);
    }

    // Of a node that draws random numbers. Each kind has it in another place.
    RngUser &generator(size_t offset) const { return at<RngUser>(offset); }

    // Of one that samples classes:
    bool may_repeat() const { return at<bool>(layout::SAMPLER_REPEATS); }
    size_t count() const { return at<size_t>(layout::SAMPLER_COUNT); }

    // Of past_value and future_value, which keep their operand's last minibatch. CNTK reads only
    // the fields of that layout which we declare, until it overwrites it at the end of the pass.
    int delay() const { return at<int>(layout::DELAY_STEPS<T>); }
    Matrix<T> &old_value() const { return *at<Matrix<T> *>(layout::DELAY_OLD_VALUE<T>); }

    theirs::shared_ptr<MBLayout> &old_sequences() const
    {
        return at<theirs::shared_ptr<MBLayout>>(layout::DELAY_OLD_SEQUENCES<T>);
    }

    // Of a user's function, what its forward pass has left for the backward pass:
    theirs::shared_ptr<void> &users_state() const
    {
        return at<theirs::shared_ptr<void>>(layout::USER_FUNCTION_STATE);
    }
};

// Declares a kind of node by CNTK's name for it. It has the first two of these methods or, if it
// cannot stand in a recurrence, the next two.
#define KIND_OF_NODE(Name)                                                                         \
    template <class T> struct Name : ComputationNode<T> {                                          \
        void ForwardProp(const FrameRange &steps);                                                 \
        void BackpropTo(size_t input, const FrameRange &steps);                                    \
        void ForwardPropNonLooping();                                                              \
        void BackpropToNonLooping(size_t input);                                                   \
        void Validate(bool is_final);                                                              \
        bool OutputUsedInComputingInputNodesGradients() const;                                     \
        bool InputUsedInComputingInputNodesGradients(size_t input) const;                          \
    }

KIND_OF_NODE(BatchNormalizationNode);
KIND_OF_NODE(BinaryElementWiseNode);
KIND_OF_NODE(ConvolutionNode);
KIND_OF_NODE(CropNode);
KIND_OF_NODE(DropoutNode);
KIND_OF_NODE(GatherNode);
KIND_OF_NODE(LambdaRankNode);
KIND_OF_NODE(MaxUnpoolingNode);
KIND_OF_NODE(NDCG1EvalNode);
KIND_OF_NODE(PaddingNode);
KIND_OF_NODE(RandomDistributionNode);
KIND_OF_NODE(ToSequenceNode);
KIND_OF_NODE(ToSequenceNodeBase);
KIND_OF_NODE(UnpackSequenceNode);
KIND_OF_NODE(UserDefinedV2FunctionNode);

// past_value has the direction -1, and future_value 1.
template <class T, int direction> struct DelayedValueNodeBase : ComputationNode<T> {
    void BeginForwardProp();
    void EndForwardProp();
    void ForwardProp(const FrameRange &steps);
    void BackpropTo(size_t input, const FrameRange &steps);
};

template <class T> struct RandomSampleNodeBase : ComputationNode<T> {
    const theirs::vector<size_t>
    RunSampling(size_t &tries);    // NOLINT(readability-const-return-type)
    void UpdateWeightsPrefixSum(); // each pass starts with it
};

// Its accessors are those of its input's type, which is all that we use.
template <class Result, class T> struct CastNode : ComputationNode<T> {
    void ForwardProp(const FrameRange &steps);
    void BackpropTo(size_t input, const FrameRange &steps);
};

template <class T> struct OptimizedRNNStackNode : ComputationNode<T> {
    void PackSequencesForCuDNN(const Matrix<T> &from, Matrix<T> &to,
                               theirs::vector<size_t> &counts);
};

} // namespace Microsoft::MSR::CNTK
