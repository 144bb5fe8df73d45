/* A function of the C API as Python 3.6 had it. build.sh points the extension's calls here. */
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
