//===- CountWork.cpp - The instructions that compiling takes --------------===//
//
//   qemu-x86_64 -plugin ingot-clock.so ingot-count-work OUT.so TARGET MODEL ...
//
// For each pair of a target and a model, prints one line of JSON with the
// instructions of each pass and phase. One process takes them all, because qemu
// needs seconds to translate the compiler.
//
//===----------------------------------------------------------------------===//

#include "Clock.h"
#include "ingot/Import/LoadModel.h"
#include "ingot/Output/Output.h"
#include "ingot/Pipeline/Pipeline.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"

#include <array>
#include <fcntl.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::ingot;

static int64_t readClock() {
  static const std::array<int, 2> ends = [] {
    std::array<int, 2> opened = {-1, -1};
    pipe2(opened.data(), O_NONBLOCK);
    return opened;
  }();
  int64_t instructions = 0;
  syscall(INGOT_READ_CLOCK, ends[1]);
  if (read(ends[0], &instructions, sizeof instructions) < 0)
    llvm::reportFatalUsageError("expected to run under qemu, with its plugin");
  return instructions;
}

namespace {
/// Adds up the instructions of the timers with each path of names.
class WorkCounter : public TimingManager {
public:
  llvm::json::Object toJson() const {
    llvm::json::Object object;
    for (const Entry &entry : counts)
      object[entry.getKey()] = entry.getValue();
    return object;
  }

private:
  using Entry = llvm::StringMapEntry<int64_t>;

  Entry *getEntry(const Twine &path) {
    return &*counts.try_emplace(path.str()).first;
  }
  std::optional<void *> rootTimer() override { return getEntry("all"); }
  void *nestTimer(void *handle, const void *,
                  function_ref<std::string()> buildName) override {
    return getEntry(static_cast<Entry *>(handle)->getKey() + "/" + buildName());
  }
  void startTimer(void *handle) override {
    static_cast<Entry *>(handle)->getValue() -= readClock();
  }
  void stopTimer(void *handle) override {
    static_cast<Entry *>(handle)->getValue() += readClock();
  }

  llvm::StringMap<int64_t> counts;
};
} // namespace

static LogicalResult compile(StringRef target, StringRef model,
                             StringRef output, Timer timer) {
  TimingScope all = timer;
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  TimingScope loading = timer.nest("load");
  OwningOpRef<ModuleOp> module = loadModel(model, context);
  loading.stop();
  if (!module || failed(runPipeline(*module, {Target::lookup(target)}, timer)))
    return failure();
  if (failed(makeHeader(*module, "model")))
    return failure();
  return writeOutput(*module, {.name = "model"}, output, timer);
}

int main(int argc, char **argv) {
  for (int i = 2; i + 1 < argc; i += 2) {
    WorkCounter counter;
    if (failed(compile(argv[i], argv[i + 1], argv[1], counter.getRootTimer())))
      return 1;
    llvm::outs() << llvm::json::Value(counter.toJson()) << '\n';
    llvm::outs().flush();
  }
}
