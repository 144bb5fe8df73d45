/* Started without mpiexec, Open MPI 4 records that in the process's variables. An mpiexec that the
 * process starts later inherits them and exits without a word. So they are taken out again, through
 * MPI's profiling interface. */
#include <stdlib.h>

extern int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided);

static const char *const names[] = {
    "OMPI_APP_CTX_NUM_PROCS", "OMPI_MCA_ess", "OMPI_MCA_orte_ess_num_procs",
    "OMPI_MCA_orte_precondition_transports", "OMPI_MCA_pmix", "ORTE_SCHIZO_DETECTION",
};
enum { COUNT = sizeof names / sizeof *names };

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int was_set[COUNT];
    for (int i = 0; i < COUNT; i++)
        was_set[i] = getenv(names[i]) != NULL;
    int status = PMPI_Init_thread(argc, argv, required, provided);
    for (int i = 0; i < COUNT; i++)
        if (!was_set[i])
            unsetenv(names[i]);
    return status;
}
