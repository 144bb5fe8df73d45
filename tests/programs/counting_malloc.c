// The C library's allocator, with two counters of bytes that a program can read.
#include <errno.h>
#include <malloc.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);

_Atomic long asked;
_Atomic long kept;

static void *counted(void *memory)
{
    asked += malloc_usable_size(memory);
    kept += malloc_usable_size(memory);
    return memory;
}

void *malloc(size_t size) { return counted(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }
void *memalign(size_t alignment, size_t size) { return counted(__libc_memalign(alignment, size)); }
void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = memalign(alignment, size);
    return *memory ? 0 : ENOMEM;
}

void *realloc(void *memory, size_t size)
{
    kept -= malloc_usable_size(memory);
    return counted(__libc_realloc(memory, size));
}

void free(void *memory)
{
    kept -= malloc_usable_size(memory);
    __libc_free(memory);
}
