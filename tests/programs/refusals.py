"""Makes calls that NVIDIA's manuals refuse, each after one that they allow, for their statuses."""

import json
import os
from ctypes import CDLL, byref, c_float, c_int, c_size_t, c_void_p

folder = os.environ["SOFTWARE_GPU_LIBRARIES"]
names = ("cudart.so.10.0", "cublas.so.10.0", "cudnn.so.7", "curand.so.10.0", "cusparse.so.10.0")
runtime, blas, dnn, rand, sparse = (CDLL(folder + "/lib" + name) for name in names)


def made(function, *arguments):
    pointer = c_void_p()
    assert function(byref(pointer), *arguments) == 0
    return pointer


def ints(*values):
    return (c_int * len(values))(*values)


memory, one = made(runtime.cudaMalloc, c_size_t(4096)), byref(c_float(1))
tensor, handle = made(dnn.cudnnCreateTensorDescriptor), made(blas.cublasCreate_v2)
generator, other = made(rand.curandCreateGenerator, 101), made(sparse.cusparseCreate)


def product(step, left):
    return blas.cublasSgemm_v2(handle, 0, 0, 3, 3, 3, one, left, step, memory, 3, one, memory, 3)


def count(step):
    return sparse.cusparseSnnz(other, 0, 3, 3, None, memory, step, memory, byref(c_int()))


def describe(size):
    return dnn.cudnnSetTensorNdDescriptor(tensor, 0, 4, ints(1, size, 2, 2), ints(8, 4, 2, 1))


def normal(length):
    return rand.curandGenerateNormal(generator, memory, c_size_t(length), c_float(0), c_float(1))


statuses = {
    "leading dimension": [product(3, memory), product(2, memory)],
    "host memory": [product(3, memory), product(3, ints(*range(9)))],
    "dense step": [count(3), count(2)],
    "empty tensor": [describe(2), describe(0)],
    "odd count": [normal(4), normal(3)],
    "second free": [runtime.cudaFree(memory), runtime.cudaFree(memory)],
}
print(json.dumps(statuses))
