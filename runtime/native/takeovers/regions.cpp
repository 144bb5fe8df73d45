// ROI pooling on a CPU is always ours. CNTK keeps a box's corners unsigned, so one that starts
// outside the image goes wrong. Its gradient stops at the row whose number is the image's width.
#include "kernels/regions.h"
#include "abi/matrix.h"

template <class T>
static kernels::RegionPooler<T> pooler_for(ptrdiff_t boxes, ptrdiff_t images, ptrdiff_t channels,
                                           ptrdiff_t width, ptrdiff_t height, ptrdiff_t columns,
                                           ptrdiff_t rows)
{
    return {images, boxes, channels, height, width, rows, columns};
}

namespace Microsoft::MSR::CNTK {

template <class T>
void CPUMatrix<T>::MaxROIPoolingForward(size_t boxes, size_t images, size_t channels, size_t width,
                                        size_t height, size_t columns, size_t rows,
                                        const CPUMatrix &corners, CPUMatrix &maxima,
                                        CPUMatrix &places, double scale) const
{
    auto pooler = pooler_for<T>(boxes, images, channels, width, height, columns, rows);
    pooler.forward(Data(), corners.Data(), scale, maxima.Data(), places.Data());
}

template <class T>
void CPUMatrix<T>::MaxROIPoolingBackward(size_t boxes, size_t images, size_t channels, size_t width,
                                         size_t height, size_t columns, size_t rows,
                                         const CPUMatrix &, CPUMatrix &gradient, CPUMatrix &places,
                                         double) const
{
    auto pooler = pooler_for<T>(boxes, images, channels, width, height, columns, rows);
    pooler.backward(Data(), places.Data(), gradient.Data());
}

template struct CPUMatrix<float>;
template struct CPUMatrix<double>;

} // namespace Microsoft::MSR::CNTK
