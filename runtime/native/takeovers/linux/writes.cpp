// CNTK ignores a failed write to a descriptor. A failed write to a stream throws from a destructor,
// which aborts the process.
#include "abi/cntks.h"
#include "takeovers/saving.h"
#include <cerrno>
#include <fstream>
#include <memory>
#include <unistd.h>

static void close_and_note(std::fstream &stream)
{
    int earlier = errno;
    stream.close();
    if (!stream.fail())
        return;
    note_failed_write(errno);
    note_failed_write(earlier);
    note_failed_write(EIO);
}

// The recipe points CNTK's calls of write here.
extern "C" ssize_t cntk_env_write(int descriptor, const void *bytes, size_t count)
{
    ssize_t written = write(descriptor, bytes, count);
    if (written < 0 && errno != EINTR)
        note_failed_write(errno);
    return written;
}

namespace CNTK {

std::shared_ptr<std::fstream> GetFstream(const std::wstring &name, bool to_read)
{
    std::shared_ptr<std::fstream> stream = cntks<&GetFstream>(name, to_read);
    if (to_read || !are_writes_watched())
        return stream;
    stream->exceptions(std::ios::goodbit);
    errno = 0;
    return {stream.get(), [stream](std::fstream *) { close_and_note(*stream); }};
}

} // namespace CNTK
