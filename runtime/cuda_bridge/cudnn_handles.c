/* cuDNN's handles are kept for the next caller, and never destroyed. CNTK destroys its own while the
 * process ends, when the parts of cuDNN 9 that were loaded later are already gone. And for float16 it
 * makes and destroys a handle around a single sum. */
#include "cudnn_bridge.h"
#include <stdatomic.h>
#include <stdlib.h>

static struct Kept {
    Handle handle;
    int device;
    _Atomic bool is_taken;
    struct Kept *next;
} *_Atomic kept;

STATUS cudnnCreate(Handle *handle)
{
    int device;
    if (cudaGetDevice(&device))
        return CUDNN_STATUS_NOT_INITIALIZED;
    for (struct Kept *each = kept; each; each = each->next)
        if (each->device == device && !atomic_exchange(&each->is_taken, true))
            return cudnnSetStream(*handle = each->handle, NULL);
    TRY(CALL(cudnnCreate, handle));
    struct Kept *added = malloc(sizeof *added);
    *added = (struct Kept){*handle, device, true, kept};
    while (!atomic_compare_exchange_weak(&kept, &added->next, added))
        ;
    return CUDNN_STATUS_SUCCESS;
}

STATUS cudnnDestroy(Handle handle)
{
    for (struct Kept *each = kept; each; each = each->next)
        if (each->handle == handle)
            each->is_taken = false;
    return CUDNN_STATUS_SUCCESS;
}
