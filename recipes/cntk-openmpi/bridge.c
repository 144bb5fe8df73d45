/* libmpi.so.12, Open MPI 1.10's soname. It defines no MPI symbol: it depends on Open MPI 4.1, and
 * the dynamic linker finds them there. Both use the same handles for all that CNTK calls. */
#include <stdlib.h>

__attribute__((constructor)) static void set_defaults(void)
{
    /* conda-forge builds InfiniBand and UCX components without depending on their libraries, and
     * every rank would print a line for each. */
    setenv("OMPI_MCA_mca_base_component_show_load_errors", "0", 0);
    /* Without mpiexec, MPI_Init would start a daemon, which only MPI_Comm_spawn needs. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
}
