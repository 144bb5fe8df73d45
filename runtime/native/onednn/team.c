#include "team.h"
#include <limits.h>
#include <omp.h>
#include <stdbool.h>

// What GCC makes of OpenMP's directives.
void GOMP_parallel(void (*work)(void *), void *data, unsigned threads, unsigned flags);
void GOMP_barrier(void);

static _Thread_local int planned_threads = INT_MAX;
static _Thread_local bool is_watching;
static _Thread_local int short_team;

static int lesser(int a, int b) { return a < b ? a : b; }

int cntk_env_threads_at_hand(void) { return lesser(omp_get_max_threads(), omp_get_thread_limit()); }

void cntk_env_plan_for_threads(int most) { planned_threads = most; }

void cntk_env_watch_teams(void)
{
    is_watching = true;
    short_team = 0;
}

int cntk_env_end_watching_teams(void)
{
    is_watching = false;
    return short_team;
}

struct region {
    void (*work)(void *);
    void *data;
    int wanted;
    int *short_team;
};

static void work_if_whole(void *given)
{
    const struct region *region = given;
    if (omp_get_num_threads() >= region->wanted)
        region->work(region->data);
    else if (omp_get_thread_num() == 0)
        *region->short_team = omp_get_num_threads();
}

void cntk_env_GOMP_parallel(void (*work)(void *), void *data, unsigned threads, unsigned flags)
{
    struct region region = {work, data, (int)threads, &short_team};
    if (!is_watching || omp_in_parallel())
        GOMP_parallel(work, data, threads, flags);
    else if (short_team == 0)
        GOMP_parallel(work_if_whole, &region, threads, flags);
}

int cntk_env_omp_get_max_threads(void) { return lesser(omp_get_max_threads(), planned_threads); }

void cntk_env_GOMP_barrier(void) { GOMP_barrier(); }
int cntk_env_omp_get_num_threads(void) { return omp_get_num_threads(); }
int cntk_env_omp_get_thread_num(void) { return omp_get_thread_num(); }
int cntk_env_omp_in_parallel(void) { return omp_in_parallel(); }
void cntk_env_omp_set_num_threads(int count) { omp_set_num_threads(count); }
