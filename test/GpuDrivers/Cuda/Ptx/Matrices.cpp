// `mma` and `ldmatrix`. Their fragments are made of 8x8 matrices of 16-bit
// values, one to a register: lane 4r + c has columns 2c and 2c + 1 of row r.

#include "Ptx/Access.h"
#include "Ptx/Halves.h"
#include "Ptx/Lanewise.h"

#include <cstring>

namespace ptx {

static void requireWholeWarp(Warp &warp, const Step &step, Mask active) {
  if (active != 0xffffffff)
    warp.fail(step, std::countr_zero(active), Fault::Divergence,
              "a matrix instruction needs a whole warp of 32 lanes");
}

template <typename T>
static void unpackMatrix(Warp &warp, Row row, float (&matrix)[8][8]) {
  T halves[8][8];
  std::memcpy(halves, warp.row(row), sizeof halves);
  for (unsigned r = 0; r < 8; ++r)
    for (unsigned c = 0; c < 8; ++c)
      matrix[r][c] = halves[r][c].widen();
}

/// D = A B + C in f32, where A is 16 x 8 `Depth` and B is 8 `Depth` x 8. The
/// rows are those of D, A, B and C. PTX leaves the order of the sum open.
template <typename T, unsigned Depth>
static void multiply(Warp &warp, const Step &step, Mask active) {
  requireWholeWarp(warp, step, active);
  ++warp.block.counts.mmas;
  warp.block.counts.multiplyAdds += 16 * 8 * 8 * Depth;
  const Row *d = step.rows.data(), *a = d + 4, *b = a + 2 * Depth,
            *c = b + Depth;

  // Of each 8 rows of C and D, one register has the even columns and one the
  // odd ones.
  float sums[2][8][8];
  for (unsigned i = 0; i < 4; ++i)
    for (unsigned lane = 0; lane < 32; ++lane)
      sums[i / 2][lane / 4][lane % 4 * 2 + i % 2] =
          std::bit_cast<float>(warp.row(c[i])[lane]);
  for (unsigned part = 0; part < Depth; ++part) {
    float left[8][8], columns[8][8], right[8][8];
    unpackMatrix<T>(warp, b[part], columns);
    for (unsigned k = 0; k < 8; ++k)
      for (unsigned n = 0; n < 8; ++n)
        right[k][n] = columns[n][k];
    for (unsigned half = 0; half < 2; ++half) {
      unpackMatrix<T>(warp, a[2 * part + half], left);
      for (unsigned m = 0; m < 8; ++m)
        for (unsigned k = 0; k < 8; ++k)
#pragma omp simd
          for (unsigned n = 0; n < 8; ++n)
            sums[half][m][n] =
                std::fma(left[m][k], right[k][n], sums[half][m][n]);
    }
  }
  for (unsigned i = 0; i < 4; ++i)
    for (unsigned lane = 0; lane < 32; ++lane)
      warp.row(d[i])[lane] =
          toCell(sums[i / 2][lane / 4][lane % 4 * 2 + i % 2]);
}

static void decodeMultiply(Statement &s) {
  unsigned depth = s.take("m16n8k16") ? 2 : s.take("m16n8k8") ? 1 : 0;
  Type d = s.takeType(), a = s.takeType(), b = s.takeType(), c = s.takeType();
  if (!depth || !s.take("row") || !s.take("col") || d != f32 || c != f32 ||
      a != b || !a.isFloat() || a.bits != 16)
    s.unknown();
  std::vector<Row> rows;
  for (const Operand &result : s.operand(0).elements())
    rows.push_back(s.result(result, f32));
  for (size_t i = 1; i <= 3; ++i)
    for (const Operand &source : s.operand(i).elements())
      rows.push_back(s.source(source, f32));
  if (rows.size() != 8 + 3 * depth)
    s.unknown();
  Handler handlers[2][2] = {{multiply<Half, 1>, multiply<Half, 2>},
                            {multiply<BFloat, 1>, multiply<BFloat, 2>}};
  s.emit(handlers[a.kind == Type::BFloat][depth - 1], rows).flow =
      Flow::Collective;
}

/// Lane 8i + r gives the address of row r of matrix i.
template <bool Transposes>
static void loadMatrices(Warp &warp, const Step &step, Mask active) {
  requireWholeWarp(warp, step, active);
  Access access(warp, step, (Mask{1} << 8 * step.count) - 1, Access::Load, 16);
  access.count(8);
  for (unsigned i = 0; i < step.count; ++i) {
    uint16_t matrix[8][8];
    for (unsigned r = 0; r < 8; ++r)
      std::memcpy(matrix[r], access.read(8 * i + r), sizeof matrix[r]);
    if constexpr (Transposes)
      for (unsigned r = 0; r < 8; ++r)
        for (unsigned c = 0; c < r; ++c)
          std::swap(matrix[r][c], matrix[c][r]);
    std::memcpy(warp.row(step.rows[i + 1]), matrix, sizeof matrix);
  }
}

static void decodeLoadMatrices(Statement &s) {
  size_t count = s.take("x4") ? 4 : s.take("x2") ? 2 : s.take("x1");
  std::vector<Row> rows;
  for (const Operand &result : s.operand(0).elements())
    rows.push_back(s.result(result, b32));
  if (rows.size() != count || !s.take("m8n8") || !s.take("b16"))
    s.unknown();
  Step &step =
      emitAccess(s, s.take("trans") ? loadMatrices<true> : loadMatrices<false>,
                 s.takeSpace(), s.operand(1), rows);
  step.count = count;
  step.flow = Flow::Collective;
}

bool decodeMatrix(Statement &s) {
  if (s.name != "mma" && s.name != "ldmatrix")
    return false;
  if (!s.take("sync") || !s.take("aligned"))
    s.unknown();
  (s.name == "mma" ? decodeMultiply : decodeLoadMatrices)(s);
  return true;
}

} // namespace ptx
