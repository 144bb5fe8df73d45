/* Lets mpiexec start local ranks on a machine with no ssh.
 *
 * Open MPI 4 stops when it finds no ssh, even for one host, unless plm_rsh_agent is empty. Its
 * settings file belongs to the openmpi package, and an unactivated shell has none of our variables.
 * But it loads every component of a framework before it reads the settings of any, so this one
 * empties the setting when there is no agent to find, and then withdraws. */
#define _GNU_SOURCE
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPAL_ERR_NOT_AVAILABLE (-16)

static int on_path(const char *program)
{
    for (const char *entry = getenv("PATH"); entry && *entry;) {
        const char *end = strchrnul(entry, ':');
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%.*s/%s", (int)(end - entry), entry, program);
        if (access(file, X_OK) == 0)
            return 1;
        entry = *end ? end + 1 : end;
    }
    return 0;
}

__attribute__((constructor)) static void allow_no_agent(void)
{
    /* Under Grid Engine, Open MPI finds qrsh by itself. */
    if (!on_path("ssh") && !on_path("rsh") && !getenv("SGE_ROOT"))
        setenv("OMPI_MCA_plm_rsh_agent", "", 0);
}

static int withdraw(void) { return OPAL_ERR_NOT_AVAILABLE; }

/* mca_base_component_2_1_0_t and mca_base_component_data_2_0_0_t, whose header is not installed. */
struct {
    int mca_version[3];
    char project[16];
    int project_version[3];
    char type[32];
    int type_version[3];
    char name[64];
    int version[3];
    int (*open)(void), (*close)(void), (*query)(void), (*register_params)(void);
    int32_t flags;
    char reserved[28];
    char data[36];
} mca_plm_cntk_component = {
    .mca_version = {2, 1, 0},
    .project = "orte",
    .project_version = {4, 1, 6},
    .type = "plm",
    .type_version = {2, 0, 0},
    .name = "cntk",
    .version = {4, 1, 6},
    .register_params = withdraw,
};
