// For LD_AUDIT. Once the dynamic linker has found one of NVIDIA's libraries, this has it open the
// simulated one of that name instead. So the search is the real one, and the bridge stays in place.
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char BRIDGES_RUNTIME[] = "libcudart-nvidia.so.10.0";

unsigned la_version(unsigned version) { return LAV_CURRENT; }

char *la_objsearch(const char *path, uintptr_t *cookie, unsigned stage)
{
    static char other[4096];
    const char *slash = strrchr(path, '/');
    if (!slash || strncmp(slash, "/libcu", 6) || strstr(path, "/././") || access(path, F_OK))
        return (char *)path; // cudnn_judge.cpp spells its path with the dots, to get the real library
    const char *name = slash + 1;
    snprintf(other, sizeof other, "%.*s/%s", (int)(slash - path), path, BRIDGES_RUNTIME);
    if (!strcmp(name, BRIDGES_RUNTIME))
        name = "libcudart.so.10.0";
    else if (!access(other, F_OK))
        return (char *)path; // it is the bridge's
    snprintf(other, sizeof other, "%s/%s", getenv("SOFTWARE_GPU_LIBRARIES"), name);
    return access(other, F_OK) ? (char *)path : other;
}
