// A slice whose step is longer than its range takes one number. CNTK refuses it.
#include "../engine/cntk.h"
#include <algorithm>

TensorShape &TensorShape::NarrowTo(size_t axis, size_t begin, size_t end, int stride)
{
    long length = std::max(1L, long(end - begin));
    return (this->*cntks<&TensorShape::NarrowTo>())(axis, begin, end, std::clamp<long>(stride, -length, length));
}
