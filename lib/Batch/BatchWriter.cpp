//===- BatchWriter.cpp - Cases as an ingot.batch --------------------------===//
//
// A sheet's descriptor is one element of each of several lists in the table.
// Whatever is the same for all the sheets of a case, or is evenly spaced, has
// no list and is part of the code. So a case of equal blocks runs as fast as a
// kernel for that one shape.
//
//===----------------------------------------------------------------------===//

#include "BatchWriter.h"

#include "Storage.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

#include <set>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

namespace {
/// A sequence of one sheet, and its length.
using Series = std::pair<Sequence, int64_t>;

/// A sequence of the current sheet, less its first value: a stride, or where
/// its list starts.
struct Cursor {
  Value stride;
  Value list;
};

/// The descriptor of one stream of the current sheet.
struct StreamFields {
  /// If it is set, the rest is not.
  TypedAttr constant;
  Value input;
  Value position;
  Cursor rows;
  Cursor columns;
  Cursor termInputs;
  Cursor termOffsets;
};

class CaseWriter {
public:
  CaseWriter(ImplicitLocOpBuilder &b, const Case &written, Storage &storage,
             SmallVectorImpl<Value> &words)
      : b(b), sheets(written.sheets), code(sheets.front().job->code),
        storage(storage), words(words) {}

  void writeTask(Value task, ArrayRef<int64_t> starts);

private:
  Value getIndex(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }
  Value advance(Value start, const Cursor &cursor, Value index);
  Value lookUp(ArrayRef<int64_t> values, Value index);
  Value getField(function_ref<int64_t(size_t)> get);
  Cursor getCursor(function_ref<Series(size_t)> get);
  StreamFields getFields(size_t stream);

  void writeSheet();
  void writeRow(Value row, Value output, Value count);
  Value writeSteps(Value column, Value term);

  ImplicitLocOpBuilder &b;
  ArrayRef<Sheet> sheets;
  ArrayRef<Step> code;
  Storage &storage;
  /// What has been read from the table, whose type is not known yet.
  SmallVectorImpl<Value> &words;

  Value sheet;
  SmallVector<StreamFields> streams;
  /// The number of terms of each sum, by its first stream.
  DenseMap<size_t, Value> terms;
  SmallVector<Value> values;
  size_t nextStream = 1;
};
} // namespace

Value CaseWriter::advance(Value start, const Cursor &cursor, Value index) {
  if (!cursor.list)
    return b.createOrFold<arith::AddIOp>(
        start, b.createOrFold<arith::MulIOp>(index, cursor.stride));
  words.push_back(
      BatchReadOp::create(b, b.getI32Type(), getIndex(Storage::kTable),
                          b.createOrFold<arith::AddIOp>(cursor.list, index)));
  return b.createOrFold<arith::AddIOp>(
      start, arith::IndexCastOp::create(b, b.getIndexType(), words.back()));
}

Value CaseWriter::lookUp(ArrayRef<int64_t> list, Value index) {
  Sequence sequence = Sequence::of(list);
  if (sequence.list.empty())
    return advance(getIndex(sequence.first), {getIndex(sequence.stride)},
                   index);
  return advance(getIndex(0), {{}, getIndex(storage.addWords(list))}, index);
}

/// Returns what `get` gives for the current sheet.
Value CaseWriter::getField(function_ref<int64_t(size_t)> get) {
  return lookUp(llvm::map_to_vector(llvm::seq(sheets.size()), get), sheet);
}

Cursor CaseWriter::getCursor(function_ref<Series(size_t)> get) {
  auto all = llvm::map_to_vector(llvm::seq(sheets.size()), get);
  if (llvm::any_of(all, [](const Series &s) { return !s.first.list.empty(); }))
    return {{}, getField([&](size_t index) {
              const auto &[sequence, count] = all[index];
              return storage.addWords(
                  llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
                    return sequence[i] - sequence.first;
                  }));
            })};
  // One value has any stride, so it takes that of the others.
  const Series *longer =
      llvm::find_if(all, [](const Series &s) { return s.second > 1; });
  int64_t usual = longer == all.end() ? 0 : longer->first.stride;
  return {getField([&](size_t index) {
    return all[index].second > 1 ? all[index].first.stride : usual;
  })};
}

StreamFields CaseWriter::getFields(size_t stream) {
  auto getOrigins = [&](const Sheet &s) {
    return ArrayRef(s.job->streams[stream].origins);
  };
  TypedAttr constant = getOrigins(sheets.front()).front().constant;
  if (constant && llvm::all_of(sheets, [&](const Sheet &s) {
        return llvm::all_of(getOrigins(s), [&](const Origin &origin) {
          return origin.constant == constant;
        });
      }))
    return {constant};

  SmallVector<Series, 0> inputs;
  SmallVector<Series, 0> offsets;
  for (const Sheet &s : sheets) {
    SmallVector<Address, 1> addresses{
        {s.job->output, getOrigins(s).front().offset}};
    if (stream != 0)
      addresses = storage.addOrigins(getOrigins(s));
    auto getSeries = [&](int64_t Address::*member) -> Series {
      return {Sequence::of(llvm::map_to_vector(
                  addresses, [&](Address a) { return a.*member; })),
              std::ssize(addresses)};
    };
    inputs.push_back(getSeries(&Address::input));
    offsets.push_back(getSeries(&Address::offset));
  }
  auto getTrack = [&](size_t i) -> const Track & {
    return sheets[i].tracks[stream];
  };
  return {.input = getField([&](size_t i) { return inputs[i].first.first; }),
          .position = getField([&](size_t i) {
            return offsets[i].first.first + getTrack(i).rows.first +
                   getTrack(i).columns.first;
          }),
          .rows = getCursor([&](size_t i) {
            return Series(getTrack(i).rows, sheets[i].rows);
          }),
          .columns = getCursor([&](size_t i) {
            return Series(getTrack(i).columns, sheets[i].columns);
          }),
          .termInputs = getCursor([&](size_t i) { return inputs[i]; }),
          .termOffsets = getCursor([&](size_t i) { return offsets[i]; })};
}

/// Writes the steps up to the end of the code or, given a `term`, of the sum.
/// Returns the last of them.
Value CaseWriter::writeSteps(Value column, Value term) {
  while (values.size() < code.size() &&
         code[values.size()].kind != Step::EndSum) {
    const Step &step = code[values.size()];
    if (step.kind == Step::Apply) {
      auto operands = llvm::map_to_vector(
          step.operands, [&](int64_t operand) { return values[operand]; });
      OperationState state(b.getLoc(), step.name, operands, step.type);
      if (step.attributes)
        state.addAttributes(step.attributes.getValue());
      values.push_back(b.OpBuilder::create(state)->getResult(0));
      continue;
    }
    if (step.kind == Step::Read) {
      const StreamFields &stream = streams[nextStream++];
      if (stream.constant) {
        values.push_back(arith::ConstantOp::create(b, stream.constant));
        continue;
      }
      Value input = stream.input;
      Value position = stream.position;
      if (term) {
        input = advance(input, stream.termInputs, term);
        position = advance(position, stream.termOffsets, term);
      }
      values.push_back(BatchReadOp::create(
          b, step.type, input, advance(position, stream.columns, column)));
      continue;
    }

    // Minus zero is the float that changes no sum, not even one of zeros.
    values.emplace_back();
    bool isFloat = isa<FloatType>(step.type);
    Value zero =
        arith::ConstantOp::create(b, isFloat ? b.getFloatAttr(step.type, -0.0)
                                             : b.getZeroAttr(step.type));
    Value first = getIndex(0);
    auto loop =
        scf::ForOp::create(b, first, terms[nextStream], getIndex(1), zero);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(loop.getBody());
    Value total = loop.getRegionIterArg(0);
    Value addend = writeSteps(column, loop.getInductionVar());
    scf::YieldOp::create(
        b, isFloat ? Value(arith::AddFOp::create(b, total, addend))
                   : Value(arith::AddIOp::create(b, total, addend)));
    values.push_back(loop.getResult(0));
  }
  return values.back();
}

void CaseWriter::writeRow(Value row, Value output, Value count) {
  for (StreamFields &stream : streams)
    if (!stream.constant)
      stream.position = advance(stream.position, stream.rows, row);
  std::set<int64_t> counts;
  for (const Sheet &s : sheets)
    counts.insert(s.columns);
  auto write = BatchWriteOp::create(b, output, streams.front().position, count,
                                    llvm::to_vector(counts));

  OpBuilder::InsertionGuard guard(b);
  auto addColumn = [&](Region &region) {
    return b.createBlock(&region, {}, b.getIndexType(), b.getLoc())
        ->getArgument(0);
  };
  YieldOp::create(b, writeSteps(addColumn(write.getElement()), {}));
  const Cursor &columns = streams.front().columns;
  if (!columns.list && (isOneInteger(columns.stride) || isOneInteger(count)))
    return;
  Value column = addColumn(write.getOffset());
  YieldOp::create(b, advance(getIndex(0), columns, column));
}

void CaseWriter::writeSheet() {
  streams.push_back(getFields(0));
  for (const Step &step : code) {
    size_t next = streams.size();
    if (step.kind == Step::Read)
      streams.push_back(getFields(next));
    else if (step.kind == Step::BeginSum)
      terms[next] = getField([&](size_t i) {
        return std::ssize(sheets[i].job->streams[next].origins);
      });
  }
  Value columns = getField([&](size_t i) { return sheets[i].columns; });
  Value rows = getField([&](size_t i) { return sheets[i].rows; });
  Value zero = getIndex(0);
  if (isOneInteger(rows))
    return writeRow(zero, streams.front().input, columns);
  auto loop = scf::ForOp::create(b, zero, rows, getIndex(1));
  b.setInsertionPointToStart(loop.getBody());
  writeRow(loop.getInductionVar(), streams.front().input, columns);
}

void CaseWriter::writeTask(Value task, ArrayRef<int64_t> starts) {
  Value one = getIndex(1);
  Value begin = lookUp(starts, task);
  Value end = lookUp(starts, arith::AddIOp::create(b, task, one));
  auto loop = scf::ForOp::create(b, begin, end, one);
  YieldOp::create(b, ValueRange());
  b.setInsertionPointToStart(loop.getBody());
  sheet = loop.getInductionVar();
  writeSheet();
}

FailureOr<BatchOp> batch::writeBatch(OpBuilder &b, Location loc,
                                     TypeRange results, ArrayRef<Case> cases) {
  SmallVector<int64_t> tasks;
  SmallVector<int64_t> cycles;
  for (const Case &written : cases) {
    tasks.push_back(written.getNumTasks());
    cycles.push_back(written.cycles / written.getNumTasks());
  }
  auto batch = BatchOp::create(b, loc, results, ValueRange(), tasks, cycles,
                               cases.size());

  Storage storage;
  SmallVector<Value> words;
  for (auto [written, body] : llvm::zip_equal(cases, batch.getBodies())) {
    ImplicitLocOpBuilder inside(loc, b.getContext());
    Block *block = inside.createBlock(&body, {}, b.getIndexType(), loc);
    CaseWriter(inside, written, storage, words)
        .writeTask(block->getArgument(0), written.taskStarts);
  }
  IntegerType wordType = storage.getWordType(b.getContext());
  for (Value word : words)
    word.setType(wordType);

  OpBuilder before(batch);
  FailureOr<SmallVector<Value>> inputs = storage.buildInputs(before, loc);
  if (failed(inputs))
    return failure();
  batch.getInputsMutable().assign(*inputs);
  return batch;
}
