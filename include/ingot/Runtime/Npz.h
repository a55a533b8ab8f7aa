//===- Npz.h - NumPy's archives ---------------------------------*- C++ -*-===//

#ifndef INGOT_RUNTIME_NPZ_H
#define INGOT_RUNTIME_NPZ_H

#include "ingot/Runtime/Tensor.h"

#include <iosfwd>

namespace mlir::ingot::runtime {

/// A zip archive of `.npy` files, stored or deflated, with or without zip64.
class NpzReader {
public:
  /// Reads the archive's directory. `in` must be able to seek.
  explicit NpzReader(std::istream &in);

  /// Returns the names of the arrays, in the archive's order.
  std::vector<std::string> getNames() const;

  /// Returns, for example, "the archive's arrays are 'a', 'b'".
  std::string listNames() const;

  /// Reads the array called `name`, and verifies its checksum.
  Tensor read(const std::string &name) const;

private:
  struct Member {
    std::string name;
    uint64_t flags;
    uint64_t method;
    uint64_t checksum;
    uint64_t storedSize;
    uint64_t size;
    uint64_t offset;
  };

  std::string readBytes(uint64_t offset, uint64_t count) const;
  std::string readDirectory() const;
  std::string extract(const Member &member) const;

  std::istream &in;
  uint64_t fileSize;
  std::vector<Member> members;
};

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_NPZ_H
