// Lets python/saving.py choose where a checkpoint is written, and tells it when a write has failed.
#include "takeovers/saving.h"
#include "abi/cntks.h"
#include "abi/library.h"
#include <stdexcept>
#include <string>

namespace {

// A saver has a job's files written under some name. Each returns whether all went well.
using WriteFiles = bool (*)(void *job, const wchar_t *name);
using Saver = bool (*)(const wchar_t *name, WriteFiles write_files, void *job);

Saver saver = nullptr;
thread_local bool is_watched = false;
thread_local int first_error = 0;

} // namespace

bool are_writes_watched() { return is_watched; }

void note_failed_write(int error)
{
    if (first_error == 0)
        first_error = error;
}

extern "C" {

void cntk_env_save_checkpoints_with(Saver given) { saver = given; }

void cntk_env_watch_writes()
{
    is_watched = true;
    first_error = 0;
}

// Returns the errno of the first write that failed, or 0.
int cntk_env_end_watching()
{
    is_watched = false;
    return first_error;
}

} // extern "C"

namespace CNTK {

void Trainer::Save(const theirs::wstring &name, const theirs::vector<DictionaryValue> &learners,
                   const Dictionary &users_state, const Dictionary &ranks_state)
{
    if (!saver)
        return cntks<&Trainer::Save>(this, name, learners, users_state, ranks_state);
    std::string thrown; // no exception may pass through Python
    auto job = [&](const wchar_t *draft) {
        try {
            cntks<&Trainer::Save>(this, draft, learners, users_state, ranks_state);
            return true;
        } catch (const std::exception &error) {
            thrown = error.what();
            return false;
        }
    };
    auto run = [](void *given, const wchar_t *draft) {
        return (*static_cast<decltype(job) *>(given))(draft);
    };
    if (!saver(name.c_str(), run, &job))
        throw std::runtime_error(thrown.empty() ? "the checkpoint was not saved" : thrown);
}

} // namespace CNTK
