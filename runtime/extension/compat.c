/* Functions that the repaired extension calls in place of Python's own: see imports.txt. */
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

typedef struct { wchar_t *text; Py_ssize_t length; } WideText;

/* The text lasts until the next call. The one caller copies it at once, and holds the GIL. */
WideText cntk_env_PyUnicode_AsUnicode(PyObject *string)
{
    static wchar_t *last;
    Py_ssize_t length;
    PyMem_Free(last);
    last = PyUnicode_AsWideCharString(string, &length);
    return last ? (WideText){last, length} : (WideText){L"", 0};
}

/* The array is new and contiguous, and has the shape of the data. It is NULL if memory ran out. */
void cntk_env_fill_array(PyObject *array, const void *data)
{
    Py_buffer view;
    if (array && PyObject_GetBuffer(array, &view, PyBUF_WRITABLE) == 0) {
        memcpy(view.buf, data, view.len);
        PyBuffer_Release(&view);
    }
}
