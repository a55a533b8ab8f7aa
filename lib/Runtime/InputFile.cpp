//===- InputFile.cpp - Where an input comes from --------------------------===//

#include "ingot/Runtime/InputFile.h"

#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Narrow.h"
#include "ingot/Runtime/Npy.h"
#include "ingot/Runtime/Npz.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

using namespace mlir::ingot::runtime;

static bool isRegularFile(const std::string &path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

/// Does not look into a pipe, which can be read only once.
static bool isArchive(const std::string &path) {
  if (!isRegularFile(path))
    return false;
  std::ifstream in(path, std::ios::binary);
  return in.get() == 'P' && in.get() == 'K';
}

/// Returns what `action` does, and puts `file` before what it throws.
template <typename Action>
static auto blameFile(const std::string &file, Action action) {
  try {
    return action();
  } catch (const Error &error) {
    throw Error(file + ": " + error.what());
  } catch (const std::bad_alloc &) {
    throw Error(file + ": it is too large for memory");
  }
}

static bool hasName(const std::vector<std::string> &names,
                    const std::string &name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// Returns which of the arrays called `names` is meant for `port`, whose number
/// is `index`.
static std::optional<std::string>
findArray(const std::vector<std::string> &names, const ingot_tensor &port,
          int32_t index) {
  // `numpy.savez` numbers the arrays that it is given without a name.
  for (const std::string &name :
       {std::string(port.name), "arr_" + std::to_string(index)})
    if (hasName(names, name))
      return name;
  return std::nullopt;
}

static void expandArchive(const std::string &path,
                          const std::vector<std::string> &arguments,
                          const ingot_tensor *const *ports, int32_t count,
                          const std::string &role, const std::string &option,
                          std::vector<std::string> &expanded) {
  std::ifstream in(path, std::ios::binary);
  NpzReader archive(in);
  std::vector<std::string> names = archive.getNames();
  std::string inputs;
  bool holdsAny = false;
  for (int32_t i = 0; i < count; ++i) {
    std::string input = ports[i]->name;
    inputs += (i ? ", '" : "'") + input + "'";
    std::optional<std::string> array = findArray(names, *ports[i], i);
    holdsAny |= array.has_value();
    auto namesInput = [&](const std::string &argument) {
      return argument.rfind(input + "=", 0) == 0;
    };
    if (array && std::none_of(arguments.begin(), arguments.end(), namesInput))
      expanded.push_back(input + "=" + path + ":" + *array);
  }
  if (holdsAny)
    return;
  if (names.size() != 1)
    throw Error("no array has the name of an " + role + " (" + inputs + "); " +
                archive.listNames() + "; choose with " + option +
                " NAME=" + path + ":ARRAY");
  // An archive of one array is as good as a `.npy` file.
  expanded.push_back(path);
}

std::vector<std::string> mlir::ingot::runtime::expandArchives(
    const std::vector<std::string> &arguments, const ingot_tensor *const *ports,
    int32_t count, const std::string &role, const std::string &option) {
  std::vector<std::string> expanded;
  for (const std::string &argument : arguments) {
    if (isArchive(argument))
      blameFile(argument, [&] {
        expandArchive(argument, arguments, ports, count, role, option,
                      expanded);
      });
    else
      expanded.push_back(argument);
  }
  return expanded;
}

InputFile::InputFile(const std::string &spelling)
    : spelling(spelling), path(spelling) {
  // Both paths and the names of arrays may hold colons, so the longest path
  // that exists wins.
  size_t end = spelling.size();
  while (!isRegularFile(spelling.substr(0, end))) {
    end = spelling.substr(0, end).rfind(':');
    if (end == std::string::npos)
      return;
  }
  path.resize(end);
  if (end != spelling.size())
    array = spelling.substr(end + 1);
}

Tensor InputFile::readArray(const ingot_tensor &port) const {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    throw Error("expected an .npy or .npz file, but this is a folder");
  std::ifstream in(path, std::ios::binary);
  if (!in)
    throw Error(std::string("cannot read it: ") + std::strerror(errno));
  if (!isArchive(path)) {
    Tensor tensor = readNpy(in);
    if (array)
      throw Error("an .npy file has no named arrays");
    return tensor;
  }
  NpzReader archive(in);
  std::vector<std::string> names = archive.getNames();
  return archive.read(
      array.value_or(names.size() == 1 ? names.front() : port.name));
}

Tensor InputFile::read(const ingot_tensor &port,
                       const std::string &role) const {
  return blameFile(spelling, [&] {
    Tensor tensor = readArray(port);
    const ElementType &type = ElementType::get(port.type);
    bool isSameType =
        tensor.type->kind == type.kind && tensor.type->bytes == type.bytes;
    bool isSameShape =
        std::equal(tensor.shape.begin(), tensor.shape.end(), port.shape,
                   port.shape + port.rank, [](int64_t size, int64_t wanted) {
                     return wanted == INGOT_DYNAMIC || size == wanted;
                   });
    if (!isSameShape || !(isSameType || canNarrow(*tensor.type, type)))
      throw Error("the " + role + " '" + port.name + "' is " + describe(port) +
                  ", but this file holds " +
                  describe(*tensor.type, tensor.shape));
    if (isSameType)
      return tensor;

    Narrowed narrowed = narrow(tensor, type);
    std::cerr << "note: " << spelling << ": converted " << tensor.type->name
              << " to " << type.name << " for the " << role << " '" << port.name
              << "'";
    if (narrowed.overflows != 0)
      std::cerr << "; " << narrowed.overflows
                << " of its elements became infinite";
    std::cerr << '\n';
    return std::move(narrowed.tensor);
  });
}
