// What the takeovers share.
#pragma once
#include "abi/cntks.h"
#include "abi/matrix.h"
#include "helpers/tuning.h"
#include "kernels/instructions.h"
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

// Raises a ValueError in Python, which starts with the node's name if there is one.
[[noreturn, gnu::format(printf, 2, 3)]] void refuse(std::wstring_view node, const char *format,
                                                    ...);

// MKL_CBWR asks for the same bits on every processor.
inline bool may_round_differently()
{
    static const bool answer = tuning_enabled() && !is_set("MKL_CBWR");
    return answer;
}

// Tells whether to use those of our loops that only save time.
inline bool is_tuned()
{
    return may_round_differently() && kernels::instructions() >= kernels::Instructions::AVX2;
}

// A matrix's numbers, to be read on the host.
template <class T> class OnHost {
    std::unique_ptr<T[]> copy;
    const T *numbers;

public:
    explicit OnHost(const Matrix<T> &matrix)
        : copy(matrix.GetDeviceId() == CPU ? nullptr : matrix.CopyToArray()),
          numbers(copy ? copy.get() : matrix.Data())
    {
    }

    const T *data() const { return numbers; }
    T operator[](size_t i) const { return numbers[i]; }
};

// A new matrix with the shape and the device of another.
template <class T> struct Like : Matrix<T> {
    explicit Like(const Matrix<T> &other)
        : Matrix<T>(other.GetNumRows(), other.GetNumCols(), other.GetDeviceId())
    {
    }

    Like(const Matrix<T> &other, std::vector<T> &numbers) : Like(other)
    {
        this->SetValue(other.GetNumRows(), other.GetNumCols(), other.GetDeviceId(), numbers.data());
    }
};

constexpr int NO_COLUMN = -1;

// Adds to each column of the sum that column of the terms which its source names.
template <class T> void add_columns(const Matrix<T> &terms, std::vector<T> &sources, Matrix<T> &sum)
{
    Matrix<T> indices(1, sources.size(), sum.GetDeviceId());
    indices.SetValue(1, sources.size(), sum.GetDeviceId(), sources.data());
    sum.DoGatherColumnsOf(1, indices, terms, 1);
}

// Sets a variable for as long as it lives. By such a one, which is the thread's own, a node tells a
// function that CNTK calls further down whom that is working for.
template <class Value> class Meanwhile {
    Value &variable;
    Value before;

public:
    Meanwhile(Value &variable, Value value)
        : variable(variable), before(std::exchange(variable, std::move(value)))
    {
    }

    Meanwhile(const Meanwhile &) = delete;
    ~Meanwhile() { variable = before; }
};

// For a node that overwrites its operand's gradient, and so loses the share of every other user.
template <class T, class Overwrite>
void keeping_the_others(Matrix<T> &&gradient, Overwrite overwrite)
{
    Like<T> others(gradient);
    others.AssignValuesOf(gradient);
    overwrite();
    Matrix<T>::ScaleAndAdd(1, others, gradient);
}
