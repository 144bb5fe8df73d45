// Stands between oneDNN and OpenMP. The recipe of cntk-mkl-dnn points oneDNN's calls here, and
// these functions are bound to CNTK's OpenMP runtime, whichever other one the process has loaded.
//
// oneDNN plans for a number of threads, and takes it for granted that each parallel region gets
// that many. With OMP_THREAD_LIMIT or OMP_DYNAMIC it may not, and the result would be wrong.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Gives the most threads that this thread can hope for.
int cntk_env_threads_at_hand(void);

// From now on, oneDNN plans for no more than that many on this thread.
void cntk_env_plan_for_threads(int most);

// Between these two, a region that gets too few threads is left out, and so are all after it. The
// second returns the number that it got, or 0 if all were whole.
void cntk_env_watch_teams(void);
int cntk_env_end_watching_teams(void);

#ifdef __cplusplus
}
#endif
