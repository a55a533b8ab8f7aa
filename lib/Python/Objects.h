//===- Objects.h - Python's objects, owned as C++ owns ----------*- C++ -*-===//

#ifndef INGOT_LIB_PYTHON_OBJECTS_H
#define INGOT_LIB_PYTHON_OBJECTS_H

#include <Python.h>

#include <exception>
#include <memory>
#include <stdexcept>

namespace mlir::ingot::python {

/// Says that Python's error indicator is set, and unwinds to the interpreter.
struct Raised : std::exception {};

struct DropReference {
  void operator()(PyObject *object) const { Py_DECREF(object); }
};
using Object = std::unique_ptr<PyObject, DropReference>;

/// Takes what a function of Python's returned: a new reference, or null.
inline Object own(PyObject *object) {
  if (!object)
    throw Raised();
  return Object(object);
}

/// Returns the tuple of `count` objects that `makeItem` makes from indices.
template <typename MakeItem>
Object makeTuple(Py_ssize_t count, MakeItem makeItem) {
  Object tuple = own(PyTuple_New(count));
  for (Py_ssize_t i = 0; i < count; ++i)
    PyTuple_SetItem(tuple.get(), i, makeItem(i).release());
  return tuple;
}

inline Object makeIntegers(const int64_t *values, Py_ssize_t count) {
  return makeTuple(
      count, [&](Py_ssize_t i) { return own(PyLong_FromLongLong(values[i])); });
}

Object importFrom(const char *module, const char *name);

/// Raises the exception of `ingot._errors` that is called `kind`.
[[noreturn]] void raiseError(const char *kind, const char *message);

/// Returns what `action` does, and raises `kind` for what the runtime throws.
template <typename Action>
auto blame(const char *kind, Action action) {
  try {
    return action();
  } catch (const std::runtime_error &error) {
    raiseError(kind, error.what());
  }
}

/// Takes the GIL back for the thread of `state`.
void resumeThread(PyThreadState *state);

/// Lets other threads run Python during `action`.
template <typename Action>
void runWithoutGil(Action action) {
  PyThreadState *state = PyEval_SaveThread();
  try {
    action();
  } catch (const std::exception &) {
    resumeThread(state);
    throw;
  }
  resumeThread(state);
}

} // namespace mlir::ingot::python

#endif // INGOT_LIB_PYTHON_OBJECTS_H
