//===- Npz.cpp - NumPy's archives -----------------------------------------===//

#include "ingot/Runtime/Npz.h"

#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Inflate.h"
#include "ingot/Runtime/Npy.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <sstream>

using namespace mlir::ingot::runtime;

static constexpr std::string_view kZipLocalHeader = "PK\3\4";
static constexpr std::string_view kZipDirectoryEntry = "PK\1\2";
static constexpr std::string_view kZipEnd = "PK\5\6";
static constexpr std::string_view kZip64End = "PK\6\6";
static constexpr std::string_view kZip64Locator = "PK\6\7";

static constexpr size_t kZipLocalHeaderBytes = 30;
static constexpr size_t kZipEndBytes = 22;
static constexpr size_t kZip64EndBytes = 56;
static constexpr size_t kZip64LocatorBytes = 20;
static constexpr size_t kMaxZipCommentBytes = 0xFFFF;

static constexpr uint64_t kZip64ExtraField = 1;
static constexpr uint64_t kZipEncrypted = 1;
static constexpr uint64_t kZipStored = 0;
static constexpr uint64_t kZipDeflated = 8;

namespace {
/// Reads the little-endian fields of zip's records, one after another.
class ZipFields {
public:
  explicit ZipFields(std::string_view bytes) : rest(bytes) {}

  bool empty() const { return rest.empty(); }

  std::string_view take(size_t count) {
    if (count > rest.size())
      throw Error("the archive is damaged: a record ends early");
    std::string_view bytes = rest.substr(0, count);
    rest.remove_prefix(count);
    return bytes;
  }

  uint64_t takeNumber(size_t bytes) {
    uint64_t number = 0;
    std::memcpy(&number, take(bytes).data(), bytes);
    return number;
  }

  void expect(std::string_view signature) {
    if (take(signature.size()) != signature)
      throw Error("the archive is damaged: a record has the wrong signature");
  }

private:
  std::string_view rest;
};
} // namespace

static uint32_t computeCrc32(std::string_view bytes) {
  static constexpr std::array<uint32_t, 256> kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < table.size(); ++byte) {
      table[byte] = byte;
      for (int bit = 0; bit < 8; ++bit)
        table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xEDB88320 : 0);
    }
    return table;
  }();
  uint32_t crc = UINT32_MAX;
  for (unsigned char byte : bytes)
    crc = crc >> 8 ^ kTable[(crc ^ byte) & 0xFF];
  return ~crc;
}

static ZipFields findZip64Field(ZipFields extras) {
  while (!extras.empty()) {
    uint64_t kind = extras.takeNumber(2);
    ZipFields field(extras.take(extras.takeNumber(2)));
    if (kind == kZip64ExtraField)
      return field;
  }
  throw Error("the archive is damaged: a zip64 size is missing");
}

std::string NpzReader::readBytes(uint64_t offset, uint64_t count) const {
  if (offset > fileSize || count > fileSize - offset)
    throw Error("the archive is damaged: it has " + std::to_string(fileSize) +
                " bytes, but refers to " + std::to_string(count) +
                " at offset " + std::to_string(offset));
  std::string bytes(count, '\0');
  in.seekg(static_cast<std::streamoff>(offset));
  if (!in.read(bytes.data(), static_cast<std::streamsize>(count)))
    throw Error("cannot read the archive");
  return bytes;
}

std::string NpzReader::readDirectory() const {
  uint64_t tailSize = std::min<uint64_t>(
      fileSize, kZip64LocatorBytes + kZipEndBytes + kMaxZipCommentBytes);
  std::string tail = readBytes(fileSize - tailSize, tailSize);
  size_t at = tailSize < kZipEndBytes
                  ? std::string::npos
                  : tail.rfind(kZipEnd, tailSize - kZipEndBytes);
  if (at == std::string::npos)
    throw Error("the archive is truncated: it does not end with a directory");

  std::string record = tail.substr(at);
  bool isZip64 = at >= kZip64LocatorBytes &&
                 tail.compare(at - kZip64LocatorBytes, 4, kZip64Locator) == 0;
  if (isZip64) {
    ZipFields locator(std::string_view(tail).substr(at - kZip64LocatorBytes));
    locator.take(8); // The signature and a disk.
    record = readBytes(locator.takeNumber(8), kZip64EndBytes);
  }
  ZipFields end(record);
  end.expect(isZip64 ? kZip64End : kZipEnd);
  end.take(isZip64 ? 36 : 8); // Versions, disks and counts.
  uint64_t size = end.takeNumber(isZip64 ? 8 : 4);
  return readBytes(end.takeNumber(isZip64 ? 8 : 4), size);
}

NpzReader::NpzReader(std::istream &in)
    : in(in), fileSize(in.seekg(0, std::ios::end).tellg()) {
  std::string directory = readDirectory();
  for (ZipFields fields(directory); !fields.empty();) {
    Member member;
    fields.expect(kZipDirectoryEntry);
    fields.take(4); // Versions.
    member.flags = fields.takeNumber(2);
    member.method = fields.takeNumber(2);
    fields.take(4); // The time and date.
    member.checksum = fields.takeNumber(4);
    member.storedSize = fields.takeNumber(4);
    member.size = fields.takeNumber(4);
    uint64_t nameSize = fields.takeNumber(2);
    uint64_t extrasSize = fields.takeNumber(2);
    uint64_t commentSize = fields.takeNumber(2);
    fields.take(8); // A disk and attributes.
    member.offset = fields.takeNumber(4);
    member.name = fields.take(nameSize);
    ZipFields extras(fields.take(extrasSize));
    fields.take(commentSize);

    // Zip64 lists, in this order, only the numbers that overflowed.
    std::optional<ZipFields> wide;
    for (uint64_t *number : {&member.size, &member.storedSize, &member.offset})
      if (*number == UINT32_MAX) {
        if (!wide)
          wide = findZip64Field(extras);
        *number = wide->takeNumber(8);
      }

    size_t dot = member.name.rfind('.');
    if (dot != std::string::npos && member.name.substr(dot) == ".npy") {
      member.name.resize(dot);
      members.push_back(std::move(member));
    }
  }
}

std::vector<std::string> NpzReader::getNames() const {
  std::vector<std::string> names;
  names.reserve(members.size());
  for (const Member &member : members)
    names.push_back(member.name);
  return names;
}

std::string NpzReader::listNames() const {
  constexpr size_t kListed = 20;
  if (members.empty())
    return "the archive has no arrays";
  std::string text = "the archive's arrays are ";
  for (size_t i = 0; i < members.size() && i < kListed; ++i)
    text += (i ? ", '" : "'") + members[i].name + "'";
  return members.size() > kListed ? text + ", ..." : text;
}

std::string NpzReader::extract(const Member &member) const {
  if (member.flags & kZipEncrypted)
    throw Error("encrypted archives are not supported");
  if (member.method != kZipStored && member.method != kZipDeflated)
    throw Error("zip's compression method " + std::to_string(member.method) +
                " is not supported; use numpy.savez_compressed");

  // The directory's sizes hold even where a writer could not seek back to fill
  // in those of the local header.
  std::string header = readBytes(member.offset, kZipLocalHeaderBytes);
  ZipFields fields(header);
  fields.expect(kZipLocalHeader);
  fields.take(22);
  uint64_t start = member.offset + header.size() + fields.takeNumber(2);
  start += fields.takeNumber(2); // The name came first, and now the extras.

  std::string bytes = readBytes(start, member.storedSize);
  if (member.method == kZipDeflated)
    bytes = inflate(bytes, member.size);
  if (computeCrc32(bytes) != member.checksum)
    throw Error("the archive is damaged: the array fails its checksum");
  return bytes;
}

Tensor NpzReader::read(const std::string &name) const {
  // Of two members with one name, NumPy reads the later.
  auto member = std::find_if(members.rbegin(), members.rend(),
                             [&](const Member &m) { return m.name == name; });
  if (member == members.rend())
    throw Error("there is no array '" + name + "'; " + listNames());
  std::istringstream npy(extract(*member));
  return readNpy(npy);
}
