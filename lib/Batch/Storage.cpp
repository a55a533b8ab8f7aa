//===- Storage.cpp - The inputs of a batch --------------------------------===//

#include "Storage.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/Weights.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

/// Appends `bits` as an element of type `element` lies in memory.
static void appendElement(std::string &bytes, Type element, uint64_t bits) {
  for (int64_t byte : llvm::seq(getElementBytes(element)))
    bytes.push_back(static_cast<char>(bits >> (8 * byte)));
}

bool batch::isPooled(Value tensor) {
  auto weight = tensor.getDefiningOp<WeightOp>();
  return weight && weight.getType().getNumElements() <= kMaxSmallElements;
}

int64_t Storage::addWords(ArrayRef<int64_t> words) {
  StringRef key(reinterpret_cast<const char *>(words.data()),
                words.size() * sizeof(int64_t));
  auto [list, isNew] = lists.try_emplace(key, std::ssize(table));
  if (isNew)
    llvm::append_range(table, words);
  return list->second;
}

Address Storage::addBytes(Type element, StringRef bytes) {
  auto [entry, isNewPool] = pools.try_emplace(element);
  Pool &pool = entry->second;
  if (isNewPool) {
    pool.input = std::ssize(inputs);
    inputs.emplace_back();
  }
  auto [known, isNew] = pool.offsets.try_emplace(
      bytes, std::ssize(pool.bytes) / getElementBytes(element));
  if (isNew)
    pool.bytes += bytes;
  return {pool.input, known->second};
}

Address Storage::addConstants(ArrayRef<Origin> origins) {
  Type element = origins.front().constant.getType();
  std::string bytes;
  for (const Origin &origin : origins) {
    auto real = dyn_cast<FloatAttr>(origin.constant);
    APInt bits = real ? real.getValue().bitcastToAPInt()
                      : cast<IntegerAttr>(origin.constant).getValue();
    appendElement(bytes, element, bits.getZExtValue());
  }
  return addBytes(element, bytes);
}

Address Storage::addTensor(Value tensor) {
  if (auto known = tensors.find(tensor); known != tensors.end())
    return known->second;
  if (!isPooled(tensor)) {
    inputs.push_back(tensor);
    return tensors[tensor] = {std::ssize(inputs) - 1, 0};
  }
  auto weight = tensor.getDefiningOp<WeightOp>();
  std::string bytes;
  llvm::raw_string_ostream os(bytes);
  lacksData |= failed(writePacked(weight.getValue(), weight.getLoc(), os));
  return tensors[tensor] = addBytes(weight.getType().getElementType(), bytes);
}

SmallVector<Address, 1> Storage::addOrigins(ArrayRef<Origin> origins) {
  SmallVector<Address, 1> addresses;
  while (!origins.empty()) {
    ArrayRef<Origin> constants =
        origins.take_while([](const Origin &origin) { return !origin.source; });
    Address first = constants.empty() ? addTensor(origins.front().source)
                                      : addConstants(constants);
    int64_t count = std::max<int64_t>(std::ssize(constants), 1);
    for (int64_t index : llvm::seq(count))
      addresses.push_back(
          {first.input, first.offset + origins[index].offset + index});
    origins = origins.drop_front(count);
  }
  return addresses;
}

IntegerType Storage::getWordType(MLIRContext *context) const {
  unsigned bits = 16;
  for (int64_t word : table)
    while (!llvm::isIntN(bits, word))
      bits *= 2;
  return IntegerType::get(context, bits);
}

static Value buildWeight(OpBuilder &b, Location loc, Type element,
                         StringRef bytes) {
  auto type = RankedTensorType::get(
      std::ssize(bytes) / getElementBytes(element), element);
  return WeightOp::create(
      b, loc, makeWeight(type, ArrayRef(bytes.data(), bytes.size())));
}

FailureOr<SmallVector<Value>> Storage::buildInputs(OpBuilder &b,
                                                   Location loc) const {
  if (lacksData)
    return failure();
  SmallVector<Value> built = inputs;
  IntegerType word = getWordType(b.getContext());
  std::string bytes;
  for (int64_t value : table)
    appendElement(bytes, word, value);
  // Evenly spaced sheets need no word at all, but a weight needs one.
  bytes.resize(std::max<size_t>(bytes.size(), getElementBytes(word)));
  built[kTable] = buildWeight(b, loc, word, bytes);
  for (const auto &[element, pool] : pools)
    built[pool.input] = buildWeight(b, loc, element, pool.bytes);
  return built;
}
