//===- StagedFiles.cpp - Outputs that appear all at once ------------------===//

#include "ingot/Runtime/StagedFiles.h"

#include "ingot/Runtime/Error.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iostream>
#include <unistd.h>

using namespace mlir::ingot::runtime;

[[noreturn]] static void refuseToWrite(const std::string &path,
                                       const std::string &cause) {
  throw Error(path + ": cannot write it: " + cause);
}

/// Creates a file in `folder` under a new name. Unlike `mkstemp`, leaves its
/// permissions to the umask.
static std::filesystem::path
createTemporary(const std::filesystem::path &folder,
                const std::string &purpose) {
  for (int attempt = 0;; ++attempt) {
    std::filesystem::path path =
        folder /
        (".ingot-" + std::to_string(getpid()) + "-" + std::to_string(attempt));
    if (std::FILE *file = std::fopen(path.c_str(), "wx")) {
      std::fclose(file);
      return path;
    }
    if (errno != EEXIST)
      refuseToWrite(purpose, std::strerror(errno));
  }
}

static bool isStandardOutput(const std::string &path) {
  return path == "-" || path == "/dev/stdout";
}

bool mlir::ingot::runtime::isStream(const std::string &path) {
  std::error_code ignored;
  return isStandardOutput(path) || std::filesystem::is_other(path, ignored);
}

StagedFiles::~StagedFiles() {
  std::error_code ignored;
  for (const File &file : files)
    std::filesystem::remove(file.temporary, ignored);
}

std::string StagedFiles::add(const std::string &path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (isStream(path)) {
    files.push_back({createTemporary(fs::temp_directory_path(), path), path,
                     /*isStream=*/true});
    return files.back().temporary;
  }

  if (fs::is_directory(path, error) || !fs::path(path).has_filename())
    refuseToWrite(path, "it is a folder");
  for (const std::string &input : inputs)
    if (fs::equivalent(input, path, error))
      refuseToWrite(path, "that would overwrite the input " + input);
  fs::path destination = fs::weakly_canonical(fs::absolute(path), error);
  if (error)
    refuseToWrite(path, error.message());
  for (const File &file : files)
    if (file.destination == destination)
      refuseToWrite(path, "two outputs have this name");
  files.push_back({createTemporary(destination.parent_path(), path),
                   destination, /*isStream=*/false});
  return files.back().temporary;
}

void StagedFiles::add(const std::string &path,
                      const std::function<void(std::ostream &)> &write) {
  std::ofstream out(add(path), std::ios::binary);
  write(out);
  out.close();
  if (!out)
    refuseToWrite(path, std::strerror(errno));
}

static void copyToStream(const std::string &source, const std::string &path) {
  std::ifstream in(source, std::ios::binary);
  std::ofstream device;
  if (!isStandardOutput(path))
    device.open(path, std::ios::binary);
  std::ostream &out = isStandardOutput(path) ? std::cout : device;
  // A copy that stops partway leaves `out` good, and the rest in `in`.
  if (in.peek() != EOF &&
      (!(out << in.rdbuf() << std::flush) || in.peek() != EOF))
    refuseToWrite(path, std::strerror(errno));
}

void StagedFiles::commit() {
  // Streams go first, since they can still fail for lack of room.
  for (const File &file : files)
    if (file.isStream)
      copyToStream(file.temporary, file.destination);
  for (const File &file : files)
    if (!file.isStream &&
        std::rename(file.temporary.c_str(), file.destination.c_str()) != 0)
      refuseToWrite(file.destination, std::strerror(errno));
}
