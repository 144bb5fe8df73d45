// Each of CNTK's errors has a call stack, named by a library of Windows that serves only one thread
// at a time. So two errors at once, as from a reader's threads, spoiled the process's memory.
#include <mutex>

static std::mutex turn; // CNTK cleans up after each start that has succeeded

extern "C" {

int SymInitialize(void *process, const char *places, int reads_all_libraries);
int SymCleanup(void *process);

int instead_of_SymInitialize(void *process, const char *places, int reads_all_libraries)
{
    turn.lock();
    int has_started = SymInitialize(process, places, reads_all_libraries);
    if (has_started == 0)
        turn.unlock();
    return has_started;
}

int instead_of_SymCleanup(void *process)
{
    int answer = SymCleanup(process);
    turn.unlock();
    return answer;
}

} // extern "C"
