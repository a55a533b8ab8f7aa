// Barriers, and the instructions by which the lanes of a warp share values.

#include "Ptx/Lanewise.h"
#include "Ptx/Statement.h"

#include <algorithm>

namespace ptx {

namespace {
enum ShuffleMode : uint8_t { Up, Down, Butterfly, Index };
} // namespace

/// With 64 lanes, the fields for a lane have one more bit than PTX gives them.
static void shuffle(Warp &warp, const Step &step, Mask active) {
  ++warp.block.counts.shuffles;
  int field = warp.lanes - 1;
  uint32_t values[64];
  std::copy_n(warp.row(step.rows[2]), warp.lanes, values);
  const uint32_t *offsets = warp.row(step.rows[3]);
  const uint32_t *limits = warp.row(step.rows[4]);
  uint32_t *results = warp.row(step.rows[0]), *found = warp.row(step.rows[1]);
  forEachLane(active, [&, mode = step.immediate](int lane) {
    if ((limits[lane] & 0xff) > static_cast<uint32_t>(field))
      warp.fail(step, lane, Fault::Divergence,
                "a shuffle is wider than the warp's ", warp.lanes, " lanes");
    int offset = offsets[lane] & field, segment = limits[lane] >> 8 & field;
    int first = lane & segment;
    int limit = first | (limits[lane] & field & ~segment);
    int from = mode == Up          ? lane - offset
               : mode == Down      ? lane + offset
               : mode == Butterfly ? lane ^ offset
                                   : first | (offset & ~segment);
    bool isValid = mode == Up ? from >= limit : from <= limit;
    from = isValid ? from : lane;
    if (!(active >> from & 1))
      warp.fail(step, lane, Fault::Divergence, "divergent shuffle: lane ", from,
                " is read but takes no part");
    results[lane] = values[from];
    found[lane] = isValid;
  });
}

static void emitCollective(Statement &s, Handler handler,
                           const std::vector<Row> &rows, int64_t mode = 0) {
  Row members = s.source(s.operands.size() - 1, b32);
  Step &step = s.emit(handler, rows);
  step.flow = Flow::Collective;
  step.members = members;
  step.immediate = mode;
}

static void decodeShuffle(Statement &s) {
  std::string_view mode = s.takeAny({"up", "down", "bfly", "idx"});
  std::vector<Operand> results = s.operand(0).elements();
  results.resize(2);
  emitCollective(s, shuffle,
                 {s.result(results[0], s.takeType()),
                  s.result(results[1], pred), s.source(1, b32),
                  s.source(2, b32), s.source(3, b32)},
                 mode == "up"     ? Up
                 : mode == "down" ? Down
                 : mode == "bfly" ? Butterfly
                                  : Index);
}

/// `Decide` is given the members whose predicate is true, and all of them.
template <typename Decide>
static Handler vote(Decide) {
  return [](Warp &warp, const Step &step, Mask active) {
    Mask ayes = warp.test(step.rows[1]);
    forEachLane(active, [&](unsigned lane) {
      Mask members =
          warp.lanes == 64 ? active : active & warp.row(step.members)[lane];
      warp.row(step.rows[0])[lane] = Decide{}(ayes & members, members);
    });
  };
}

static void decodeVote(Statement &s) {
  Handler handler = nullptr;
  if (s.take("all"))
    handler = vote([](Mask ayes, Mask all) { return ayes == all; });
  else if (s.take("any"))
    handler = vote([](Mask ayes, Mask) { return ayes != 0; });
  else if (s.take("uni"))
    handler = vote([](Mask ayes, Mask all) { return !ayes || ayes == all; });
  else if (s.take("ballot"))
    handler = vote([](Mask ayes, Mask) { return ayes; });
  emitCollective(s, handler, {s.result(0, s.takeType()), s.source(1, pred)});
}

static void decodeBarrier(Statement &s) {
  if (s.take("warp") && s.take("sync")) {
    emitCollective(s,
                   [](Warp &warp, const Step &, Mask active) {
                     if (active == warp.present)
                       warp.block.races.passWarpBarrier(warp.index);
                   },
                   {});
    return;
  }
  s.take("cta");
  s.take("aligned");
  // A second operand would make it a barrier for some of the warps.
  if (!s.take("sync") || s.operands.size() != 1)
    s.unknown();
  s.emit([](Warp &, const Step &, Mask) {}).flow = Flow::Barrier;
}

bool decodeCollective(Statement &s) {
  if (s.name == "bar" || s.name == "barrier")
    decodeBarrier(s);
  else if (s.name == "shfl" && s.take("sync"))
    decodeShuffle(s);
  else if (s.name == "vote" && s.take("sync"))
    decodeVote(s);
  else
    return false;
  return true;
}

} // namespace ptx
