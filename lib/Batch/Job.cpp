//===- Job.cpp - A piece as shared code and its own data ------------------===//

#include "Job.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

namespace {
/// A node of a sum that was written out, and whether it is subtracted.
struct Addend {
  const Node *node;
  bool isNegated;
};

/// Terms with the same code and strides, as the body of one loop.
struct TermGroup {
  Job body;
  SmallVector<Addend> addends;
};

/// Writes the code of a job, or of the body of one of its sums.
class JobWriter {
public:
  JobWriter(const Trace &trace, const Node *sum, bool isTerm)
      : trace(trace), sum(sum), isTerm(isTerm) {}

  /// Returns the step that gives `node`.
  int64_t write(const Node *node);
  Stream getStream(Value source, const Place &place) const;

  Job job;

private:
  int64_t add(Step step);
  int64_t addConstant(TypedAttr value);
  template <typename OpTy>
  int64_t apply(ArrayRef<int64_t> operands) {
    return add({Step::Apply,
                job.code[operands.front()].type,
                OpTy::getOperationName(),
                {},
                SmallVector<int64_t, 2>(operands)});
  }
  int64_t addSum(Job body);
  int64_t writeAddends(ArrayRef<Addend> addends);
  int64_t writeOp(const Node *node);

  const Trace &trace;
  /// The node whose loops give the terms, if any.
  const Node *sum;
  bool isTerm;
  DenseMap<const Node *, int64_t> steps;
};
} // namespace

template <typename... OpTys>
static bool applies(const Node *node) {
  return node->kind == Node::Apply && isa_and_present<OpTys...>(node->op);
}

/// Collects what `node` adds up, short of the nodes that have other uses.
static void collectAddends(const Node *node, bool isNegated, bool isRoot,
                           SmallVectorImpl<Addend> &addends) {
  if (!applies<arith::AddFOp, arith::SubFOp, arith::NegFOp>(node) ||
      (!isRoot && node->uses > 1))
    return addends.push_back({node, isNegated});
  for (auto [index, operand] : llvm::enumerate(node->operands)) {
    bool flips = applies<arith::NegFOp>(node) ||
                 (applies<arith::SubFOp>(node) && index == 1);
    collectAddends(operand, isNegated != flips, /*isRoot=*/false, addends);
  }
}

/// Returns `addend` as a node times a factor. No rounding changes, since the
/// factor is either its own or has a magnitude of 1.
static std::pair<const Node *, TypedAttr> splitFactor(Addend addend) {
  const Node *node = addend.node;
  auto type = cast<FloatType>(node->type);
  APFloat factor = APFloat::getOne(type.getFloatSemantics());
  if (applies<arith::MulFOp>(node) &&
      node->operands.back()->kind == Node::Constant) {
    factor = cast<FloatAttr>(node->operands.back()->constant).getValue();
    node = node->operands.front();
  }
  return {node, FloatAttr::get(type, addend.isNegated ? -factor : factor)};
}

/// Returns whether `addend` is a loop's term even if no other is like it. That
/// lets a lone scaled block share the code of the weighted sums around it.
static bool isPlainTerm(Addend addend) {
  const Node *node = splitFactor(addend).first;
  return node->kind == Node::Read ||
         (applies<arith::MulFOp>(node) && node->operands[0]->isLeaf() &&
          node->operands[1]->kind == Node::Read);
}

/// Returns whether `node` can move into a loop, with no sum of its own and
/// nothing that would then be computed twice.
static bool canBeTerm(const Node *node) {
  return node->isLeaf() ||
         (node->kind == Node::Apply &&
          llvm::all_of(node->operands, [](const Node *operand) {
            return operand->isLeaf() ||
                   (operand->uses == 1 && canBeTerm(operand));
          }));
}

int64_t JobWriter::add(Step step) {
  job.code.push_back(std::move(step));
  return std::ssize(job.code) - 1;
}

Stream JobWriter::getStream(Value source, const Place &place) const {
  Stream stream{{{source, place.offset}}, {}};
  for (auto [loop, stride] : llvm::zip_equal(trace.loops, place.strides)) {
    if (!loop.sum)
      stream.strides.push_back(stride);
    if (!sum || loop.sum != sum)
      continue;
    size_t inner = stream.origins.size();
    for (size_t term : llvm::seq(inner * (loop.extent - 1)))
      stream.origins.push_back({source, stream.origins[term].offset + stride});
  }
  return stream;
}

int64_t JobWriter::addConstant(TypedAttr value) {
  Stream stream = getStream({}, {0, SmallVector<int64_t>(trace.loops.size())});
  for (Origin &origin : stream.origins)
    origin.constant = value;
  job.streams.push_back(std::move(stream));
  return add({Step::Read, value.getType()});
}

int64_t JobWriter::addSum(Job body) {
  Type type = body.code.back().type;
  int64_t first = add({Step::BeginSum, type}) + 1;
  for (Step &step : body.code) {
    for (int64_t &operand : step.operands)
      operand += first;
    add(std::move(step));
  }
  llvm::move(body.streams, std::back_inserter(job.streams));
  return add({Step::EndSum, type});
}

int64_t JobWriter::writeAddends(ArrayRef<Addend> addends) {
  SmallVector<TermGroup, 1> groups;
  SmallVector<Addend> others;
  for (Addend addend : addends) {
    auto [node, factor] = splitFactor(addend);
    if (node->kind == Node::Constant || !canBeTerm(node)) {
      others.push_back(addend);
      continue;
    }
    JobWriter term(trace, nullptr, /*isTerm=*/true);
    int64_t scaled = term.write(node);
    term.apply<arith::MulFOp>({scaled, term.addConstant(factor)});
    TermGroup *group = llvm::find_if(groups, [&](const TermGroup &known) {
      return known.body.code == term.job.code &&
             llvm::equal(known.body.streams, term.job.streams,
                         [](const Stream &lhs, const Stream &rhs) {
                           return lhs.strides == rhs.strides;
                         });
    });
    if (group == groups.end()) {
      groups.push_back({std::move(term.job), {addend}});
      continue;
    }
    group->addends.push_back(addend);
    for (auto [all, one] :
         llvm::zip_equal(group->body.streams, term.job.streams))
      all.origins.append(one.origins);
  }

  int64_t total = -1;
  for (TermGroup &group : groups) {
    if (group.addends.size() == 1 && !isPlainTerm(group.addends.front())) {
      others.push_back(group.addends.front());
      continue;
    }
    int64_t step = addSum(std::move(group.body));
    total = total < 0 ? step : apply<arith::AddFOp>({total, step});
  }
  for (auto [node, isNegated] : others) {
    int64_t step = write(node);
    if (total < 0)
      total = isNegated ? apply<arith::NegFOp>(step) : step;
    else
      total = isNegated ? apply<arith::SubFOp>({total, step})
                        : apply<arith::AddFOp>({total, step});
  }
  return total;
}

int64_t JobWriter::writeOp(const Node *node) {
  if (!isTerm &&
      (applies<arith::AddFOp, arith::SubFOp, arith::NegFOp>(node) ||
       (applies<arith::MulFOp>(node) && isPlainTerm({node, false})))) {
    SmallVector<Addend> addends;
    collectAddends(node, /*isNegated=*/false, /*isRoot=*/true, addends);
    return writeAddends(addends);
  }
  SmallVector<int64_t, 2> operands;
  for (const Node *operand : node->operands)
    operands.push_back(write(operand));
  if (!node->op)
    return isa<FloatType>(node->type) ? apply<arith::AddFOp>(operands)
                                      : apply<arith::AddIOp>(operands);
  return add({Step::Apply, node->type, node->op->getName().getStringRef(),
              node->op->getAttrDictionary(), operands});
}

int64_t JobWriter::write(const Node *node) {
  if (auto known = steps.find(node); known != steps.end())
    return known->second;
  int64_t step = 0;
  switch (node->kind) {
  case Node::Read:
    job.streams.push_back(getStream(node->source, *node->place));
    step = add({Step::Read, node->type});
    break;
  case Node::Constant:
    step = addConstant(node->constant);
    break;
  case Node::Apply:
    step = writeOp(node);
    break;
  case Node::Sum: {
    JobWriter term(trace, node, /*isTerm=*/true);
    term.write(node->operands.front());
    step = addSum(std::move(term.job));
    break;
  }
  }
  return steps[node] = step;
}

Job Job::of(const Trace &trace) {
  JobWriter writer(trace, nullptr, /*isTerm=*/false);
  for (const TraceLoop &loop : trace.loops)
    if (!loop.sum)
      writer.job.extents.push_back(loop.extent);
  writer.job.streams.push_back(writer.getStream({}, *trace.written));
  writer.write(trace.result);
  return std::move(writer.job);
}

llvm::hash_code batch::hashCode(ArrayRef<Step> code) {
  llvm::hash_code hash(0);
  for (const Step &step : code)
    hash = llvm::hash_combine(hash, step.kind, step.type, step.name,
                              step.attributes, ArrayRef(step.operands));
  return hash;
}
