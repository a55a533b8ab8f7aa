//===- DotProductStep.cpp - A step that takes a group of terms ------------===//
//
// LLVM finds these instructions in plain arithmetic only by luck, so the step
// names them. None loses a bit: `pmaddubsw` saturates, but a schedule has a
// group of four without VNNI only if the weights keep it from that.
//
//===----------------------------------------------------------------------===//

#include "TileVectorizer.h"
#include "ingot/Nest/ByteProduct.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include <array>

using namespace mlir;
using namespace mlir::ingot;

namespace {
/// The names of one of x86's intrinsics, for 4, 8 and 16 lanes of i32.
using IntrinsicNames = std::array<StringLiteral, 3>;

/// What the body says of the weights.
struct WeightForm {
  bool isUnsigned = false;
  int64_t zeroPoint = 0;
};
} // namespace

static constexpr IntrinsicNames kPmaddwd = {"sse2.pmadd.wd", "avx2.pmadd.wd",
                                            "avx512.pmaddw.d.512"};
static constexpr IntrinsicNames kPmaddubsw = {
    "ssse3.pmadd.ub.sw.128", "avx2.pmadd.ub.sw", "avx512.pmaddubs.w.512"};
static constexpr IntrinsicNames kVpdpbusd = {
    "avx512.vpdpbusd.128", "avx512.vpdpbusd.256", "avx512.vpdpbusd.512"};

static Value callIntrinsic(ImplicitLocOpBuilder &b, const Twine &name,
                           Type type, ValueRange operands) {
  return LLVM::CallIntrinsicOp::create(b, type, b.getStringAttr("llvm." + name),
                                       operands)
      .getResult(0);
}

/// Keeps LLVM from adding the terms of several steps to each other first, which
/// would hold a whole tile of them in registers. The fence is no instruction,
/// and exists only for floats.
static Value keepOrder(ImplicitLocOpBuilder &b, Value sum) {
  auto type = cast<VectorType>(sum.getType());
  Value bits = arith::BitcastOp::create(b, type.clone(b.getF32Type()), sum);
  return arith::BitcastOp::create(
      b, type, callIntrinsic(b, "arithmetic.fence", bits.getType(), bits));
}

/// Adds to each lane of `sum` the products of its group of `inputs` and
/// `weights`.
static Value buildDotProduct(ImplicitLocOpBuilder &b, const Target &target,
                             Value sum, Value inputs, Value weights) {
  auto type = cast<VectorType>(sum.getType());
  auto call = [&](const IntrinsicNames &names, Type result, ValueRange values) {
    return callIntrinsic(
        b, "x86." + names[llvm::Log2_64(type.getDimSize(0) / kFewestDotLanes)],
        result, values);
  };
  if (getElementTypeOrSelf(inputs).isInteger(8)) {
    if (target.dotProduct == DotProduct::Quads)
      return call(kVpdpbusd, type, {sum, inputs, weights});
    auto pairs = VectorType::get(kPair * type.getDimSize(0), b.getI16Type());
    inputs = call(kPmaddubsw, pairs, {inputs, weights});
    weights = createScalarOrSplatConstant(b, b.getLoc(), pairs, int64_t{1});
  }
  return keepOrder(b, arith::AddIOp::create(
                          b, sum, call(kPmaddwd, type, {inputs, weights})));
}

/// Matches `sum + extend(input) * (extend(weight) - constant)`, with the types
/// that a `group` takes.
static std::optional<WeightForm> matchDotProduct(Block &body, int64_t group) {
  std::optional<Combiner> sum = Combiner::match(
      body.getTerminator()->getOperand(0), body.getArguments().back());
  auto term = sum && isa<arith::AddIOp>(sum->getOp())
                  ? sum->getTerm().getDefiningOp<arith::MulIOp>()
                  : nullptr;
  if (!term || !term.getType().isInteger(32) || body.getNumArguments() < 3)
    return std::nullopt;
  WeightForm form;
  Value weight = term.getRhs();
  if (auto difference = weight.getDefiningOp<arith::SubIOp>()) {
    APInt zero;
    if (!matchPattern(difference.getRhs(), m_ConstantInt(&zero)))
      return std::nullopt;
    form.zeroPoint = zero.getSExtValue();
    weight = difference.getLhs();
  }
  auto extends = [&](Value wide, unsigned argument, unsigned bits,
                     bool isUnsigned) {
    Operation *op = wide.getDefiningOp();
    return (isUnsigned ? isa_and_present<arith::ExtUIOp>(op)
                       : isa_and_present<arith::ExtSIOp>(op)) &&
           op->getOperand(0) == body.getArgument(argument) &&
           op->getOperand(0).getType().isInteger(bits);
  };
  form.isUnsigned = extends(weight, 1, 8, true);
  bool isPair = group == kPair && extends(term.getLhs(), 0, 16, false) &&
                llvm::isInt<9>(form.zeroPoint);
  bool isQuad = group == kQuad && extends(term.getLhs(), 0, 8, true) &&
                !form.isUnsigned && form.zeroPoint == 0;
  if ((isPair || isQuad) && (form.isUnsigned || extends(weight, 1, 8, false)))
    return form;
  return std::nullopt;
}

LogicalResult TileVectorizer::analyzeGroup() {
  int64_t group = plan.getGroup();
  int64_t columns = plan.getLoop();
  int64_t terms = reductions.empty() ? columns : reductions.front();
  if (target.dotProduct == DotProduct::None || reductions.empty() ||
      reducesLanes() || accumulators.size() != 1 || op.getNumDpsInits() != 1 ||
      !matchDotProduct(*op.getBody(), group) || extents[terms] != group ||
      !llvm::is_contained({4, 8, 16}, whole.count) ||
      !extents[columns].divide(whole.count) ||
      operands[0].strides[columns] != 0 ||
      (operands[0].strides[terms] != 0 && operands[0].strides[terms] != 1) ||
      operands[1].strides[columns] != group || operands[1].strides[terms] != 1)
    return op.emitOpError("expected a dot product that ")
           << target.name << " has, over whole vectors, for " << plan;
  // Each step does all of that loop, which leaves it one turn to make.
  extents[terms] = 1;
  return success();
}

SmallVector<Value> TileVectorizer::buildGroupStep(ArrayRef<Point> points,
                                                  ValueRange partial) {
  int64_t group = plan.getGroup();
  Lanes all{whole.count * group};
  Type narrow = op.getBody()->getArgument(0).getType();
  WeightForm form =
      matchDotProduct(*op.getBody(), group).value_or(WeightForm());

  auto loadInputs = [&](const Point &point) -> Value {
    const View &inputs = operands[0];
    const Extent &stride = inputs.strides[reductions.front()];
    Value terms = loadStrided(b, inputs.source, getPosition(inputs, point),
                              stride, {group});
    if (stride == 0)
      return spread(b, terms, all);
    Value word =
        vector::BitCastOp::create(b, VectorType::get(1, b.getI32Type()), terms);
    return vector::BitCastOp::create(
        b, cast<VectorType>(all.getType(narrow)),
        spread(b, vector::ExtractOp::create(b, word, 0), whole));
  };
  auto loadWeights = [&](const Point &point) -> Value {
    const View &weights = operands[1];
    Value bytes =
        loadStrided(b, weights.source, getPosition(weights, point), 1, all);
    Type type = all.getType(narrow);
    if (group == kQuad)
      return bytes;
    Value wide = form.isUnsigned ? Value(arith::ExtUIOp::create(b, type, bytes))
                                 : arith::ExtSIOp::create(b, type, bytes);
    return b.createOrFold<arith::SubIOp>(
        wide, createScalarOrSplatConstant(b, b.getLoc(), type, form.zeroPoint));
  };

  // LLVM merges the loads that rows and columns share. Each stays where it is
  // first needed, so that the tile fits its registers.
  SmallVector<Value> sums;
  for (auto [point, sum] : llvm::zip_equal(points, partial)) {
    Value weights = loadWeights(point);
    sums.push_back(buildDotProduct(b, target, sum, loadInputs(point), weights));
  }
  return sums;
}
