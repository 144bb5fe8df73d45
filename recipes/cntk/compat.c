/* The functions of Python 3.6's C API that the extension relies on, and later Pythons changed.
 * build.sh points the extension's calls here. */
#include <Python.h>

/* Until 3.10 a float passed for an integer, and programs give shapes such as (n / 2,). */
long cntk_env_PyLong_AsLong(PyObject *number)
{
    if (PyIndex_Check(number) || !PyNumber_Check(number))
        return PyLong_AsLong(number);
    PyObject *integer = PyNumber_Long(number);
    long value = integer ? PyLong_AsLong(integer) : -1;
    Py_XDECREF(integer);
    return value;
}

/* Gone in 3.12. Its one caller, SwigChunk's constructor, copies the text at once. */
wchar_t *cntk_env_PyUnicode_AsUnicode(PyObject *text)
{
    static wchar_t *last; /* guarded by the GIL */
    PyMem_Free(last);
    return last = PyUnicode_AsWideCharString(text, NULL);
}
