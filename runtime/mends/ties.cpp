// Among equal numbers, top_k on a CPU picks in the order that a heap happens to leave. A GPU takes the
// first of them, as ONNX does. Now both do.
#include "nodes.h"
#include <algorithm>

template <class T> void Matrix<T>::VectorMax(Matrix &places, Matrix &values, bool by_column, int count) const
{
    (this->*cntks<&Matrix::VectorMax>())(places, values, by_column, count);
    if (!is_dense_on_cpu() || !by_column || count < 2)
        return;
    const size_t size = GetNumRows(), columns = GetNumCols();
    const T *numbers = Data(), *largest = values.Data();
    T *place = places.Data();
    // The values are right and in order, so equal ones stand together. Each such run gets their first places.
    for (size_t column = 0; column < columns; column++, numbers += size, largest += count, place += count)
        for (int start = 0, end; start < count; start = end) {
            end = std::find_if(largest + start + 1, largest + count, [&](T x) { return x != largest[start]; }) - largest;
            if (end < count) {
                std::sort(place + start, place + end);
                continue;
            }
            for (size_t row = 0; row < size && start < count; row++) // the last run may have left some out
                if (numbers[row] == largest[count - 1])
                    place[start++] = row;
        }
}

#define EMIT(T) template void Matrix<T>::VectorMax(Matrix &, Matrix &, bool, int) const;
FOR_BOTH_TYPES(EMIT)
