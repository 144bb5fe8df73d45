/* How many threads CNTK trains with.
 *
 * Each Trainer sets the count to std::thread::hardware_concurrency(): every processor of the
 * machine, whatever OMP_NUM_THREADS, the affinity mask, the container's quota and the other ranks
 * say. Surplus OpenMP threads spin while they wait for each other. build.sh points that one call
 * here. cntk.cntk_py.set_max_num_cputhreads() still wins, since CNTK then does not ask. */
#define _GNU_SOURCE
#include "tuning.h"
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <sys/sysinfo.h>

static long number_in(const char *name)
{
    return is_set(name) ? strtol(getenv(name), NULL, 10) : 0;
}

static long lesser(long count, long limit) { return limit > 0 && limit < count ? limit : count; }

static int read_numbers(const char *folder, const char *name, long *first, long *second)
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int found = fscanf(file, "%ld %ld", first, second);
    fclose(file);
    return found;
}

/* In processors, rounded up; 0 for none. cgroup v2 has one file, v1 has two. */
static long quota_of(const char *folder)
{
    long quota, period, unused;
    int found = read_numbers(folder, "cpu.max", &quota, &period) == 2 ||
                (read_numbers(folder, "cpu.cfs_quota_us", &quota, &unused) == 1 &&
                 read_numbers(folder, "cpu.cfs_period_us", &period, &unused) == 1);
    return found && quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

/* A quota can stand on any group from ours up. In a container the top is all there is to see. */
static long within_quotas(long count)
{
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return count;
    char line[PATH_MAX - 256], folder[PATH_MAX];
    while (fgets(line, sizeof line, groups)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        char mount[256];
        snprintf(mount, sizeof mount, ",%s,", group ? controllers : "none");
        if (strcmp(mount, ",,") && !strstr(mount, ",cpu,"))
            continue;
        /* v1 mounts the controller under its own name, or together with cpuacct in either order. */
        const char *const v1[] = {"/cpu", "/cpu,cpuacct", "/cpuacct,cpu", NULL}, *const v2[] = {"", NULL};
        for (const char *const *name = *controllers ? v1 : v2; *name; name++) {
            size_t root = snprintf(mount, sizeof mount, "/sys/fs/cgroup%s", *name);
            snprintf(folder, sizeof folder, "%s%s", mount, group);
            for (; strlen(folder) >= root; *strrchr(folder, '/') = 0)
                count = lesser(count, quota_of(folder));
        }
    }
    fclose(groups);
    return count;
}

unsigned int cntk_env_threads(void)
{
    long machine = get_nprocs();
    if (!tuning_enabled())
        return machine;
    if (number_in("MKL_NUM_THREADS") > 0)
        return number_in("MKL_NUM_THREADS");
    if (number_in("OMP_NUM_THREADS") > 0)
        return number_in("OMP_NUM_THREADS");

    long share = within_quotas(machine), ranks = number_in("OMPI_COMM_WORLD_LOCAL_SIZE");
    if (ranks > 1)
        share = share > ranks ? share / ranks : 1;
    cpu_set_t allowed[8]; /* room for 8,192 processors */
    if (sched_getaffinity(0, sizeof allowed, allowed) == 0)
        share = lesser(share, CPU_COUNT_S(sizeof allowed, allowed));
    return share;
}
