//===- Objects.cpp - Python's objects, owned as C++ owns ------------------===//

#include "Objects.h"

#include <unistd.h>

using namespace mlir::ingot;

python::Object python::importFrom(const char *module, const char *name) {
  Object imported = own(PyImport_ImportModule(module));
  return own(PyObject_GetAttrString(imported.get(), name));
}

void python::raiseError(const char *kind, const char *message) {
  // The format replaces what is not UTF-8 in a path or a name.
  PyErr_Format(importFrom("ingot._errors", kind).get(), "%s", message);
  throw Raised();
}

void python::resumeThread(PyThreadState *state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // While Python shuts down, it ends a daemon thread by unwinding it, which
    // would drop references without the GIL.
    for (;;)
      pause();
  }
}
