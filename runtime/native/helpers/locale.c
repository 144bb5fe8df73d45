/* Keeps CNTK from depending on the process's locale. build.sh points its calls here.
 *
 * In the C locale it cut a file's name at the first letter that is not ASCII, and so wrote to another
 * file. Where the decimal mark is a comma, it misread its own readers' settings. */
#define _GNU_SOURCE
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>
#include <wchar.h>

static locale_t ours;

/* Numbers are as in C. Letters matter only to messages, so a system without UTF-8 can do without. */
__attribute__((constructor)) static void make_locale(void)
{
    const char *names[] = {"C.UTF-8", "en_US.UTF-8", "C"};
    for (int i = 0; !ours && i < 3; i++)
        ours = newlocale(LC_CTYPE_MASK, names[i], (locale_t)0);
}

/* CNTK changed the whole process's locale while it saved or loaded, under the feet of other threads. */
char *cntk_env_setlocale(int category, const char *name) { return "C"; }

/* UTF-8. As in Python, U+DC80 to U+DCFF stand for the bytes of a name that is not UTF-8. */
size_t cntk_env_c32rtomb(char *out, char32_t code, mbstate_t *state)
{
    int is_byte = code < 0x80 || (code >= 0xDC80 && code <= 0xDCFF);
    size_t count = is_byte ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = count - 1; i > 0; i--, code >>= 6)
        out[i] = 0x80 | (code & 0x3F);
    out[0] = is_byte ? code : (0xFF00 >> count) | code;
    return count;
}

size_t cntk_env_mbrtoc32(char32_t *out, const char *text, size_t room, mbstate_t *state)
{
    if (!room)
        return -2;
    unsigned char first = *text;
    size_t count = first < 0xC2 || first > 0xF4 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4, used = 1;
    char32_t code = first & (0x7F >> count);
    for (; used < count && used < room && (text[used] & 0xC0) == 0x80; used++)
        code = code << 6 | (text[used] & 0x3F);
    int is_whole = count > 1 && used == count;
    *out = is_whole ? code : first < 0x80 ? first : 0xDC00 + first;
    return is_whole ? count : first != 0;
}

size_t cntk_env_wcstombs(char *out, const wchar_t *text, size_t room)
{
    size_t used = 0;
    for (; *text; text++) {
        char bytes[4];
        size_t count = cntk_env_c32rtomb(bytes, *text, NULL);
        if (out && used + count > room)
            return used;
        if (out)
            memcpy(out + used, bytes, count);
        used += count;
    }
    if (out && used < room)
        out[used] = 0;
    return used;
}

double cntk_env_strtod(const char *text, char **end) { return strtod_l(text, end, ours); }
float cntk_env_strtof(const char *text, char **end) { return strtof_l(text, end, ours); }

#define IN_OUR_LOCALE(call)                 \
    locale_t before = uselocale(ours);      \
    __typeof__(call) result = call;         \
    uselocale(before);                      \
    return result

size_t cntk_env_mbstowcs(wchar_t *out, const char *text, size_t room) { IN_OUR_LOCALE(mbstowcs(out, text, room)); }

int cntk_env_vsnprintf(char *out, size_t room, const char *format, va_list values)
{
    IN_OUR_LOCALE(vsnprintf(out, room, format, values));
}

int cntk_env_vswprintf(wchar_t *out, size_t room, const wchar_t *format, va_list values)
{
    IN_OUR_LOCALE(vswprintf(out, room, format, values));
}

int cntk_env___vsnprintf_chk(char *out, size_t room, int flag, size_t size, const char *format, va_list values)
{
    return cntk_env_vsnprintf(out, room < size ? room : size, format, values);
}

int cntk_env___vswprintf_chk(wchar_t *out, size_t room, int flag, size_t size, const wchar_t *format, va_list values)
{
    return cntk_env_vswprintf(out, room < size ? room : size, format, values);
}
