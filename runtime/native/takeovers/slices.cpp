// A slice whose step is longer than its range takes one number. CNTK refuses it.
#include "abi/cntks.h"
#include "abi/tensors.h"
#include <algorithm>

namespace Microsoft::MSR::CNTK {

TensorShape &TensorShape::NarrowTo(size_t axis, size_t begin, size_t end, int stride)
{
    ptrdiff_t length = std::max(ptrdiff_t{1}, static_cast<ptrdiff_t>(end - begin));
    auto step = static_cast<int>(std::clamp<ptrdiff_t>(stride, -length, length));
    return cntks<&TensorShape::NarrowTo>(this, axis, begin, end, step);
}

} // namespace Microsoft::MSR::CNTK
