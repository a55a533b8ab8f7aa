//===- Arrays.cpp - Tensors that cross to and from Python -----------------===//

#include "Arrays.h"

#include <string_view>

using namespace mlir::ingot;
using namespace mlir::ingot::python;

/// Returns NumPy's letter for the kind of number that a buffer's `format`
/// describes, or 0 if that is no little-endian number.
static char getKind(std::string_view format) {
  if (format.find_first_of("@=<") == 0)
    format.remove_prefix(1);
  auto isAmong = [&](std::string_view codes) {
    return format.size() == 1 && format.find_first_of(codes) == 0;
  };
  if (isAmong("efd"))
    return 'f';
  if (isAmong("bhilq"))
    return 'i';
  if (isAmong("BHILQ"))
    return 'u';
  return isAmong("?") ? 'b' : 0;
}

bool BorrowedArray::borrow(PyObject *object, const runtime::ElementType &type) {
  PyBuffer_Release(&view);
  if (!PyObject_CheckBuffer(object))
    return false;
  if (PyObject_GetBuffer(object, &view, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return false;
  }
  return getKind(view.format ? view.format : "B") == type.kind &&
         static_cast<size_t>(view.itemsize) == type.bytes && view.buf &&
         reinterpret_cast<uintptr_t>(view.buf) % type.bytes == 0 &&
         PyBuffer_IsContiguous(&view, 'C');
}

void BorrowedArray::borrowForWriting(PyObject *array) {
  if (PyObject_GetBuffer(array, &view, PyBUF_WRITABLE) != 0)
    throw Raised();
}

Object python::makeDtype(const runtime::ElementType &type) {
  std::string spelling = type.kind + std::to_string(type.bytes);
  return own(PyObject_CallFunction(importFrom("numpy", "dtype").get(), "s",
                                   spelling.c_str()));
}

ArrayFactory::ArrayFactory(const runtime::ElementType &type)
    : arrayClass(importFrom("numpy", "ndarray")), dtype(makeDtype(type)) {}

Object ArrayFactory::create(const int64_t *shape, int32_t rank) const {
  return own(PyObject_CallFunctionObjArgs(
      arrayClass.get(), makeIntegers(shape, rank).get(), dtype.get(), nullptr));
}

namespace {
/// The Python object that owns a block, and is the base of an array.
struct BlockOwner {
  PyObject head;
  runtime::Buffer block;
};
} // namespace

static runtime::Buffer &getBlock(PyObject *owner) {
  return reinterpret_cast<BlockOwner *>(owner)->block;
}

static int lendBlock(PyObject *owner, Py_buffer *view, int flags) {
  const runtime::Buffer &block = getBlock(owner);
  return PyBuffer_FillInfo(view, owner, block.data(), block.size(),
                           /*readonly=*/0, flags);
}

static void destroyBlockOwner(PyObject *owner) {
  Object type(reinterpret_cast<PyObject *>(Py_TYPE(owner)));
  std::destroy_at(&getBlock(owner));
  PyObject_Free(owner);
}

static PyTypeObject *getBlockOwnerType() {
  static PyType_Slot slots[] = {
      {Py_bf_getbuffer, reinterpret_cast<void *>(lendBlock)},
      {Py_tp_dealloc, reinterpret_cast<void *>(destroyBlockOwner)},
      {}};
  static PyType_Spec spec = {"ingot._native.Block", sizeof(BlockOwner), 0,
                             Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  // The GIL guards this. The lock of a C++ initialiser could deadlock with it.
  static PyObject *type = nullptr;
  if (!type)
    type = own(PyType_FromSpec(&spec)).release();
  return reinterpret_cast<PyTypeObject *>(type);
}

Object ArrayFactory::adopt(runtime::Buffer block, const int64_t *shape,
                           int32_t rank) const {
  Object owner = own(PyType_GenericAlloc(getBlockOwnerType(), 0));
  std::construct_at(&getBlock(owner.get()), std::move(block));
  return own(PyObject_CallFunctionObjArgs(arrayClass.get(),
                                          makeIntegers(shape, rank).get(),
                                          dtype.get(), owner.get(), nullptr));
}
