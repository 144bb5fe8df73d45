/* cuBLAS 10. */
#include <cublas_v2.h>
#define STATUS cublasStatus_t
#define FAILED CUBLAS_STATUS_NOT_INITIALIZED
#include "bridge.h"

typedef cublasHandle_t Handle;
typedef cublasOperation_t Operation;
typedef cudaDataType Type;

STATUS cublasCreate_v2(Handle *handle)
{
    TRY(CALL(cublasCreate_v2, handle));
    return CALL(cublasSetMathMode, *handle, wants_tf32() ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH);
}

/* CNTK turns tensor cores on before a float16 product, and never off, which would round its later
 * float32 products too. The current cuBLAS uses them for float16 unasked. */
STATUS cublasSetMathMode(Handle handle, cublasMath_t mode)
{
    return CUBLAS_STATUS_SUCCESS;
}

/* What is now the compute type was a data type. */
STATUS cublasGemmEx(Handle handle, Operation a_turn, Operation b_turn, int m, int n, int k, const void *alpha,
                    const void *a, Type a_type, int a_step, const void *b, Type b_type, int b_step, const void *beta,
                    void *c, Type c_type, int c_step, cublasComputeType_t old_type, cublasGemmAlgo_t algorithm)
{
    cublasComputeType_t computed = (Type)old_type == CUDA_R_64F   ? CUBLAS_COMPUTE_64F
                                   : (Type)old_type == CUDA_R_16F ? CUBLAS_COMPUTE_16F
                                                                  : CUBLAS_COMPUTE_32F;
    return CALL(cublasGemmEx, handle, a_turn, b_turn, m, n, k, alpha, a, a_type, a_step, b, b_type, b_step, beta, c,
                c_type, c_step, computed, CUBLAS_GEMM_DEFAULT);
}

UNCHANGED(cublasSetStream_v2, Handle, cudaStream_t)
UNCHANGED(cublasSetPointerMode_v2, Handle, cublasPointerMode_t)
UNCHANGED(cublasGetMatrix, int, int, int, const void *, int, void *, int)
UNCHANGED(cublasAxpyEx, Handle, int, const void *, Type, const void *, Type, int, void *, Type, int, Type)
UNCHANGED(cublasScalEx, Handle, int, const void *, Type, void *, Type, int, Type)
UNCHANGED(cublasDotEx, Handle, int, const void *, Type, int, const void *, Type, int, void *, Type, Type)
UNCHANGED(cublasIsamax_v2, Handle, int, const float *, int, int *)
UNCHANGED(cublasIdamax_v2, Handle, int, const double *, int, int *)

#define BATCHED(X, T)                                                                                        \
    UNCHANGED(cublas##X##gemmBatched, Handle, Operation, Operation, int, int, int, const T *,                \
              const T *const *, int, const T *const *, int, const T *, T *const *, int, int)
#define FOR_TYPE(X, T)                                                                                       \
    BATCHED(X, T)                                                                                            \
    UNCHANGED(cublas##X##gemm_v2, Handle, Operation, Operation, int, int, int, const T *, const T *, int,    \
              const T *, int, const T *, T *, int)                                                           \
    UNCHANGED(cublas##X##geam, Handle, Operation, Operation, int, int, const T *, const T *, int, const T *, \
              const T *, int, T *, int)                                                                      \
    UNCHANGED(cublas##X##axpy_v2, Handle, int, const T *, const T *, int, T *, int)                          \
    UNCHANGED(cublas##X##scal_v2, Handle, int, const T *, T *, int)                                          \
    UNCHANGED(cublas##X##dot_v2, Handle, int, const T *, int, const T *, int, T *)                           \
    UNCHANGED(cublas##X##asum_v2, Handle, int, const T *, int, T *)
FOR_TYPE(S, float)
FOR_TYPE(D, double)
BATCHED(H, void) /* the header declares this one for C++ alone */
