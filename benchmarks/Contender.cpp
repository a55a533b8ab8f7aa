//===- Contender.cpp - Ingot's side of a benchmark ------------------------===//
//
// A program that calls a compiled model as `--emit exe` does, and then stays
// to take its turns. contender.py describes the lines that it reads and writes.
//
//===----------------------------------------------------------------------===//

#include "ingot/Runtime/Error.h"
#include "ingot/Runtime/Npy.h"
#include "ingot/Runtime/Runner.h"

#include <algorithm>
#include <chrono>
#include <dlfcn.h>
#include <fstream>
#include <iostream>

using namespace mlir::ingot::runtime;

/// Reading the clock takes some 30 ns, so short calls are timed in batches.
static constexpr double kLeastBatchSeconds = 5e-6;

static const ingot_descriptor &openModel(const std::string &path) {
  void *library = dlopen(path.c_str(), RTLD_NOW);
  void *function = library ? dlsym(library, "model_descriptor") : nullptr;
  if (!function)
    throw Error(dlerror());
  return *reinterpret_cast<const ingot_descriptor *(*)()>(function)();
}

static double takeTurn(Call &call, double seconds) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> milliseconds;
  for (int batch = 1; seconds > 0 || milliseconds.empty();) {
    Clock::time_point start = Clock::now();
    for (int i = 0; i < batch; ++i)
      call.run();
    double time = std::chrono::duration<double>(Clock::now() - start).count();
    milliseconds.push_back(1e3 * time / batch);
    seconds -= time;
    if (time < kLeastBatchSeconds)
      batch *= 2;
  }
  std::ranges::sort(milliseconds);
  size_t count = milliseconds.size();
  return (milliseconds[(count - 1) / 2] + milliseconds[count / 2]) / 2;
}

static size_t saveOutputs(const Call &call, const std::string &stem) {
  size_t count = 0;
  for (const Tensor &output : call.getOutputs()) {
    std::ofstream file(stem + "_" + std::to_string(count++) + ".npy",
                       std::ios::binary);
    writeNpy(output, file);
  }
  return count;
}

static bool serve(const Arguments &arguments) {
  CallOptions options;
  CommandLine commandLine("Usage: ingot-contender model.so [OPTIONS]");
  addCallOptions(commandLine, options);
  std::optional<Arguments> paths = commandLine.parse(arguments);
  if (!paths)
    return true;
  if (paths->size() != 1)
    throw Error("expected one library");

  Call call(openModel(paths->front()), options);
  call.run();
  // Reading flushes what was written.
  std::cout << "ready\n";
  for (std::string order, argument;
       std::cin >> order && std::getline(std::cin >> std::ws, argument);) {
    if (order == "save")
      std::cout << saveOutputs(call, argument) << '\n';
    else
      std::cout << takeTurn(call, std::stod(argument)) << '\n';
  }
  return true;
}

int main(int argc, char **argv) { return runMain(argc, argv, serve); }
