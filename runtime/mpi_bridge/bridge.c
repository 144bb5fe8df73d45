/* libmpi.so.12, Open MPI 1.10's soname. It depends on Open MPI 4.1, and the dynamic linker finds
 * the functions there. Both use the same handles for all that CNTK calls. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* conda writes the environment's path into Open MPI; pip cannot. The wheel has a marker beside this
 * library, lib/cntk/deps/libmpi.so.12, and Open MPI is then told where it is. */
static void find_prefix(void)
{
    Dl_info self;
    char prefix[PATH_MAX], marker[PATH_MAX + 16];
    if (!dladdr(find_prefix, &self) || !realpath(self.dli_fname, prefix))
        return;
    snprintf(marker, sizeof marker, "%s.relocate", prefix);
    if (access(marker, F_OK) != 0)
        return;
    for (int level = 0; level < 4; level++)
        *strrchr(prefix, '/') = 0;
    setenv("OPAL_PREFIX", prefix, 1);
}

__attribute__((constructor)) static void set_defaults(void)
{
    find_prefix();
    /* conda-forge builds InfiniBand and UCX components without depending on their libraries, and
     * every rank would print a line for each. */
    setenv("OMPI_MCA_mca_base_component_show_load_errors", "0", 0);
    /* Without mpiexec, MPI_Init would start a daemon, which only MPI_Comm_spawn needs. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
}
