/* Tells at the speed of reading that a reader's file needs no mending. Where these say 0, the Python
 * of cntk._guards looks closer. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK 65536

/* It has no comma, and no line that starts with white space or a byte order mark. */
int cntk_env_is_plain_ctf(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    unsigned char bytes[1 + BLOCK] = {'\n'}, doubt = 0; /* the first is the last of the block before */
    for (size_t count; !doubt && (count = fread(bytes + 1, 1, BLOCK, file)); bytes[0] = bytes[count]) {
#pragma omp simd reduction(| : doubt)
        for (size_t i = 0; i < count; i++)
            doubt |= ((bytes[i] == '\n') & ((signed char)bytes[i + 1] <= ' ')) | (bytes[i + 1] == ',');
    }
    fclose(file);
    return !doubt;
}

/* Each line ends with a tab and a number, and has no quote, backslash or byte order mark. */
int cntk_env_is_plain_map(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *line = NULL;
    size_t room = 0;
    int is_plain = 1;
    while (is_plain && getline(&line, &room, file) > 0) {
        const char *tab = strrchr(line, '\t');
        is_plain = tab && tab > line && tab[-1] != ' ' && *line != ' ' && !strpbrk(line, "\"\\\xEF");
        while (is_plain && *++tab)
            is_plain = (*tab >= '0' && *tab <= '9') || *tab == '\r' || *tab == '\n';
    }
    free(line);
    fclose(file);
    return is_plain;
}
