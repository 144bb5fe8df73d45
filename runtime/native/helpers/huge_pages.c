/* Asks for huge pages under CNTK's large matrices, as numpy does under its arrays. Most systems
 * give them only when asked. build.sh points the math library's `new[]` here. */
#define _GNU_SOURCE
#include "tuning.h"
#include <stdint.h>
#include <sys/mman.h>

#define LARGE (4u << 20)
#define PAGE 4096u

extern void *_Znam(size_t size); /* operator new[], which throws through us when memory is out */

void *cntk_env_new_array(size_t size)
{
    char *memory = _Znam(size);
    if (size >= LARGE && tuning_enabled()) {
        size_t skipped = PAGE - (uintptr_t)memory % PAGE;
        madvise(memory + skipped, size - skipped, MADV_HUGEPAGE);
    }
    return memory;
}
