// Loads, stores, atomics and asynchronous copies.

#include "Ptx/Access.h"
#include "Ptx/Lanewise.h"

#include <algorithm>
#include <cmath>

namespace ptx {

template <typename T>
static T readAs(const uint8_t *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
static void load(Warp &warp, const Step &step, Mask active) {
  Access access(warp, step, active, Access::Load, sizeof(T) * step.count);
  access.count(step.count);
  for (unsigned i = 0; i < step.count; ++i) {
    auto *row = warp.row<Cell<T>>(step.rows[i + 1]);
    forEachLane(active, [&](unsigned lane) {
      row[lane] = toCell(readAs<T>(access.read(lane) + i * sizeof(T)));
    });
  }
}

template <typename T>
static void store(Warp &warp, const Step &step, Mask active) {
  Access access(warp, step, active, Access::Store, sizeof(T) * step.count);
  access.count(step.count);
  T values[64][4];
  for (unsigned i = 0; i < step.count; ++i)
    for (unsigned lane = 0; lane < warp.lanes; ++lane)
      values[lane][i] = warp.row<Cell<T>>(step.rows[i + 1])[lane];
  forEachLane(active, [&](unsigned lane) { access.write(lane, values[lane]); });
}

/// One thread runs at a time, so every order and scope of memory is kept.
static void takeOrdering(Statement &s) {
  s.takeAny(
      {"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  s.takeAny({"cta", "gpu", "gl", "sys"});
}

static void takeCacheHints(Statement &s) {
  s.take("nc");
  s.takeAny({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  s.takeAny({"L1::evict_first", "L1::evict_last", "L1::no_allocate"});
  s.takeAny({"L2::64B", "L2::128B", "L2::256B"});
}

static void decodeLoadOrStore(Statement &s, bool isLoad) {
  takeOrdering(s);
  takeCacheHints(s);
  size_t count = s.take("v4") ? 4 : s.take("v2") ? 2 : 1;
  Type type = s.takeType();
  std::vector<Row> rows;
  for (const Operand &value : s.operand(isLoad ? 0 : 1).elements())
    rows.push_back(isLoad ? s.result(value, type) : s.source(value, type));
  if (rows.size() != count || count * type.bits > 128)
    s.unknown();
  Handler handler = forInteger<true>(type, [&]<typename T>(T) {
    return isLoad ? load<T> : store<std::make_unsigned_t<T>>;
  });
  emitAccess(s, handler, s.takeSpace(), s.operand(isLoad ? 1 : 0), rows).count =
      count;
}

/// `Update` gives the new value from the old one and two operands.
template <typename T, typename Update>
static Handler atomic(Update) {
  return [](Warp &warp, const Step &step, Mask active) {
    Access access(warp, step, active, Access::Atomic, sizeof(T));
    access.count(1);
    forEachLane(active, [&](unsigned lane) {
      auto cell = [&](unsigned i) -> Cell<T> & {
        return warp.row<Cell<T>>(step.rows[i])[lane];
      };
      T old = readAs<T>(access.read(lane));
      T updated = Update{}(old, fromCell<T>(cell(2)), fromCell<T>(cell(3)));
      std::memcpy(access.update(lane), &updated, sizeof updated);
      cell(1) = toCell(old);
    });
  };
}

template <typename T>
static Handler chooseAtomic(std::string_view op) {
  if (op == "add")
    return atomic<T>([](T x, T a, T) { return Cell<T>(x) + Cell<T>(a); });
  if (op == "min")
    return atomic<T>([](T x, T a, T) { return std::min(x, a); });
  if (op == "max")
    return atomic<T>([](T x, T a, T) { return std::max(x, a); });
  if (op == "and")
    return atomic<T>([](T x, T a, T) { return x & a; });
  if (op == "or")
    return atomic<T>([](T x, T a, T) { return x | a; });
  if (op == "xor")
    return atomic<T>([](T x, T a, T) { return x ^ a; });
  if (op == "exch")
    return atomic<T>([](T, T a, T) { return a; });
  if (op == "cas")
    return atomic<T>([](T x, T a, T b) { return x == a ? b : x; });
  if (op == "inc")
    return atomic<T>([](T x, T a, T) { return x >= a ? 0 : x + 1; });
  if (op == "dec")
    return atomic<T>([](T x, T a, T) { return x == 0 || x > a ? a : x - 1; });
  return nullptr;
}

/// Floats are left out: their sum depends on the order, which is not fixed.
static void decodeAtomic(Statement &s) {
  takeOrdering(s);
  std::string_view op = s.takeAny(
      {"add", "min", "max", "and", "or", "xor", "exch", "cas", "inc", "dec"});
  Type type = s.takeType();
  if (type.isFloat())
    s.unknown();
  size_t address = s.name == "atom" ? 1 : 0;
  Row a = s.source(address + 1, type);
  emitAccess(
      s, forInteger(type, [&]<typename T>(T) { return chooseAtomic<T>(op); }),
      s.takeSpace(), s.operand(address),
      {address ? s.result(0, type) : s.temporary(), a,
       op == "cas" ? s.source(address + 2, type) : a});
}

/// The first half of `cp.async`. Reads as many bytes as the second row says,
/// and holds them with zeros after them.
static void readForCopy(Warp &warp, const Step &step, Mask active) {
  warp.copyQueues.resize(warp.lanes);
  const uint32_t *sizes = warp.row(step.rows[1]);
  Mask whole = 0;
  forEachLane(active, [&](unsigned lane) {
    Warp::CopyQueue &queue = warp.copyQueues[lane];
    queue.copies.push_back({0, queue.groups, step.count, {}});
    if (sizes[lane] >= step.count) {
      whole |= Mask{1} << lane;
      return;
    }
    Step byte = step;
    for (unsigned i = 0; i < sizes[lane]; ++i, ++byte.immediate) {
      Access access(warp, byte, Mask{1} << lane, Access::Load, 1);
      access.count(1);
      queue.copies.back().data[i] = *access.read(lane);
    }
  });
  Access access(warp, step, whole, Access::Load, step.count);
  access.count(step.count / 4);
  forEachLane(whole, [&](unsigned lane) {
    std::memcpy(warp.copyQueues[lane].copies.back().data.data(),
                access.read(lane), step.count);
  });
}

/// The second half. The destination is poison until the copy is waited for.
static void reserveForCopy(Warp &warp, const Step &step, Mask active) {
  Access access(warp, step, active, Access::Store, step.count);
  access.count(step.count / 4);
  std::array<uint8_t, 16> unknown;
  unknown.fill(poison);
  forEachLane(active, [&](unsigned lane) {
    access.write(lane, unknown.data());
    warp.copyQueues[lane].copies.back().address =
        warp.row<uint64_t>(step.rows[0])[lane] + step.immediate;
  });
}

static void commitCopies(Warp &warp, const Step &, Mask active) {
  warp.copyQueues.resize(warp.lanes);
  forEachLane(active, [&](unsigned lane) { ++warp.copyQueues[lane].groups; });
}

/// The first row holds zero, and the second how many groups may stay pending.
static void waitForCopies(Warp &warp, const Step &step, Mask active) {
  warp.copyQueues.resize(warp.lanes);
  Step target = step;
  target.space = Space::Shared;
  forEachLane(active, [&](unsigned lane) {
    auto &[copies, groups] = warp.copyQueues[lane];
    for (uint32_t pending = warp.row(step.rows[1])[lane];
         !copies.empty() && copies.front().group + pending < groups;
         copies.pop_front()) {
      target.immediate = copies.front().address;
      Access(warp, target, Mask{1} << lane, Access::Store, copies.front().size)
          .write(lane, copies.front().data.data());
    }
  });
}

static void decodeAsyncCopy(Statement &s) {
  if (s.take("commit_group")) {
    s.emit(commitCopies);
  } else if (s.take("wait_group")) {
    s.emit(waitForCopies, {s.constant(0, b64), s.source(0, b32)});
  } else if (s.take("wait_all")) {
    s.emit(commitCopies);
    s.emit(waitForCopies, {s.constant(0, b64), s.constant(0)});
  } else {
    takeCacheHints(s);
    uint64_t size = parseLiteral(s.operand(2).text, false, b32);
    if (s.takeSpace() != Space::Shared || s.takeSpace() != Space::Global ||
        (size != 4 && size != 8 && size != 16))
      s.unknown();
    Row wanted = s.source(s.operands.size() > 3 ? 3 : 2, b32);
    emitAccess(s, readForCopy, Space::Global, s.operand(1), {wanted}).count =
        size;
    emitAccess(s, reserveForCopy, Space::Shared, s.operand(0), {}).count = size;
  }
}

bool decodeAccess(Statement &s) {
  if (s.name == "ld" || s.name == "ldu" || s.name == "st")
    decodeLoadOrStore(s, s.name != "st");
  else if (s.name == "atom" || s.name == "red")
    decodeAtomic(s);
  else if (s.name == "cp" && s.take("async"))
    decodeAsyncCopy(s);
  else if (s.name == "fence" || s.name == "membar")
    takeOrdering(s);
  else
    return false;
  return true;
}

} // namespace ptx
