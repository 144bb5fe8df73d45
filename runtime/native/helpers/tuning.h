// The user's say in the tuning. Nothing goes the other way, through the environment, so nothing is
// inherited by another program or by a job on another node.
#pragma once
#include <stdbool.h> // NOLINT(modernize-deprecated-headers): C includes this file too
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers)
#include <string.h>  // NOLINT(modernize-deprecated-headers)

static inline bool is_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}

// CNTK_ENV_NO_TUNING=1 turns off all that only makes CNTK faster.
static inline bool tuning_enabled(void)
{
    const char *value = getenv("CNTK_ENV_NO_TUNING");
    return !value || !*value || strcmp(value, "0") == 0;
}
