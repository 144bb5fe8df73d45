// What we call of Windows. Its own header would double the time that the build takes.
#pragma once
#include <cstddef>

extern "C" {
void *GetProcAddress(void *library, const char *name);
void *LoadLibraryA(const char *name);
void *LoadLibraryW(const wchar_t *name);
int GetModuleHandleExA(unsigned long flags, const char *name, char **library);
int VirtualProtect(void *start, size_t size, unsigned long rights, unsigned long *earlier_rights);
int FlushInstructionCache(void *process, const void *start, size_t size);
void *GetCurrentProcess();
void AcquireSRWLockExclusive(void **lock);
void ReleaseSRWLockExclusive(void **lock);
void WakeAllConditionVariable(void **condition);
int SleepConditionVariableSRW(void **condition, void **lock, unsigned long time,
                              unsigned long flags);
}
