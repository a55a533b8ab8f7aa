//===- Inflate.h - Deflate decompression ------------------------*- C++ -*-===//

#ifndef INGOT_RUNTIME_INFLATE_H
#define INGOT_RUNTIME_INFLATE_H

#include <cstdint>
#include <string>
#include <string_view>

namespace mlir::ingot::runtime {

/// Decompresses a deflate stream (RFC 1951). Throws unless it gives exactly
/// `size` bytes, and never makes more. Emitted programs cannot count on zlib.
std::string inflate(std::string_view compressed, uint64_t size);

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_INFLATE_H
