/* NCCL 2.3. The current one has the same soname, so libcntk knows this library by another. */
#include <nccl.h>
#define STATUS ncclResult_t
#define FAILED ncclSystemError
#include "bridge.h"

UNCHANGED(ncclGetUniqueId, ncclUniqueId *)
UNCHANGED(ncclCommInitRank, ncclComm_t *, int, ncclUniqueId, int)
UNCHANGED(ncclCommDestroy, ncclComm_t)
UNCHANGED(ncclAllReduce, const void *, void *, size_t, ncclDataType_t, ncclRedOp_t, ncclComm_t, cudaStream_t)
UNCHANGED(ncclBcast, void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t)

const char *ncclGetErrorString(ncclResult_t status)
{
    __typeof__(ncclGetErrorString) *describe = CURRENT(ncclGetErrorString);
    return describe ? describe(status) : "NCCL cannot be loaded";
}
