// What we use of Python's own functions. A C++ program has no Python, and never comes to these.
#pragma once
#include <cstddef>

extern "C" {

struct PyBuffer {
    void *numbers;
    void *owner;
    ptrdiff_t bytes;
    void *rest[9];
};

[[gnu::weak]] void *PyEval_SaveThread();
[[gnu::weak]] void PyEval_RestoreThread(void *state);
[[gnu::weak]] void *PyObject_CallObject(void *function, void *arguments);
[[gnu::weak]] void Py_DecRef(void *object);
[[gnu::weak]] void *Py_BuildValue(const char *format, ...);
[[gnu::weak]] int PyObject_GetBuffer(void *object, PyBuffer *buffer, int flags);
[[gnu::weak]] void PyBuffer_Release(PyBuffer *buffer);
[[gnu::weak]] void *PyCapsule_New(void *content, const char *name, void (*drop)(void *capsule));
[[gnu::weak]] void *PyCapsule_GetPointer(void *capsule, const char *name);

} // extern "C"
