#include "Ptx/Counts.h"

#include <algorithm>
#include <bit>

namespace ptx {

void Traffic::add(Mask lanes, unsigned size, unsigned count) {
  uint64_t threads = std::popcount(lanes);
  bytes += threads * size;
  elements += threads * count;
  accesses += threads;
  wideAccesses += size == 16 ? threads : 0;
}

void Counts::print(std::ostream &out) const {
  auto printTraffic = [&](const char *name, const Traffic &traffic,
                          const char *transactions) {
    auto field = [&](const char *suffix, uint64_t value) {
      out << '"' << name << '_' << suffix << "\": " << value << ", ";
    };
    field("bytes", traffic.bytes);
    field("elements", traffic.elements);
    field("accesses", traffic.accesses);
    field("wide_accesses", traffic.wideAccesses);
    if (transactions)
      field(transactions, traffic.transactions);
  };
  printTraffic("global_load", globalLoads, "sectors");
  printTraffic("global_store", globalStores, "sectors");
  printTraffic("shared_load", sharedLoads, "passes");
  printTraffic("shared_store", sharedStores, "passes");
  printTraffic("local_load", localLoads, nullptr);
  printTraffic("local_store", localStores, nullptr);
  out << "\"multiply_adds\": " << multiplyAdds
      << ", \"instructions\": " << instructions << ", \"mmas\": " << mmas
      << ", \"shuffles\": " << shuffles << ", \"barriers\": " << barriers
      << ", \"worst_bank_conflict\": " << worstConflict
      << ", \"worst_bank_conflict_line\": " << worstConflictLine;
}

unsigned countSectors(const uint64_t *addresses, Mask lanes) {
  constexpr unsigned sectorBytes = 32;
  uint64_t sectors[64], *end = sectors;
  for (; lanes; lanes &= lanes - 1)
    *end++ = addresses[std::countr_zero(lanes)] / sectorBytes;
  if (!std::is_sorted(sectors, end))
    std::sort(sectors, end);
  return std::unique(sectors, end) - sectors;
}

BankUse countBankUse(const uint64_t *addresses, Mask lanes, unsigned size) {
  // An aligned access of several words takes neighbouring banks, so it is as
  // if there were fewer and wider banks, and as many lanes in a phase.
  unsigned shift = std::countr_zero(std::max(size, 4U));
  unsigned banks = 128 >> shift;
  BankUse use;
  for (; lanes; lanes >>= banks, addresses += banks) {
    uint32_t words[32][32];
    uint8_t depths[32] = {};
    unsigned worst = 0;
    for (Mask m = lanes & ((Mask{1} << banks) - 1); m; m &= m - 1) {
      uint32_t word = addresses[std::countr_zero(m)] >> shift;
      unsigned bank = word & (banks - 1), i = 0;
      while (i < depths[bank] && words[bank][i] != word)
        ++i;
      words[bank][i] = word;
      depths[bank] += i == depths[bank];
      worst = std::max(worst, i + 1);
    }
    use.passes += worst;
    use.worstConflict = std::max(use.worstConflict, worst);
  }
  return use;
}

} // namespace ptx
