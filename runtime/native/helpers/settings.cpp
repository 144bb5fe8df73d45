// Lets python/native_code.py refuse a setting that would otherwise be ignored in silence.
#include "kernels/instructions.h"

extern "C" bool cntk_env_knows_instructions()
{
    return kernels::users_limit() != kernels::Instructions::UNKNOWN;
}
