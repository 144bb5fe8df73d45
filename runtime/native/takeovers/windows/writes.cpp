// CNTK ignores a failed write to a descriptor. A failed write to a stream throws from a destructor,
// which aborts the process. So while a save is watched, a stream is told that all has gone well.
#include "takeovers/saving.h"
#include <cerrno>
#include <cstdio>
#include <io.h>

// Tells whether the failure is now for python/saving.py to raise.
static bool is_noted(bool has_failed)
{
    if (!has_failed || !are_writes_watched())
        return false;
    note_failed_write(errno);
    note_failed_write(EIO);
    return true;
}

extern "C" {

int instead_of__write(int descriptor, const void *bytes, unsigned count) // NOLINT
{
    int written = _write(descriptor, bytes, count);
    is_noted(written < 0);
    return written;
}

size_t instead_of_fwrite(const void *items, size_t size, size_t count, FILE *file)
{
    size_t written = std::fwrite(items, size, count, file);
    return is_noted(size > 0 && written < count) ? count : written;
}

int instead_of_fputc(int byte, FILE *file)
{
    int answer = std::fputc(byte, file);
    return is_noted(answer == EOF) ? static_cast<unsigned char>(byte) : answer;
}

int instead_of_fflush(FILE *file)
{
    int answer = std::fflush(file);
    return is_noted(answer == EOF) ? 0 : answer;
}

int instead_of_fclose(FILE *file)
{
    int answer = std::fclose(file);
    return is_noted(answer == EOF) ? 0 : answer;
}

} // extern "C"
