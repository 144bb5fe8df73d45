// The nodes of CNTK's running network. Each mend takes over a method of one, as the engine does.
#pragma once
#include "../engine/cntk.h"
#include <cstdint>
#include <utility>

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {

class FrameRange {
    size_t step = SIZE_MAX, rest[7] = {}; // that stands for all steps
};

// Says how sequences lie in a minibatch's columns. The columns between them are gaps, with any value.
struct MBLayout {
    bool HasGaps(const FrameRange &) const;
    const Matrix<char> &GetColumnsValidityMask(int device) const;
};

} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop

template <class T> class Node {
    template <class Field> const Field &at(size_t offset) const { return *(const Field *)((const char *)this + offset); }

public:
    const std::wstring &name() const { return at<std::wstring>(224); }
    const Node &input(size_t number) const { return *at<std::vector<std::shared_ptr<Node>>>(256)[number]; }
    const TensorShape &shape() const { return at<TensorShape>(288); }
    const MBLayout *layout() const { return at<const MBLayout *>(512); }
    const Node *overwriter() const { return at<const Node *>(552); } // the user that need not add to the gradient, else itself; null before
    Matrix<T> &value() const { return *at<Matrix<T> *>(568); }
    Matrix<T> &gradient() const { return *gradients_owner(); }
    auto &gradients_owner() const { return const_cast<std::shared_ptr<Matrix<T>> &>(at<std::shared_ptr<Matrix<T>>>(584)); }

    // Of a convolution:
    bool is_transposed() const { return at<bool>(1924); }
    const TensorShape &dilation() const { return at<TensorShape>(RELEASE > 251 ? 2216 : 2248); }

    bool has_gaps() const { return layout() && layout()->HasGaps({}); }
    const Matrix<char> &mask(int device = CPU) const { return layout()->GetColumnsValidityMask(device); }
};

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {
template <class T> struct ConvolutionNode : Node<T> {
    void Validate(bool is_final);
    void BackpropTo(size_t input, const FrameRange &);
};
} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop

// A matrix's numbers, to be read on the host.
template <class T> class OnHost {
    std::unique_ptr<T[]> copy;
    const T *numbers;

public:
    explicit OnHost(const Matrix<T> &matrix)
        : copy(matrix.GetDeviceId() == CPU ? nullptr : matrix.CopyToArray()), numbers(copy ? copy.get() : matrix.Data()) {}
    T operator[](size_t i) const { return numbers[i]; }
};

// A matrix of those numbers, with the shape and the device of another.
template <class T> struct Like : Matrix<T> {
    explicit Like(const Matrix<T> &other) : Matrix<T>(other.GetNumRows(), other.GetNumCols(), other.GetDeviceId()) {}
    Like(const Matrix<T> &other, std::vector<T> &numbers) : Like(other)
    {
        this->SetValue(other.GetNumRows(), other.GetNumCols(), other.GetDeviceId(), numbers.data());
    }
};

// Tells a function that CNTK calls further down which node it is working for.
template <class Value> class Meanwhile {
    Value &variable, before;

public:
    Meanwhile(Value &variable, Value value) : variable(variable), before(std::exchange(variable, value)) {}
    ~Meanwhile() { variable = before; }
};
