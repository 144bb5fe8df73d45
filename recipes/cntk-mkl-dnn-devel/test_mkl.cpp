// A matrix product and a convolution, through the two interfaces that CNTK uses.
#include <cassert>
#include <mkl_cblas.h>
#include <mkl_dnn.h>

int main()
{
    float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, c[4];
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 1, a, 2, b, 2, 0, c, 2);
    assert(c[0] == 19 && c[1] == 22 && c[2] == 43 && c[3] == 50);

    // One 3x3 image of one channel and one 2x2 filter: with so few, every layout is the plain one.
    float image[] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, filter[] = {1, 0, 0, 2}, out[4];
    size_t image_size[] = {3, 3, 1, 1}, out_size[] = {2, 2, 1, 1}, strides[] = {1, 1};
    int offsets[] = {0, 0};
    dnnPrimitive_t convolution;
    assert(dnnConvolutionCreateForward_F32(&convolution, nullptr, dnnAlgorithmConvolutionDirect, 4,
                                           image_size, out_size, out_size, strides, offsets,
                                           dnnBorderZeros) == E_SUCCESS);
    void *resources[dnnResourceNumber] = {};
    resources[dnnResourceSrc] = image;
    resources[dnnResourceFilter] = filter;
    resources[dnnResourceDst] = out;
    assert(dnnExecute_F32(convolution, resources) == E_SUCCESS);
    assert(out[0] == 11 && out[1] == 14 && out[2] == 20 && out[3] == 23);
}
