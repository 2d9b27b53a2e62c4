#include <Python.h>

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "quick"};

PyMODINIT_FUNC PyInit_quick(void) { return PyModule_Create(&definition); }
