#include "Ptx/Races.h"

#include "Ptx/Fault.h"

#include <utility>

namespace ptx {

std::string Races::describe(Party party, unsigned lanes) {
  unsigned warp = party >> 8, lane = party & 0xff;
  if (party == severalWarps)
    return "threads of several warps";
  if (lane >= beforeWarpBarrier)
    return concat("threads of warp ", warp);
  return concat("thread ", warp * lanes + lane - 1);
}

void Races::passBarrier() {
  if (std::exchange(anyRead, false))
    std::ranges::fill(readers, nobody);
  if (std::exchange(anyWritten, false))
    std::ranges::fill(writers, nobody);
}

void Races::passWarpBarrier(unsigned warp) {
  for (std::vector<Party> *parties : {&readers, &writers})
    for (Party &party : *parties)
      if (party != nobody && party >> 8 == warp)
        party = warp << 8 | beforeWarpBarrier;
}

} // namespace ptx
