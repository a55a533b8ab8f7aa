// A stand-in for AMD's HIP runtime, with gfx90a devices. It writes each call to
// the file INGOT_HIP_CALLS, and ends the process with status 70 if a call was
// wrong or something leaked. Memory is real, but no kernel runs.
//
// INGOT_GPU_DEVICES is the number of devices, and the call with the number
// INGOT_GPU_FAIL_CALL fails.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <elf.h>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <sysexits.h>
#include <vector>

namespace {

enum Result : unsigned {
  Success = 0,
  OutOfMemory = 2,
  NoDevice = 100,
  NoBinaryForGpu = 209,
  FileNotFound = 301
};
constexpr unsigned kMachineGfx90a = 0x3f;
constexpr unsigned kDeviceToDevice = 3;

/// An allocation starts at a multiple of 256 bytes.
struct alignas(256) Line {
  char bytes[256];
};

/// Whatever a program has to release. Its handle is the address of its bytes.
struct Resource {
  std::string name;
  int device;
  size_t bytes;
  std::vector<Line> memory;
  /// A module's code object, and the bytes of its kernels' arguments.
  const char *image = nullptr;
  std::map<std::string, uint32_t> kernels;
};

} // namespace

static int readSetting(const char *name, int otherwise) {
  const char *text = std::getenv(name);
  return text ? static_cast<int>(std::strtol(text, nullptr, 10)) : otherwise;
}

[[noreturn]] static void reject(const std::string &message) {
  std::fprintf(stderr, "hip recorder: %s\n", message.c_str());
  std::fflush(nullptr);
  std::_Exit(EX_SOFTWARE);
}

namespace {
struct Recorder {
  ~Recorder() {
    if (!live.empty())
      reject("leak: " + live.begin()->second.name);
  }

  /// Records a call, and returns its result.
  template <typename... Details>
  unsigned record(const char *name, const Details &...details) {
    unsigned result = ++calls == failingCall ? OutOfMemory : Success;
    std::ostringstream line;
    line << name;
    ((line << ' ' << details), ...);
    if (log)
      std::fprintf(log, "%s%s\n", line.str().c_str(), result ? " FAILS" : "");
    return result;
  }

  /// The same for a call that gives a new resource at `handle`.
  template <typename... Details>
  unsigned acquire(const char *name, void **handle, const std::string &kind,
                   size_t bytes, const Details &...details) {
    forbidCapture(name);
    Resource resource{kind + std::to_string(created[kind]), device, bytes,
                      std::vector<Line>(bytes / sizeof(Line) + 1)};
    // A failure may leave anything there.
    *handle = this;
    if (unsigned result = record(name, resource.name, details...))
      return result;
    ++created[kind];
    char *start = resource.memory.front().bytes;
    *handle = start;
    live[start] = std::move(resource);
    return Success;
  }

  /// A program can do nothing about a release that fails, so it is done.
  unsigned release(const char *name, void *handle) {
    forbidCapture(name);
    auto found = live.find(static_cast<const char *>(handle));
    if (found == live.end())
      reject(std::string(name) + ": no such handle");
    unsigned result = record(name, found->second.name);
    live.erase(found);
    return result;
  }

  /// Returns "buffer2+64" if so many `bytes` at `address` are in a resource.
  std::string find(const void *address, size_t bytes) const {
    auto found = live.upper_bound(static_cast<const char *>(address));
    if (found == live.begin())
      return "";
    const auto &[start, resource] = *--found;
    size_t offset = static_cast<const char *>(address) - start;
    if (offset + bytes > resource.bytes)
      return "";
    if (resource.device != device)
      reject(resource.name + " belongs to another device");
    return resource.name + (offset ? "+" + std::to_string(offset) : "");
  }

  std::string require(const void *address, size_t bytes = 1) const {
    std::string name = find(address, bytes);
    if (name.empty())
      reject("a handle is invalid, or a range is out of bounds");
    return name;
  }

  std::string nameStream(const void *stream) const {
    return stream ? require(stream) : "default";
  }

  void forbidCapture(const std::string &name) const {
    if (capturing)
      reject(name + " during a capture");
  }

  const int devices = readSetting("INGOT_GPU_DEVICES", 1);
  const int failingCall = readSetting("INGOT_GPU_FAIL_CALL", 0);
  const char *logPath = std::getenv("INGOT_HIP_CALLS");
  std::FILE *log = logPath ? std::fopen(logPath, "w") : nullptr;
  int calls = 0;
  int device = 0;
  void *capturing = nullptr;
  std::map<const char *, Resource> live;
  std::map<std::string, int> created;
} hip;
} // namespace

/// Returns the bytes of the arguments of the kernel `name`, from its
/// descriptor in the code object `image`.
static uint32_t readArgumentBytes(const char *image, const std::string &name) {
  const auto &header = *reinterpret_cast<const Elf64_Ehdr *>(image);
  const auto *sections =
      reinterpret_cast<const Elf64_Shdr *>(image + header.e_shoff);
  for (const Elf64_Shdr *table = sections; table != sections + header.e_shnum;
       ++table) {
    for (size_t at = 0; table->sh_type == SHT_DYNSYM && at < table->sh_size;
         at += sizeof(Elf64_Sym)) {
      const auto &symbol =
          *reinterpret_cast<const Elf64_Sym *>(image + table->sh_offset + at);
      if (name + ".kd" !=
          image + sections[table->sh_link].sh_offset + symbol.st_name)
        continue;
      const Elf64_Shdr &home = sections[symbol.st_shndx];
      // The sizes of shared and of private memory come before it.
      return reinterpret_cast<const uint32_t *>(
          image + home.sh_offset + (symbol.st_value - home.sh_addr))[2];
    }
  }
  reject("the code object has no kernel " + name);
}

/// Returns whether `address` is mapped from a file that cannot be opened again.
static bool isInLostFile(const void *address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    void *begin = nullptr;
    void *end = nullptr;
    if (std::sscanf(line.c_str(), "%p-%p", &begin, &end) == 2 &&
        begin <= address && address < end)
      return line.ends_with(" (deleted)");
  }
  return false;
}

#define HIP_CALL extern "C" [[gnu::visibility("default")]] unsigned

HIP_CALL hipInit(unsigned flags) { return hip.record(__func__, flags); }

HIP_CALL hipGetDeviceCount(int *count) {
  *count = hip.devices;
  unsigned result = hip.record(__func__);
  return hip.devices ? result : NoDevice;
}

HIP_CALL hipGetDevice(int *device) {
  *device = hip.device;
  return hip.record(__func__);
}

HIP_CALL hipSetDevice(int device) {
  unsigned result = hip.record(__func__, device);
  if (!result)
    hip.device = device;
  return result;
}

HIP_CALL hipModuleLoadData(void **module, const char *image) {
  const auto &header = *reinterpret_cast<const Elf64_Ehdr *>(image);
  if (std::memcmp(image, ELFMAG, SELFMAG) != 0 || header.e_type != ET_DYN ||
      header.e_machine != EM_AMDGPU)
    reject("the image is no code object");
  if ((header.e_flags & 0xff) != kMachineGfx90a)
    return NoBinaryForGpu;
  if (isInLostFile(image))
    return FileNotFound;
  unsigned result = hip.acquire(__func__, module, "module", 1);
  if (!result)
    hip.live.at(static_cast<char *>(*module)).image = image;
  return result;
}

using Kernel = std::pair<const std::string, uint32_t>;

HIP_CALL hipModuleGetFunction(Kernel **kernel, char *module, const char *name) {
  unsigned result = hip.record(__func__, hip.require(module), name);
  Resource &owner = hip.live.at(module);
  *kernel =
      &*owner.kernels.emplace(name, readArgumentBytes(owner.image, name)).first;
  return result;
}

HIP_CALL hipModuleLaunchKernel(Kernel *kernel, unsigned x, unsigned y,
                               unsigned z, unsigned threads, unsigned threadsY,
                               unsigned threadsZ, unsigned sharedBytes,
                               void *stream, void **parameters, void **extra) {
  auto key = [&](int index) {
    return reinterpret_cast<uintptr_t>(extra[index]);
  };
  if (parameters || key(0) != 1 || key(2) != 2 || key(4) != 3)
    reject("expected the arguments in one buffer");
  if (y * z * threadsY * threadsZ != 1 || sharedBytes || x == 0 ||
      uint64_t{x} * threads > UINT32_MAX)
    reject("the grid is invalid");
  if (*static_cast<size_t *>(extra[3]) != kernel->second)
    reject(kernel->first + " has another number of arguments");
  std::string words;
  for (size_t i = 0; i < kernel->second / sizeof(void *); ++i) {
    void *word = static_cast<void **>(extra[1])[i];
    std::string buffer = hip.find(word, 1);
    words += i ? "," : "";
    words += buffer.empty() ? std::to_string(reinterpret_cast<intptr_t>(word))
                            : buffer;
  }
  return hip.record(__func__, kernel->first, x, threads, words,
                    hip.nameStream(stream));
}

HIP_CALL hipMalloc(void **buffer, size_t bytes) {
  if (bytes == 0)
    reject("an allocation is empty");
  return hip.acquire(__func__, buffer, "buffer", bytes, bytes);
}

HIP_CALL hipMemcpyHtoDAsync(void *to, void *from, size_t bytes, void *stream) {
  std::string name = hip.require(to, bytes);
  std::memcpy(to, from, bytes);
  return hip.record(__func__, name, bytes, hip.nameStream(stream));
}

HIP_CALL hipMemcpyDtoHAsync(void *to, void *from, size_t bytes, void *stream) {
  std::string name = hip.require(from, bytes);
  std::memcpy(to, from, bytes);
  return hip.record(__func__, name, bytes, hip.nameStream(stream));
}

HIP_CALL hipMemcpyAsync(void *to, const void *from, size_t bytes, unsigned kind,
                        void *stream) {
  if (kind != kDeviceToDevice)
    reject("expected a copy within the device");
  return hip.record(__func__, hip.require(to, bytes), hip.require(from, bytes),
                    bytes, hip.nameStream(stream));
}

HIP_CALL hipMemsetAsync(void *to, int value, size_t bytes, void *stream) {
  return hip.record(__func__, hip.require(to, bytes), value, bytes,
                    hip.nameStream(stream));
}

HIP_CALL hipStreamCreateWithFlags(void **stream, unsigned flags) {
  return hip.acquire(__func__, stream, "stream", 1, flags);
}

HIP_CALL hipStreamSynchronize(void *stream) {
  hip.forbidCapture(__func__);
  return hip.record(__func__, hip.nameStream(stream));
}

HIP_CALL hipStreamBeginCapture(void *stream, unsigned mode) {
  hip.forbidCapture(__func__);
  unsigned result = hip.record(__func__, hip.require(stream), mode);
  hip.capturing = result ? nullptr : stream;
  return result;
}

HIP_CALL hipStreamEndCapture(void *stream, void **graph) {
  if (!stream || stream != hip.capturing)
    reject("the stream is not capturing");
  hip.capturing = nullptr;
  return hip.acquire(__func__, graph, "graph", 1);
}

HIP_CALL hipGraphInstantiateWithFlags(void **replay, void *graph,
                                      unsigned long long flags) {
  return hip.acquire(__func__, replay, "replay", 1, hip.require(graph), flags);
}

HIP_CALL hipGraphLaunch(void *replay, void *stream) {
  return hip.record(__func__, hip.require(replay), hip.nameStream(stream));
}

HIP_CALL hipFree(void *handle) { return hip.release(__func__, handle); }
HIP_CALL hipGraphDestroy(void *handle) { return hip.release(__func__, handle); }
HIP_CALL hipModuleUnload(void *handle) { return hip.release(__func__, handle); }

HIP_CALL hipGraphExecDestroy(void *handle) {
  return hip.release(__func__, handle);
}

HIP_CALL hipStreamDestroy(void *handle) {
  return hip.release(__func__, handle);
}
