#include "Ptx/Access.h"

#include "Ptx/Lanewise.h"

#include <cstring>

namespace ptx {

/// Calls `body` with `size` as a constant, so that its loops unroll.
template <typename Body>
static void withSize(unsigned size, Body body) {
  switch (size) {
  case 1:
    return body(std::integral_constant<unsigned, 1>{});
  case 2:
    return body(std::integral_constant<unsigned, 2>{});
  case 4:
    return body(std::integral_constant<unsigned, 4>{});
  case 8:
    return body(std::integral_constant<unsigned, 8>{});
  default:
    return body(std::integral_constant<unsigned, 16>{});
  }
}

static const char *nameOf(Access::Kind kind) {
  return kind == Access::Load    ? "load"
         : kind == Access::Store ? "store"
                                 : "atomic";
}

Access::Access(Warp &warp, const Step &step, Mask active, Kind kind,
               unsigned size)
    : warp(warp), step(step), kind(kind), size(size) {
  const uint64_t *bases = warp.row<uint64_t>(step.rows[0]);
  for (unsigned lane = 0; lane < warp.lanes; ++lane)
    addresses[lane] = bases[lane] + step.immediate;
  if (step.space != Space::Generic) {
    locate(step.space, active);
  } else {
    for (Space space : {Space::Shared, Space::Local, Space::Parameter}) {
      Mask lanes = 0;
      forEachLane(active, [&](unsigned lane) {
        if (addresses[lane] >> 56 == genericBase(space) >> 56) {
          addresses[lane] -= genericBase(space);
          lanes |= Mask{1} << lane;
        }
      });
      locate(space, lanes);
      active &= ~lanes;
    }
    locate(Space::Global, active);
  }
  if (kind == Load && shared)
    checkReads();
}

Span Access::find(Space space, uint64_t address) const {
  Block &block = warp.block;
  if (space == Space::Global)
    return block.memory.find(address);
  const Kernel &kernel = *block.launch.kernel;
  auto within = [&](const Layout &layout, std::vector<uint8_t> &storage) {
    uint64_t index = address >> Layout::windowBits;
    if (index >= layout.regions.size())
      return Span{};
    const Layout::Region &region = layout.regions[index];
    return Span{region.address, region.bytes, storage.data() + region.offset};
  };
  return space == Space::Shared  ? within(kernel.shared, block.shared)
         : space == Space::Local ? within(kernel.local, block.local)
                                 : within(kernel.parameters, block.parameters);
}

void Access::locate(Space space, Mask lanes) {
  static constexpr const char *spaceNames[] = {"generic", "global", "shared",
                                               "local", "parameter"};
  Span span;
  forEachLane(lanes, [&, size = size](unsigned lane) {
    uint64_t address = addresses[lane];
    if (!span.contains(address, size) || address & (size - 1)) [[unlikely]] {
      span = find(space, address);
      bool isInside = span.contains(address, size);
      if (!isInside || address % size)
        warp.fail(step, lane, isInside ? Fault::Misaligned : Fault::OutOfBounds,
                  isInside ? "misaligned " : "out-of-bounds ",
                  spaceNames[static_cast<int>(space)], " ", nameOf(kind),
                  " of ", size, " bytes ", describe(address, span));
    }
    places[lane] = span.at(address);
  });
  if (space == Space::Global) {
    global = lanes;
  } else if (space == Space::Shared) {
    shared = lanes;
  } else if (space == Space::Local) {
    local = lanes;
    uint64_t frame = warp.block.launch.kernel->local.bytes;
    forEachLane(lanes, [&](unsigned lane) {
      places[lane] += (warp.index * warp.lanes + lane) * frame;
    });
  }
}

void Access::failRace(unsigned lane, Party other) const {
  warp.fail(step, lane, Fault::Race, "race on shared memory: no barrier since ",
            Races::describe(other, warp.lanes),
            kind == Load ? " wrote what is loaded " : " used what is stored ",
            describe(addresses[lane], find(Space::Shared, addresses[lane])));
}

void Access::checkReads() const {
  Block &block = warp.block;
  withSize(size, [&](auto bytes) {
    forEachLane(shared, [&](unsigned lane) {
      if (Party other =
              block.races.read<bytes>(places[lane] - block.shared.data(),
                                      Races::party(warp.index, lane)))
        failRace(lane, other);
    });
  });
}

void Access::write(unsigned lane, const void *data) const {
  Block &block = warp.block;
  withSize(size, [&](auto bytes) {
    if (shared >> lane & 1)
      if (Party other = block.races.write<bytes>(
              places[lane] - block.shared.data(),
              Races::party(warp.index, lane),
              std::memcmp(places[lane], data, bytes) != 0))
        failRace(lane, other);
    std::memcpy(places[lane], data, bytes);
  });
}

void Access::count(unsigned elements) const {
  Counts &counts = warp.block.counts;
  bool isLoad = kind == Load;
  if (global) {
    Traffic &traffic = isLoad ? counts.globalLoads : counts.globalStores;
    traffic.add(global, size, elements);
    traffic.transactions += countSectors(addresses, global);
  }
  if (shared) {
    Traffic &traffic = isLoad ? counts.sharedLoads : counts.sharedStores;
    traffic.add(shared, size, elements);
    BankUse use = countBankUse(addresses, shared, size);
    traffic.transactions += use.passes;
    if (use.worstConflict > counts.worstConflict) {
      counts.worstConflict = use.worstConflict;
      counts.worstConflictLine = step.line;
    }
  }
  (isLoad ? counts.localLoads : counts.localStores).add(local, size, elements);
}

Step &emitAccess(Statement &s, Handler handler, Space space,
                 const Operand &address, std::vector<Row> rows) {
  bool isSymbol = address.kind == Operand::Symbol;
  bool isShort = address.kind == Operand::Register && !address.isWide;
  Row base;
  if (isShort)
    // A 32-bit address wraps around in 32 bits.
    base = s.compute(
        lanewise([](uint32_t a, uint32_t b) { return uint64_t{a + b}; }),
        {address.row, s.constant(address.offset)});
  else
    base = s.source(address, b64);
  rows.insert(rows.begin(), base);
  Step &step = s.emit(handler, rows);
  step.space = isSymbol ? address.space : space;
  step.immediate = isSymbol || isShort ? 0 : address.offset;
  return step;
}

} // namespace ptx
