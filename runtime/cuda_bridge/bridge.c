/* Finds the current library, whose soname is CURRENT_LIBRARY. build.sh sets where it is looked for. */
#include "bridge.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *find_current(const char *name)
{
    static void *library;
    if (!library)
        library = dlopen(CURRENT_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        fprintf(stderr, "cntk-cuda-bridge: CNTK needs %s of " CURRENT_LIBRARY ": %s\n", name, dlerror());
    return function;
}

bool wants_tf32(void)
{
    const char *setting = getenv("CNTK_ENV_TF32");
    return setting && *setting && strcmp(setting, "0");
}

/* For the doctor and the package's test. */
int cntk_bridge_count_missing(void)
{
    extern const char *const __start_looked_up[], *const __stop_looked_up[];
    int missing = 0;
    for (const char *const *name = __start_looked_up; name < __stop_looked_up; name++)
        missing += !find_current(*name);
    return missing;
}
