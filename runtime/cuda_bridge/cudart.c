/* Stands before the runtime of CUDA 10.0, which stays: CNTK depends on its error numbers and on its way
 * of registering kernels. Only this one function is ours. It adds to each of CNTK's fat binaries what
 * `cntk-env cuda` has compiled for newer cards, so that the driver need not compile at every start.
 * cntk_env/gpu/kernels.py describes the folders. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <libgen.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    uint32_t magic;
    uint16_t version, size;
    uint64_t contents;
} FatBinary; /* its entries follow */

typedef struct {
    uint16_t kind, version;
    uint32_t size;
    uint64_t contents;
    uint32_t unread[3], capability;
} Entry;

typedef struct {
    int magic, version;
    const FatBinary *binary;
    void *unread;
} Wrapper;

enum { PTX = 1, VOLTA = 70 }; /* the bridge is for no older card */
#define FOR_ENTRIES(entry, binary)                                                              \
    for (const Entry *entry = (void *)((char *)binary + binary->size);                          \
         (char *)entry < (char *)binary + binary->size + binary->contents;                      \
         entry = (void *)((char *)entry + entry->size + entry->contents))

/* A compiled file is named after the sum of its source's words, so it fits no other build of CNTK. */
static uint64_t name_of(const FatBinary *binary)
{
    uint64_t sum = 0;
    FOR_ENTRIES(entry, binary)
        for (size_t at = 0; entry->kind == PTX && entry->capability == VOLTA && at < entry->contents / 8; at++)
            sum += ((const uint64_t *)((char *)entry + entry->size))[at];
    return sum;
}

static void *extend(FatBinary **binary, size_t bytes)
{
    size_t end = sizeof **binary + (*binary)->contents;
    *binary = realloc(*binary, end + bytes);
    (*binary)->contents += bytes;
    return (char *)*binary + end;
}

/* Leaves the binary as it was unless the file is a whole fat binary. */
static int add_file(FatBinary **binary, const char *path)
{
    FILE *file = fopen(path, "rbe");
    FatBinary header;
    struct stat facts;
    int is_whole = file && fread(&header, sizeof header, 1, file) == 1 && header.magic == (*binary)->magic &&
                   !fstat(fileno(file), &facts) && (uint64_t)facts.st_size == sizeof header + header.contents;
    if (is_whole && fread(extend(binary, header.contents), 1, header.contents, file) != header.contents) {
        (*binary)->contents -= header.contents;
        is_whole = 0;
    }
    if (file)
        fclose(file);
    return is_whole;
}

/* Adds the file of each card under that folder, unless that card has one already. */
static void add_folder(FatBinary **binary, const char *start, const char *rest, uint64_t name, char *cards_done)
{
    for (int capability = 80; capability < 256; capability++) {
        char folder[4000], path[4096];
        snprintf(folder, sizeof folder, "%s%s/kernels/" KERNELS_FOLDER "/%d.%d", start, rest, capability / 10,
                 capability % 10);
        snprintf(path, sizeof path, "%s/limited-registers", folder);
        if (access(path, F_OK))
            continue;
        snprintf(path, sizeof path, "%s/%016lx.fatbin", folder, name);
        cards_done[capability] = cards_done[capability] || add_file(binary, path);
    }
}

static const FatBinary *with_compiled_kernels(const FatBinary *original)
{
    FatBinary *binary = malloc(sizeof *binary);
    *binary = (FatBinary){original->magic, original->version, sizeof *binary, 0};
    uint64_t name = name_of(original);
    char cards_done[256] = {0};

    Dl_info self;
    dladdr(with_compiled_kernels, &self);
    add_folder(&binary, dirname(strdupa(self.dli_fname)), "/..", name, cards_done);
    const char *state = getenv("CNTK_ENV_HOME"), *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (state && *state)
        add_folder(&binary, state, "", name, cards_done);
    else if (data && *data)
        add_folder(&binary, data, "/cntk-env", name, cards_done);
    else if (home)
        add_folder(&binary, home, "/.local/share/cntk-env", name, cards_done);

    if (!binary->contents)
        return free(binary), original;
    FOR_ENTRIES(entry, original)
        if (entry->capability == VOLTA)
            memcpy(extend(&binary, entry->size + entry->contents), entry, entry->size + entry->contents);
    return binary;
}

void **__cudaRegisterFatBinary(const Wrapper *original)
{
    void **(*nvidias)(Wrapper *) = dlsym(dlopen(NVIDIAS_RUNTIME, RTLD_LAZY), __func__);
    Wrapper *wrapper = malloc(sizeof *wrapper); /* the runtime reads both until the process ends */
    *wrapper = *original;
    wrapper->binary = with_compiled_kernels(original->binary);
    return nvidias(wrapper);
}
