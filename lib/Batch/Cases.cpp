//===- Cases.cpp - Sheets by their code, and in tasks ---------------------===//

#include "Cases.h"

#include <map>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::batch;

/// A task is long enough to hide the start of its loops, and there are enough
/// for any CPU. More would only cut more sheets, and lengthen the table.
static constexpr int64_t kMinTaskCycles = 1000;
static constexpr int64_t kMaxTasks = 256;

/// Sheets get code for their own strides if they are this part of all the work.
/// The others share code that gathers.
static constexpr int64_t kOwnCodeShare = 12;

/// For each stream, its stride along the columns: '0', '1', or '?' for any.
using ColumnStrides = std::string;

static ColumnStrides getColumnStrides(const Sheet &sheet) {
  ColumnStrides strides;
  for (const Track &track : sheet.tracks)
    strides += !track.columns.isRegular()  ? '?'
               : track.columns.stride == 0 ? '0'
                                           : '1';
  return strides;
}

/// Returns whether the code for `strides` can run `sheet`.
static bool canRun(const ColumnStrides &strides, const Sheet &sheet) {
  return sheet.columns == 1 || llvm::equal(strides, getColumnStrides(sheet),
                                           [](char code, char data) {
                                             return code == '?' || code == data;
                                           });
}

/// Divides `sheets`, which have the same formula, by their strides.
static void addCases(SmallVector<Sheet, 0> sheets, int64_t allCycles,
                     SmallVectorImpl<Case> &cases) {
  std::map<ColumnStrides, int64_t> cycles;
  for (const Sheet &sheet : sheets)
    if (sheet.columns != 1)
      cycles[getColumnStrides(sheet)] += sheet.estimateCycles();
  // A digit sorts before '?', so the more particular code comes first.
  SmallVector<ColumnStrides> own;
  for (const auto &[strides, share] : cycles)
    if (share >= allCycles / kOwnCodeShare)
      own.push_back(strides);

  SmallVector<Case, 0> divided(own.size() + 1);
  for (Sheet &sheet : sheets) {
    auto *found = llvm::find_if(own, [&](const ColumnStrides &strides) {
      return canRun(strides, sheet);
    });
    divided[found - own.begin()].sheets.push_back(std::move(sheet));
  }
  for (Case &candidate : divided)
    if (!candidate.sheets.empty())
      cases.push_back(std::move(candidate));
}

/// Calls `visit` with the beginning and the length of `parts` even parts of
/// `count`.
static void forEachPart(int64_t count, int64_t parts,
                        function_ref<void(int64_t, int64_t)> visit) {
  parts = std::min(parts, count);
  for (int64_t part : llvm::seq(parts))
    visit(count * part / parts,
          count * (part + 1) / parts - count * part / parts);
}

static void formTasks(Case &result, int64_t taskCycles) {
  int64_t filled = taskCycles;
  auto add = [&](Sheet sheet) {
    int64_t cycles = sheet.estimateCycles();
    if (filled + cycles / 2 >= taskCycles) {
      result.taskStarts.push_back(std::ssize(result.sheets));
      filled = 0;
    }
    filled += cycles;
    result.cycles += cycles;
    result.sheets.push_back(std::move(sheet));
  };
  for (Sheet &sheet : std::exchange(result.sheets, {})) {
    int64_t parts = sheet.estimateCycles() / taskCycles;
    if (parts <= 1) {
      add(std::move(sheet));
      continue;
    }
    int64_t perRow = std::max<int64_t>(parts / sheet.rows, 1);
    forEachPart(sheet.rows, parts, [&](int64_t row, int64_t rows) {
      Sheet band = sheet.sliceRows(row, rows);
      forEachPart(sheet.columns, perRow, [&](int64_t column, int64_t columns) {
        add(band.sliceColumns(column, columns));
      });
    });
  }
  result.taskStarts.push_back(std::ssize(result.sheets));
}

SmallVector<Case, 0> batch::formCases(SmallVector<Sheet, 0> sheets) {
  int64_t cycles = 0;
  SmallVector<SmallVector<Sheet, 0>> formulas;
  DenseMap<llvm::hash_code, SmallVector<size_t, 1>> byHash;
  for (Sheet &sheet : sheets) {
    cycles += sheet.estimateCycles();
    SmallVector<size_t, 1> &similar = byHash[hashCode(sheet.job->code)];
    size_t *found = llvm::find_if(similar, [&](size_t index) {
      return formulas[index].front().job->code == sheet.job->code;
    });
    if (found == similar.end()) {
      found = &similar.emplace_back(formulas.size());
      formulas.emplace_back();
    }
    formulas[*found].push_back(std::move(sheet));
  }

  SmallVector<Case, 0> cases;
  for (SmallVector<Sheet, 0> &formula : formulas)
    addCases(std::move(formula), cycles, cases);
  for (Case &result : cases)
    formTasks(result, std::max(kMinTaskCycles, cycles / kMaxTasks));
  return cases;
}
