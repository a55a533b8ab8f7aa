//===- Arrays.h - Tensors that cross to and from Python ---------*- C++ -*-===//
//
// Arrays cross through the buffer protocol, so that one build of the module
// works with every version of Python and of NumPy.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_LIB_PYTHON_ARRAYS_H
#define INGOT_LIB_PYTHON_ARRAYS_H

#include "Objects.h"
#include "ingot/Runtime/Tensor.h"

namespace mlir::ingot::python {

/// Keeps the elements of a Python object alive and in place.
class BorrowedArray {
public:
  BorrowedArray() = default;
  BorrowedArray(const BorrowedArray &) = delete;
  BorrowedArray &operator=(const BorrowedArray &) = delete;
  ~BorrowedArray() { PyBuffer_Release(&view); }

  /// Borrows from `object`, and returns whether its elements are of `type`,
  /// aligned, dense and row-major.
  bool borrow(PyObject *object, const runtime::ElementType &type);

  /// Borrows from an array that `ArrayFactory` made.
  void borrowForWriting(PyObject *array);

  void *data() const { return view.buf; }
  runtime::Shape getShape() const {
    return {view.shape, view.shape + view.ndim};
  }

private:
  Py_buffer view = {};
};

/// Makes NumPy arrays of one element type.
class ArrayFactory {
public:
  explicit ArrayFactory(const runtime::ElementType &type);

  /// Returns an uninitialised array.
  Object create(const int64_t *shape, int32_t rank) const;

  /// Returns an array that takes over `block`.
  Object adopt(runtime::Buffer block, const int64_t *shape, int32_t rank) const;

private:
  Object arrayClass;
  Object dtype;
};

/// Returns NumPy's type for `type`, or for its bits if NumPy has none.
Object makeDtype(const runtime::ElementType &type);

} // namespace mlir::ingot::python

#endif // INGOT_LIB_PYTHON_ARRAYS_H
