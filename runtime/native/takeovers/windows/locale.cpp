// Where the user's locale has a comma for its decimal mark, CNTK misread its readers' settings.
#include <clocale>
#include <cstdlib>

extern "C" double instead_of_strtod(const char *text, char **end)
{
    static const _locale_t plain = _create_locale(LC_NUMERIC, "C");
    return _strtod_l(text, end, plain);
}
