/* This compiles only with headers that lay everything out as the repaired extension expects. */
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <Python.h>
#include <numpy/arrayobject.h>
#include <stddef.h>

#ifdef Py_GIL_DISABLED
#error "CNTK cannot run on a free-threaded Python: its extension counts references without locks"
#endif

#define SAME(condition) _Static_assert(condition, "the extension was not audited for: " #condition);
#define FIELD(type, field, offset, size) \
    SAME(offsetof(type, field) == (offset) && sizeof(((type *)0)->field) == (size))
#define TEXT(words) #words
/* numpy's functions are macros, which name their place in its table. */
#define SLOT(function, number) SAME(__builtin_strstr(TEXT(function), "PyArray_API[" #number "]") != 0)
#define TUPLE_SHIFT (PY_VERSION_HEX >= 0x030e0000 ? 8 : 0) /* as in repairs.txt */
/* 3.14 counts in the low half of the word, and keeps the whole for extensions such as this one. */
#if PY_VERSION_HEX >= 0x030e0000
#define REFERENCE_COUNT ob_refcnt_full
#else
#define REFERENCE_COUNT ob_refcnt
#endif

#include "fields.h"

SAME(sizeof(PyObject) == 16)      /* SWIG's own objects start with one */
SAME(sizeof(PyTypeObject) <= 512) /* the room that repairs.txt gives */
SAME(sizeof(PyNumberMethods) == 288 && sizeof(PyMethodDef) == 32 && sizeof(PyModuleDef) == 104)

/* The constants that the code holds. */
SAME(Py_TPFLAGS_LONG_SUBCLASS == 1 << 24 && Py_TPFLAGS_LIST_SUBCLASS == 1 << 25)
SAME(Py_TPFLAGS_TUPLE_SUBCLASS == 1 << 26 && Py_TPFLAGS_BYTES_SUBCLASS == 1 << 27)
SAME(Py_TPFLAGS_UNICODE_SUBCLASS == 1 << 28 && Py_TPFLAGS_DICT_SUBCLASS == 1 << 29)
SAME(METH_VARARGS == 1 && METH_O == 8 && METH_STATIC == 0x20)
SAME(NPY_BYTE == 1 && NPY_SHORT == 3 && NPY_FLOAT == 11 && NPY_DOUBLE == 12 && NPY_HALF == 23)
