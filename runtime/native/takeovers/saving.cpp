// Tells python/saving.py when a write has failed, and lets it choose where a checkpoint is written.
//
// CNTK ignores a failed write to a descriptor. A failed write to a stream throws from a destructor,
// which aborts the process.
#include "abi/library.h"
#include "original.h"
#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <unistd.h>

namespace {

// A saver has a job's files written under some name. Each returns whether all went well.
using WriteFiles = bool (*)(void *job, const wchar_t *name);
using Saver = bool (*)(const wchar_t *name, WriteFiles write_files, void *job);

Saver saver = nullptr;
thread_local bool is_watched = false;
thread_local int first_error = 0;

void note(int error)
{
    if (first_error == 0)
        first_error = error;
}

void close_and_note(std::fstream &stream)
{
    int earlier = errno;
    stream.close();
    if (!stream.fail())
        return;
    note(errno);
    note(earlier);
    note(EIO);
}

} // namespace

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

// The recipe points CNTK's calls of write here.
ssize_t cntk_env_write(int descriptor, const void *bytes, size_t count)
{
    ssize_t written = write(descriptor, bytes, count);
    if (written < 0 && errno != EINTR)
        note(errno);
    return written;
}

} // extern "C"

namespace CNTK {

std::shared_ptr<std::fstream> GetFstream(const std::wstring &name, bool to_read)
{
    std::shared_ptr<std::fstream> stream = cntks<&GetFstream>(name, to_read);
    if (to_read || !is_watched)
        return stream;
    stream->exceptions(std::ios::goodbit);
    errno = 0;
    return {stream.get(), [stream](std::fstream *) { close_and_note(*stream); }};
}

void Trainer::Save(const std::wstring &name, const std::vector<DictionaryValue> &learners,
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
