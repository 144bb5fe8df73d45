/* libmpi_cxx.so.1. Open MPI 1.10's mpi.h pulled the C++ bindings into CNTK, which uses only the C
 * interface. Four symbols must resolve for it to load; no code path of CNTK reaches them. */
#include <stdio.h>
#include <stdlib.h>

#define UNREACHED(symbol)                                                              \
    void symbol(void)                                                                  \
    {                                                                                  \
        fputs("cntk-openmpi has no MPI C++ bindings, but " #symbol " was called\n", stderr); \
        abort();                                                                       \
    }

UNREACHED(_ZN3MPI3Win4FreeEv)      /* MPI::Win::Free() */
UNREACHED(_ZN3MPI4CommC2Ev)        /* MPI::Comm::Comm() */
UNREACHED(_ZN3MPI8Datatype4FreeEv) /* MPI::Datatype::Free() */
UNREACHED(ompi_mpi_cxx_op_intercept)
