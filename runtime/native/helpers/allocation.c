/* Where CNTK's matrices lie. build.sh points the math library's `new[]` here.
 *
 * Each starts on a line of the cache, so that no vector of its numbers lies across two. Under a
 * large one we ask for huge pages, as numpy does. Most systems give them only when asked. */
#define _GNU_SOURCE
#include "tuning.h"
#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>

#define WORTH_ALIGNING 1024u
#define CACHE_LINE 64u
#define LARGE (4u << 20)
#define PAGE 4096u

extern void *_Znam(size_t size); /* operator new[], which throws through us when memory is out */

static bool is_tuned, may_align;

static bool is_the_standard_one(const char *name)
{
    Dl_info found;
    return dladdr(dlsym(RTLD_DEFAULT, name), &found) && strstr(found.dli_fname, "libstdc++");
}

/* libstdc++'s `delete[]` ends in free(). A program may bring another, which takes only its own. */
__attribute__((constructor)) static void decide(void)
{
    is_tuned = tuning_enabled();
    may_align = is_tuned && is_the_standard_one("_ZdaPv") && is_the_standard_one("_ZdlPv");
}

void *cntk_env_new_array(size_t size)
{
    void *memory = NULL;
    if (!may_align || size < WORTH_ALIGNING || posix_memalign(&memory, CACHE_LINE, size) != 0)
        memory = _Znam(size);
    if (size >= LARGE && is_tuned) {
        size_t skipped = PAGE - (uintptr_t)memory % PAGE;
        madvise((char *)memory + skipped, size - skipped, MADV_HUGEPAGE);
    }
    return memory;
}
