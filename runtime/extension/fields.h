/* Written by audit/find_accesses.py: each field that the repaired extension reads,
   writes or fills in for Python, with the number of instructions that access it. */
FIELD(PyObject, REFERENCE_COUNT, 0x0, 8) /* 1575 */
FIELD(PyObject, ob_type, 0x8, 8) /* 2651 */
FIELD(PyTypeObject, ob_base.ob_size, 0x10, 8)
FIELD(PyTypeObject, tp_name, 0x18, 8) /* 16 */
FIELD(PyTypeObject, tp_basicsize, 0x20, 8) /* 3 */
FIELD(PyTypeObject, tp_itemsize, 0x28, 8)
FIELD(PyTypeObject, tp_dealloc, 0x30, 8) /* 657 */
FIELD(PyTypeObject, tp_vectorcall_offset, 0x38, 8)
FIELD(PyTypeObject, tp_getattr, 0x40, 8)
FIELD(PyTypeObject, tp_setattr, 0x48, 8)
FIELD(PyTypeObject, tp_as_async, 0x50, 8)
FIELD(PyTypeObject, tp_repr, 0x58, 8)
FIELD(PyTypeObject, tp_as_number, 0x60, 8)
FIELD(PyTypeObject, tp_as_sequence, 0x68, 8)
FIELD(PyTypeObject, tp_as_mapping, 0x70, 8)
FIELD(PyTypeObject, tp_hash, 0x78, 8)
FIELD(PyTypeObject, tp_call, 0x80, 8)
FIELD(PyTypeObject, tp_str, 0x88, 8)
FIELD(PyTypeObject, tp_getattro, 0x90, 8)
FIELD(PyTypeObject, tp_setattro, 0x98, 8)
FIELD(PyTypeObject, tp_as_buffer, 0xa0, 8)
FIELD(PyTypeObject, tp_flags, 0xa8, 8) /* 1320 */
FIELD(PyTypeObject, tp_doc, 0xb0, 8)
FIELD(PyTypeObject, tp_traverse, 0xb8, 8)
FIELD(PyTypeObject, tp_clear, 0xc0, 8)
FIELD(PyTypeObject, tp_richcompare, 0xc8, 8)
FIELD(PyTypeObject, tp_weaklistoffset, 0xd0, 8)
FIELD(PyTypeObject, tp_iter, 0xd8, 8)
FIELD(PyTypeObject, tp_iternext, 0xe0, 8)
FIELD(PyTypeObject, tp_methods, 0xe8, 8)
FIELD(PyTypeObject, tp_members, 0xf0, 8)
FIELD(PyTypeObject, tp_getset, 0xf8, 8)
FIELD(PyTypeObject, tp_base, 0x100, 8)
FIELD(PyTypeObject, tp_dict, 0x108, 8)
FIELD(PyTypeObject, tp_descr_get, 0x110, 8)
FIELD(PyTypeObject, tp_descr_set, 0x118, 8)
FIELD(PyTypeObject, tp_dictoffset, 0x120, 8)
FIELD(PyTypeObject, tp_init, 0x128, 8)
FIELD(PyTypeObject, tp_alloc, 0x130, 8)
FIELD(PyTypeObject, tp_new, 0x138, 8) /* 1 */
FIELD(PyTypeObject, tp_free, 0x140, 8)
FIELD(PyTypeObject, tp_is_gc, 0x148, 8)
FIELD(PyTypeObject, tp_bases, 0x150, 8)
FIELD(PyTypeObject, tp_mro, 0x158, 8)
FIELD(PyTypeObject, tp_cache, 0x160, 8)
FIELD(PyTypeObject, tp_subclasses, 0x168, 8)
FIELD(PyTypeObject, tp_weaklist, 0x170, 8)
FIELD(PyTypeObject, tp_del, 0x178, 8)
FIELD(PyTypeObject, tp_version_tag, 0x180, 4)
FIELD(PyTypeObject, tp_finalize, 0x188, 8)
FIELD(PyNumberMethods, nb_add, 0x0, 8)
FIELD(PyNumberMethods, nb_subtract, 0x8, 8)
FIELD(PyNumberMethods, nb_multiply, 0x10, 8)
FIELD(PyNumberMethods, nb_remainder, 0x18, 8)
FIELD(PyNumberMethods, nb_divmod, 0x20, 8)
FIELD(PyNumberMethods, nb_power, 0x28, 8)
FIELD(PyNumberMethods, nb_negative, 0x30, 8)
FIELD(PyNumberMethods, nb_positive, 0x38, 8)
FIELD(PyNumberMethods, nb_absolute, 0x40, 8)
FIELD(PyNumberMethods, nb_bool, 0x48, 8)
FIELD(PyNumberMethods, nb_invert, 0x50, 8)
FIELD(PyNumberMethods, nb_lshift, 0x58, 8)
FIELD(PyNumberMethods, nb_rshift, 0x60, 8)
FIELD(PyNumberMethods, nb_and, 0x68, 8)
FIELD(PyNumberMethods, nb_xor, 0x70, 8)
FIELD(PyNumberMethods, nb_or, 0x78, 8)
FIELD(PyNumberMethods, nb_int, 0x80, 8)
FIELD(PyNumberMethods, nb_reserved, 0x88, 8)
FIELD(PyNumberMethods, nb_float, 0x90, 8)
FIELD(PyNumberMethods, nb_inplace_add, 0x98, 8)
FIELD(PyNumberMethods, nb_inplace_subtract, 0xa0, 8)
FIELD(PyNumberMethods, nb_inplace_multiply, 0xa8, 8)
FIELD(PyNumberMethods, nb_inplace_remainder, 0xb0, 8)
FIELD(PyNumberMethods, nb_inplace_power, 0xb8, 8)
FIELD(PyNumberMethods, nb_inplace_lshift, 0xc0, 8)
FIELD(PyNumberMethods, nb_inplace_rshift, 0xc8, 8)
FIELD(PyNumberMethods, nb_inplace_and, 0xd0, 8)
FIELD(PyNumberMethods, nb_inplace_xor, 0xd8, 8)
FIELD(PyNumberMethods, nb_inplace_or, 0xe0, 8)
FIELD(PyNumberMethods, nb_floor_divide, 0xe8, 8)
FIELD(PyNumberMethods, nb_true_divide, 0xf0, 8)
FIELD(PyNumberMethods, nb_inplace_floor_divide, 0xf8, 8)
FIELD(PyNumberMethods, nb_inplace_true_divide, 0x100, 8)
FIELD(PyNumberMethods, nb_index, 0x108, 8)
FIELD(PyNumberMethods, nb_matrix_multiply, 0x110, 8)
FIELD(PyNumberMethods, nb_inplace_matrix_multiply, 0x118, 8)
FIELD(PyMethodDef, ml_name, 0x0, 8)
FIELD(PyMethodDef, ml_meth, 0x8, 8) /* 1 */
FIELD(PyMethodDef, ml_flags, 0x10, 4) /* 2 */
FIELD(PyMethodDef, ml_doc, 0x18, 8)
FIELD(PyModuleDef, m_base.m_init, 0x10, 8)
FIELD(PyModuleDef, m_base.m_index, 0x18, 8)
FIELD(PyModuleDef, m_base.m_copy, 0x20, 8)
FIELD(PyModuleDef, m_name, 0x28, 8)
FIELD(PyModuleDef, m_doc, 0x30, 8)
FIELD(PyModuleDef, m_size, 0x38, 8)
FIELD(PyModuleDef, m_methods, 0x40, 8)
FIELD(PyModuleDef, m_slots, 0x48, 8)
FIELD(PyModuleDef, m_traverse, 0x50, 8)
FIELD(PyModuleDef, m_clear, 0x58, 8)
FIELD(PyModuleDef, m_free, 0x60, 8)
FIELD(PyCFunctionObject, m_ml, 0x10, 8) /* 2 */
FIELD(PyCFunctionObject, m_self, 0x18, 8) /* 1 */
FIELD(PyTupleObject, ob_item[0], 0x18 + TUPLE_SHIFT, 8) /* 1373 */
FIELD(PyTupleObject, ob_base.ob_size, 0x10, 8) /* 9 */
FIELD(PyArray_Descr, type_num, 0x1c, 4) /* 9 */
SLOT(PyArray_GetNDArrayCVersion, 0) /* 2 */
SLOT(PyArray_Type, 2) /* 12 */
SLOT(PyArray_New, 93) /* 2 */
SLOT(PyArray_MultiplyList, 158) /* 3 */
SLOT(PyArray_GetEndianness, 210) /* 1 */
SLOT(PyArray_GetNDArrayCFeatureVersion, 211) /* 2 */
FIELD(PyArrayObject_fields, data, 0x10, 8) /* 50 */
FIELD(PyArrayObject_fields, nd, 0x18, 4) /* 8 */
FIELD(PyArrayObject_fields, dimensions, 0x20, 8) /* 8 */
FIELD(PyArrayObject_fields, strides, 0x28, 8) /* 3 */
FIELD(PyArrayObject_fields, descr, 0x38, 8) /* 9 */
