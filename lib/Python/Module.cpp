//===- Module.cpp - The functions of ingot._native ------------------------===//
//
// `ingot/_native.pyi` describes them.
//
//===----------------------------------------------------------------------===//

#include "LoadedLibrary.h"

#include <cstring>
#include <tuple>

using namespace mlir::ingot;
using namespace mlir::ingot::python;

static constexpr char kCapsuleName[] = "ingot._native.Library";

static LoadedLibrary &unwrapLibrary(PyObject *capsule) {
  void *library = PyCapsule_GetPointer(capsule, kCapsuleName);
  if (!library)
    throw Raised();
  return *static_cast<LoadedLibrary *>(library);
}

static void destroyLibrary(PyObject *capsule) {
  delete &unwrapLibrary(capsule);
}

static Object loadLibrary(PyObject *arguments) {
  const char *path = nullptr;
  const char *symbol = nullptr;
  int threads = 0;
  int device = 0;
  if (!PyArg_ParseTuple(arguments, "yyii", &path, &symbol, &threads, &device))
    throw Raised();
  auto library = blame("LoadError", [&] {
    return std::make_unique<LoadedLibrary>(path, symbol, threads, device);
  });
  Object capsule =
      own(PyCapsule_New(library.get(), kCapsuleName, destroyLibrary));
  std::ignore = library.release();
  return capsule;
}

static Object callLibrary(PyObject *arguments) {
  PyObject *library = nullptr;
  PyObject *inputs = nullptr;
  PyObject *convert = nullptr;
  if (!PyArg_UnpackTuple(arguments, "call", 3, 3, &library, &inputs, &convert))
    throw Raised();
  return unwrapLibrary(library).call(inputs, convert);
}

/// A name in a model need not be UTF-8.
static Object makeName(const char *name) {
  return own(PyUnicode_DecodeUTF8(name, std::strlen(name), "surrogateescape"));
}

static Object describeQuantization(const ingot_quantization *quantization) {
  if (!quantization)
    return own(Py_NewRef(Py_None));
  Object scales = makeTuple(quantization->count, [&](Py_ssize_t i) {
    return own(PyFloat_FromDouble(quantization->scales[i]));
  });
  Object zeros = makeIntegers(quantization->zero_points, quantization->count);
  return own(
      Py_BuildValue("OOi", scales.get(), zeros.get(), quantization->axis));
}

static Object describePort(const ingot_descriptor &model,
                           const ingot_tensor &port) {
  Object shape = makeTuple(port.rank, [&](Py_ssize_t axis) {
    if (port.shape[axis] != INGOT_DYNAMIC)
      return own(PyLong_FromLongLong(port.shape[axis]));
    return port.dimensions
               ? makeName(model.dimensions[port.dimensions[axis]]->name)
               : own(Py_NewRef(Py_None));
  });
  const runtime::ElementType &type = runtime::ElementType::get(port.type);
  return own(Py_BuildValue("OsOOO", makeName(port.name).get(), type.name,
                           makeDtype(type).get(), shape.get(),
                           describeQuantization(port.quantization).get()));
}

static Object describeLibrary(PyObject *capsule) {
  const LoadedLibrary &library = unwrapLibrary(capsule);
  const ingot_descriptor &model = library.getDescriptor();
  Object inputs = makeTuple(model.input_count, [&](Py_ssize_t i) {
    return describePort(model, *model.inputs[i]);
  });
  Object outputs = makeTuple(model.output_count, [&](Py_ssize_t i) {
    return describePort(model, *model.outputs[i]);
  });
  Object dimensions = makeTuple(model.dimension_count, [&](Py_ssize_t i) {
    const ingot_dimension &dimension = *model.dimensions[i];
    return own(Py_BuildValue("Oll", makeName(dimension.name).get(),
                             dimension.low, dimension.high));
  });
  return own(Py_BuildValue("siOOO", model.target, library.getThreads(),
                           inputs.get(), outputs.get(), dimensions.get()));
}

/// Calls `Function` for the interpreter, which no exception may reach.
template <Object (*Function)(PyObject *)>
static PyObject *enter(PyObject *, PyObject *arguments) {
  try {
    return Function(arguments).release();
  } catch (const Raised &) {
    return nullptr;
  } catch (const std::bad_alloc &) {
    return PyErr_NoMemory();
  } catch (const std::exception &error) {
    return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
  }
}

// NOLINTNEXTLINE: Python chose the name.
PyMODINIT_FUNC PyInit__native() {
  static PyMethodDef functions[] = {
      {"load", enter<loadLibrary>, METH_VARARGS},
      {"describe", enter<describeLibrary>, METH_O},
      {"call", enter<callLibrary>, METH_VARARGS},
      {}};
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "ingot._native",
                                   "Loads and calls compiled models.", -1,
                                   functions};
  Object module(PyModule_Create(&definition));
  if (!module ||
      PyModule_AddStringConstant(module.get(), "VERSION", INGOT_VERSION) != 0)
    return nullptr;
  return module.release();
}
