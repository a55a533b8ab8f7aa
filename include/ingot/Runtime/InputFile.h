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
  /// wider. Throws, naming the file, if the type or a static size is wrong.
  Tensor read(const ingot_tensor &port) const;

private:
  Tensor readArray(const ingot_tensor &port) const;

  std::string spelling;
  std::string path;
  std::optional<std::string> array;
};

/// Replaces each of the `--input` `arguments` that is only an archive with
/// `NAME=ARCHIVE:ARRAY` for each input of `model` that it holds, unless another
/// argument names that input.
std::vector<std::string>
expandArchives(const std::vector<std::string> &arguments,
               const ingot_descriptor &model);

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_INPUTFILE_H
