// Among equal numbers, top_k on a CPU picks in the order that a heap happens to leave. A GPU takes
// the first of them, as ONNX does. Now both do.
#include "takeovers/support.h"

// The largest are right and in order, so equal ones stand together.
template <class T>
static void take_first_places(const T *numbers, size_t size, const T *largest, T *places, int count)
{
    int start = 0;
    for (int end = 1; end < count; end++) {
        if (largest[end] != largest[start]) {
            std::sort(places + start, places + end);
            start = end;
        }
    }
    // The last run of equal numbers may have left some out.
    for (size_t place = 0; place < size && start < count; place++) {
        if (numbers[place] == largest[count - 1])
            places[start++] = static_cast<T>(place);
    }
}

namespace Microsoft::MSR::CNTK {

template <class T>
void Matrix<T>::VectorMax(Matrix &places, Matrix &values, bool by_column, int count) const
{
    cntks<&Matrix::VectorMax>(this, places, values, by_column, count);
    if (!is_dense_on_cpu(*this) || !by_column || count < 2)
        return;
    size_t size = GetNumRows();
    for (size_t column = 0; column < GetNumCols(); column++) {
        size_t start = column * count;
        take_first_places(Data() + column * size, size, values.Data() + start,
                          places.Data() + start, count);
    }
}

template class Matrix<float>;
template class Matrix<double>;

} // namespace Microsoft::MSR::CNTK
