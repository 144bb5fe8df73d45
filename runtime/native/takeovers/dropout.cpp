// Dropout's mask on a CPU has the same numbers as CNTK's, and is drawn sooner.
#include "kernels/dropout.h"
#include "takeovers/support.h"

namespace Microsoft::MSR::CNTK {

template <> void Matrix<float>::SetUniformRandomMask(float rate, float scale, RNGHandle &random)
{
    int device = layout::field_of<int>(&random, layout::GENERATOR_DEVICE);
    if (!is_tuned() || !is_dense_on_cpu(*this) || device != CPU)
        return cntks<&Matrix::SetUniformRandomMask>(this, rate, scale, random);
    auto &stored = layout::field_of<theirs::Twister>(&random, layout::GENERATOR_STATE);
    kernels::Twister twister = stored;
    kernels::draw_mask(twister, rate, scale, count_of(*this), Data());
    stored = twister;
}

} // namespace Microsoft::MSR::CNTK
