// A slice whose step is longer than its range takes one number. CNTK refuses it.
#include "abi/tensors.h"
#include "original.h"
#include <algorithm>

namespace Microsoft::MSR::CNTK {

TensorShape &TensorShape::NarrowTo(size_t axis, size_t begin, size_t end, int stride)
{
    long length = std::max(1L, static_cast<long>(end - begin));
    auto step = static_cast<int>(std::clamp<long>(stride, -length, length));
    return cntks<&TensorShape::NarrowTo>(this, axis, begin, end, step);
}

} // namespace Microsoft::MSR::CNTK
