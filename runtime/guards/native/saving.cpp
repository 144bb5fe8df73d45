// Tells saving.py when a write has failed, and lets it choose where a checkpoint is written.
//
// CNTK ignores a failed write to a descriptor. A failed write to a stream throws from a destructor,
// which aborts the process.
#include <cerrno>
#include <dlfcn.h>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <unistd.h>

#define WSTRING "RKNSt7__cxx1112basic_stringIwSt11char_traitsIwESaIwEEE"
#define OPEN_STREAM "_ZN4CNTK10GetFstreamE" WSTRING "b"
#define SAVE_TRAINER \
    "_ZN4CNTK7Trainer4SaveE" WSTRING "RKSt6vectorINS_15DictionaryValueESaISA_EERKNS_10DictionaryESH_"

namespace {
// It has write_files write under some name, and returns false if the checkpoint was not saved.
using Saver = bool (*)(const wchar_t *name, bool (*write_files)(void *job, const wchar_t *name), void *job);
Saver saver;
thread_local bool is_watched;
thread_local int first_error;

void note(int error) { first_error = first_error ? first_error : error; }
}

extern "C" void cntk_env_save_checkpoints_with(Saver given) { saver = given; }

extern "C" void cntk_env_watch_writes() { is_watched = true, first_error = 0; }

// Returns the errno of the first write that failed, or 0.
extern "C" int cntk_env_end_watching() { return is_watched = false, first_error; }

// The recipe points CNTK's calls of write here.
extern "C" ssize_t cntk_env_write(int descriptor, const void *bytes, size_t count)
{
    ssize_t written = write(descriptor, bytes, count);
    if (written < 0 && errno != EINTR)
        note(errno);
    return written;
}

std::shared_ptr<std::fstream> open_stream(const std::wstring &name, bool to_read) __asm__(OPEN_STREAM);
std::shared_ptr<std::fstream> open_stream(const std::wstring &name, bool to_read)
{
    static auto cntks = (decltype(&open_stream))dlsym(RTLD_NEXT, OPEN_STREAM);
    auto stream = cntks(name, to_read);
    if (to_read || !is_watched)
        return stream;
    stream->exceptions(std::ios::goodbit);
    errno = 0;
    return {stream.get(), [stream](std::fstream *) {
                int earlier = errno;
                stream->close();
                if (stream->fail())
                    note(errno ? errno : earlier ? earlier : EIO);
            }};
}

// Trainer::Save, through which save_checkpoint and training sessions go, on the main rank alone.
void save_trainer(void *, const std::wstring &, const void *, const void *, const void *) __asm__(SAVE_TRAINER);
void save_trainer(void *trainer, const std::wstring &name, const void *learners, const void *own, const void *ranks)
{
    static auto cntks = (decltype(&save_trainer))dlsym(RTLD_NEXT, SAVE_TRAINER);
    if (!saver)
        return cntks(trainer, name, learners, own, ranks);
    std::string thrown; // no exception may pass through Python
    auto job = [&](const wchar_t *draft) {
        try {
            return cntks(trainer, draft, learners, own, ranks), true;
        } catch (const std::exception &error) {
            return thrown = error.what(), false;
        }
    };
    auto run = [](void *given, const wchar_t *draft) { return (*(decltype(job) *)given)(draft); };
    if (!saver(name.c_str(), run, &job))
        throw std::runtime_error(thrown.empty() ? "the checkpoint was not saved" : thrown);
}
