//===- InputFile.h - Where an input comes from ------------------*- C++ -*-===//

#ifndef INGOT_RUNTIME_INPUTFILE_H
#define INGOT_RUNTIME_INPUTFILE_H

#include "ingot/Runtime/Tensor.h"

#include <optional>

namespace mlir::ingot::runtime {

/// A `.npy` file, or an array of an `.npz` archive.
class InputFile {
public:
  /// `spelling` is `FILE` or `ARCHIVE:ARRAY`.
  explicit InputFile(const std::string &spelling);

  const std::string &getPath() const { return path; }

  /// Reads the data for `port`, and narrows it with a note on stderr if it is
  /// wider. Throws, naming the file, if the type or a static size is wrong, and
  /// calls the port by its `role` then.
  Tensor read(const ingot_tensor &port,
              const std::string &role = "input") const;

private:
  Tensor readArray(const ingot_tensor &port) const;

  std::string spelling;
  std::string path;
  std::optional<std::string> array;
};

/// Replaces each of the `arguments` of `option` that is only an archive with
/// `NAME=ARCHIVE:ARRAY` for each of `count` `ports` that it holds, unless
/// another argument names that port.
std::vector<std::string>
expandArchives(const std::vector<std::string> &arguments,
               const ingot_tensor *const *ports, int32_t count,
               const std::string &role, const std::string &option);

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_INPUTFILE_H
