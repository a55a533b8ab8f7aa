//===- StagedFiles.h - Outputs that appear all at once ----------*- C++ -*-===//

#ifndef INGOT_RUNTIME_STAGEDFILES_H
#define INGOT_RUNTIME_STAGEDFILES_H

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace mlir::ingot::runtime {

/// Returns whether `path` is "-", a device or a pipe, which must be written to
/// and not replaced.
bool isStream(const std::string &path);

/// Files that are written under temporary names, and take their real names only
/// when all are complete. Until then, the destructor removes them.
class StagedFiles {
public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles &) = delete;
  StagedFiles &operator=(const StagedFiles &) = delete;
  ~StagedFiles();

  /// Makes it an error to add the file at `path`, under any of its names.
  void protect(const std::string &path) { inputs.push_back(path); }

  /// Returns the path of an empty file that will become `path`. "-" is the
  /// standard output.
  std::string add(const std::string &path);

  /// Adds `path` with what `write` writes.
  void add(const std::string &path,
           const std::function<void(std::ostream &)> &write);

  void commit();

private:
  struct File {
    std::filesystem::path temporary;
    std::filesystem::path destination;
    bool isStream;
  };

  std::vector<std::string> inputs;
  std::vector<File> files;
};

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_STAGEDFILES_H
