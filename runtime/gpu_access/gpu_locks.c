/* The locks by which CNTK's processes share out a machine's cards.
 *
 * CNTK locks a file in /var/lock for each card, by the process's own number for it. So a second job
 * fell to the CPU, even with another card in CUDA_VISIBLE_DEVICES, and a user who may not write
 * there got an error. build.sh points CNTK's calls here, where a lock is a socket in the abstract
 * namespace, named after the card's UUID. It needs no permission, and ends with its process.
 *
 * Each card has a row of seats. A job that lets CNTK choose takes a card whose first seat is free;
 * if there is none, one whose second is, and so on. A lock that a program asks for is the first seat. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define CARD_LOCK "/var/lock/CNTK_exclusive_lock_for_GPU_"
#define CHOICE_LOCK "/var/lock/CNTK_device_allocation_lock"
#define MOST_SEATS 256

static __thread int seat, last_opened; /* the seat is 0, except while CNTK chooses */

static int is_lock(const char *path)
{
    return !strncmp(path, CARD_LOCK, strlen(CARD_LOCK)) || !strcmp(path, CHOICE_LOCK);
}

/* Returns a descriptor that holds the name, or -1 if another does. */
static int hold(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "cntk-%s", name);
    int held = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(held, (struct sockaddr *)&address, offsetof(struct sockaddr_un, sun_path) + 1 + length) == 0)
        return held;
    close(held);
    return -1;
}

static void *of_driver(const char *function)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return driver ? dlsym(driver, function) : NULL;
}

static int hold_seat(int ordinal, int number)
{
    /* Only the later function tells the parts of a card under MIG apart. */
    int (*get_uuid)(void *, int) = of_driver("cuDeviceGetUuid_v2") ?: of_driver("cuDeviceGetUuid");
    unsigned long uuid[2] = {0, ordinal};
    if (get_uuid)
        get_uuid(uuid, ordinal);
    char name[64];
    snprintf(name, sizeof name, "gpu-%016lx%016lx-%d", uuid[0], uuid[1], number);
    return hold(name);
}

static int first_free_seat(void)
{
    int cards = 0, (*count_cards)(int *) = of_driver("cuDeviceGetCount");
    if (count_cards)
        count_cards(&cards);
    for (int number = 0; number < MOST_SEATS; number++)
        for (int ordinal = 0, held; ordinal < cards; ordinal++)
            if ((held = hold_seat(ordinal, number)) >= 0)
                return close(held), number;
    return 0;
}

static int start_choosing(void)
{
    int held = hold("choosing");
    for (int tries = 0; held < 0 && tries < 500; tries++) { /* a stopped process must not hold us up */
        usleep(10000);
        held = hold("choosing");
    }
    seat = first_free_seat();
    return held >= 0 ? held : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

int cntk_env_open(const char *path, int flags, mode_t mode)
{
    if (!is_lock(path))
        return open(path, flags, mode);
    last_opened = strcmp(path, CHOICE_LOCK) ? hold_seat(atoi(path + strlen(CARD_LOCK)), seat) : start_choosing();
    /* CNTK's fcntl cannot lock a file that is open for reading, and takes that for a busy card. */
    return last_opened >= 0 ? last_opened : open("/dev/null", O_RDONLY | O_CLOEXEC);
}

/* CNTK makes sure that the file which it has locked still has that name. */
int cntk_env_xstat(int version, const char *path, struct stat *status)
{
    return is_lock(path) ? fstat(last_opened, status) : stat(path, status);
}

int cntk_env_unlink(const char *path)
{
    if (!strcmp(path, CHOICE_LOCK))
        seat = 0;
    return is_lock(path) ? 0 : unlink(path);
}
