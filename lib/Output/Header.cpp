//===- Header.cpp - The C header of a compiled model ----------------------===//

#include "Model.h"
#include "RuntimeSources.h"
#include "ingot/Output/Output.h"
#include "ingot/Runtime/Tensor.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <charconv>

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kHeaderTop[] =
    R"(// The model {0}, compiled by Ingot for {1}. Do not edit.
//
// The model's own part follows the types that all models share. To get a thread
// pool too, define INGOT_WITH_POOL before including this file.

)";

static constexpr char kHeaderFunctions[] = R"(
#ifdef __cplusplus
extern "C" {{
#endif

/// Returns the bytes of arena that a call needs. `dims` holds the size of each
/// dimension, and may be null if there are none, or for their _STORED sizes.
size_t {0}_arena_bytes(const int64_t *dims, int32_t workers);

/// Writes the sizes of all outputs, one output after another, to `sizes`, which
/// has room for {1}_NUM_OUTPUT_AXES. Returns 0 or an `ingot_status`.
int {0}_output_shapes(const int64_t *dims, int64_t *sizes);

{3}
int {0}_run(void *arena, size_t arena_bytes, const int64_t *dims,
    const void *const *inputs, void *const *outputs,
    const struct ingot_executor *executor);
{2}
const char *{0}_error_string(int code);

const struct ingot_descriptor *{0}_descriptor(void);

#ifdef __cplusplus
}
#endif
)";

static constexpr char kHeaderAboutRun[] =
    R"(/// Runs the model, and returns 0 or an `ingot_status`. The arena is aligned to
/// INGOT_ARENA_ALIGNMENT and needs no initialising. Tensors are dense and
/// row-major, and do not overlap. A null executor means one thread.)";

static constexpr char kHeaderAboutGpuRun[] =
    R"(/// Runs the model once on the first GPU, with tensors in the host's memory, and
/// ignores the arena and the executor. Each call loads the kernels and the
/// weights anew, so create a context to run the model more than once.)";

static constexpr char kHeaderGpu[] = R"(
struct ingot_gpu_context;

/// Loads the kernels and the weights on the GPU number `device`. Like most of
/// what follows, it returns 0 or an `ingot_status`. A failure stores null.
int {0}_gpu_create(int32_t device, struct ingot_gpu_context **context);

/// The same. Unless `driver_error` is null, it gets the CUresult or hipError_t
/// that made this fail, or 0.
int {0}_gpu_create_ex(int32_t device, struct ingot_gpu_context **context,
    int *driver_error);

/// Frees all that `context` holds, unless it is null. Its work must be done.
void {0}_gpu_destroy(struct ingot_gpu_context *context);

/// Puts one call on `stream`, which is a CUstream, cudaStream_t or hipStream_t,
/// or null for the default stream. It neither allocates nor waits, so a graph
/// can capture it. The arena and the tensors are in the GPU's memory, aligned to
/// INGOT_ARENA_ALIGNMENT and to INGOT_GPU_TENSOR_ALIGNMENT. The three arrays are
/// in the host's memory. Calls with separate arenas may run at once.
int {0}_gpu_enqueue(struct ingot_gpu_context *context, void *arena,
    size_t arena_bytes, const int64_t *dims, const void *const *inputs,
    void *const *outputs, void *stream);

/// Waits for `stream`, and returns what went wrong in the latest call that used
/// `arena`, such as an index out of range. If {1}_GPU_HAS_STATUS, that status is
/// the `int32_t` at the start of the arena.
int {0}_gpu_wait(struct ingot_gpu_context *context, const void *arena,
    void *stream);

/// Runs the model on tensors in the host's memory, and waits for it. The context
/// keeps device buffers and a graph, which it captures again when `dims` change.
/// So only one thread at a time may call this with one context.
int {0}_gpu_run(struct ingot_gpu_context *context, const int64_t *dims,
    const void *const *inputs, void *const *outputs);

/// Repeats the latest {0}_gpu_run `count` times without its copies, and waits.
int {0}_gpu_replay(struct ingot_gpu_context *context, int64_t count);

/// Returns the latest CUresult or hipError_t that was a failure, or 0.
int {0}_gpu_driver_error(const struct ingot_gpu_context *context);
)";

static constexpr char kHeaderRunEx[] = R"(
/// Some sizes in this model depend on data, so it runs only through this
/// function, and {0}_run returns INGOT_ERROR_NEEDS_ALLOCATOR. A call that fails
/// has released every block that it allocated.
int {0}_run_ex(const struct ingot_call *call);
)";

/// Returns the runs of letters and digits in `text`, joined by underscores.
static std::string joinWords(StringRef text) {
  SmallVector<StringRef> words;
  while (!(text = text.drop_until(llvm::isAlnum)).empty()) {
    words.push_back(text.take_while(llvm::isAlnum));
    text = text.drop_front(words.back().size());
  }
  return llvm::join(words, "_");
}

std::string ingot::makeModelName(StringRef text) {
  auto isNamePart = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  std::string name =
      llvm::all_of(text, isNamePart) ? text.str() : joinWords(text);
  if (name.empty())
    return "model";
  return llvm::isDigit(name.front()) ? "model_" + name : name;
}

static std::string quoteForC(StringRef text) {
  std::string quoted = "\"";
  llvm::raw_string_ostream os(quoted);
  // In C99, question marks can form trigraphs.
  for (char c : text)
    if (llvm::isPrint(c) && c != '"' && c != '\\' && c != '?')
      os << c;
    else
      os << llvm::format("\\%03o", static_cast<unsigned char>(c));
  return quoted + '"';
}

static std::string formatNumber(int64_t value) {
  return value < 0 ? "(" + std::to_string(value) + ")" : std::to_string(value);
}

static std::string formatNumber(double value) {
  char text[32];
  return {text, std::to_chars(text, std::end(text), value,
                              std::chars_format::scientific)
                    .ptr};
}

template <typename Range, typename Function>
static std::string formatInitializer(const Range &values, Function format) {
  return "{" + llvm::join(llvm::map_to_vector(values, format), ", ") + "}";
}

namespace {
/// Suffixes of macro names, and their values.
using Macros = SmallVector<std::pair<StringRef, std::string>>;

/// Defines macros under names that do not clash, whatever the model calls its
/// tensors.
class MacroWriter {
public:
  MacroWriter(StringRef prefix, raw_ostream &os) : prefix(prefix), os(os) {}

  void define(const Twine &name, const Twine &value) {
    taken.insert(name.str());
    os << "#define " << prefix << '_' << name << ' ' << value << '\n';
  }

  /// Defines the index and the `details` of an input, output or dimension.
  void defineItem(StringRef role, StringRef name, size_t index,
                  Macros details) {
    details.insert(details.begin(),
                   {{"", std::to_string(index)}, {"_NAME", quoteForC(name)}});
    std::string words = StringRef(joinWords(name)).upper();
    std::string stem =
        (role + "_" + (words.empty() ? std::to_string(index) : words)).str();
    while (llvm::any_of(details, [&](const auto &detail) {
      return taken.contains(stem + detail.first.str());
    }))
      stem += "_" + std::to_string(index);
    os << '\n';
    for (const auto &[suffix, value] : details)
      define(stem + suffix, value);
  }

private:
  StringRef prefix;
  raw_ostream &os;
  llvm::StringSet<> taken;
};
} // namespace

static Macros describeInMacros(const ModelPort &port) {
  const auto &type = runtime::ElementType::get(port.type);
  Macros macros = {{"_TYPE", "INGOT_TYPE_" + StringRef(type.name).upper()},
                   {"_RANK", std::to_string(port.shape.size())}};
  // C99 has no empty initialiser.
  if (!port.shape.empty())
    macros.emplace_back(
        "_SHAPE", formatInitializer(port.shape, [](int64_t size) {
          return size == INGOT_DYNAMIC ? "INGOT_DYNAMIC" : std::to_string(size);
        }));
  if (!llvm::is_contained(port.shape, INGOT_DYNAMIC)) {
    uint64_t elements = llvm::product_of(port.shape, uint64_t{1});
    macros.emplace_back("_ELEMENTS", std::to_string(elements));
    macros.emplace_back("_BYTES", std::to_string(elements * type.bytes));
  }
  if (port.isAllocated)
    macros.emplace_back("_ALLOCATED", "1");

  if (port.quantizedAxis >= 0) {
    auto format = [](auto value) { return formatNumber(value); };
    macros.emplace_back("_QUANTIZED_AXIS", std::to_string(port.quantizedAxis));
    macros.emplace_back("_SCALES", formatInitializer(port.scales, format));
    macros.emplace_back("_ZERO_POINTS",
                        formatInitializer(port.zeroPoints, format));
  } else if (!port.scales.empty()) {
    macros.emplace_back("_SCALE", formatNumber(port.scales.front()));
    macros.emplace_back("_ZERO_POINT", formatNumber(port.zeroPoints.front()));
  }
  return macros;
}

static void defineMacros(const Model &model, MacroWriter &writer) {
  size_t outputAxes = 0;
  for (const ModelPort &output : model.outputs)
    outputAxes += output.shape.size();
  writer.define("NUM_INPUTS", Twine(model.inputs.size()));
  writer.define("NUM_OUTPUTS", Twine(model.outputs.size()));
  writer.define("NUM_DIMS", Twine(model.dimensions.size()));
  writer.define("NUM_OUTPUT_AXES", Twine(outputAxes));
  writer.define("NEEDS_ALLOCATOR", model.needsAllocator ? "1" : "0");
  if (model.target.isGpu())
    writer.define("GPU_HAS_STATUS", model.hasDeviceStatus ? "1" : "0");
  if (model.isArenaBounded)
    writer.define("ARENA_BYTES(workers)",
                  llvm::formatv("((size_t){0} + (size_t){1} * (workers))",
                                model.arenaFixedBytes, model.arenaWorkerBytes));

  for (auto [index, port] : llvm::enumerate(model.inputs))
    writer.defineItem("INPUT", port.name, index, describeInMacros(port));
  for (auto [index, port] : llvm::enumerate(model.outputs))
    writer.defineItem("OUTPUT", port.name, index, describeInMacros(port));
  for (auto [index, dimension] : llvm::enumerate(model.dimensions)) {
    Macros bounds = {{"_LOW", formatNumber(dimension.getLow())}};
    if (dimension.getHigh() >= 0)
      bounds.emplace_back("_HIGH", formatNumber(dimension.getHigh()));
    if (!model.storedSizes.empty())
      bounds.emplace_back("_STORED", formatNumber(model.storedSizes[index]));
    writer.defineItem("DIM", dimension.getName(), index, bounds);
  }
}

/// Writes a header of the runtime from its guard onwards, without the lines
/// that only mean something in Ingot's source tree.
static void pasteRuntimeHeader(StringRef name, raw_ostream &os) {
  ArrayRef<RuntimeSource> sources = getRuntimeSources();
  StringRef text = llvm::find_if(sources, [&](const RuntimeSource &source) {
                     return source.path.ends_with(name);
                   })->text;
  for (StringRef paragraph :
       llvm::split(text.substr(text.find("#ifndef")).trim(), "\n\n"))
    if (!paragraph.starts_with("#include \"") &&
        !paragraph.starts_with("// NOLINT"))
      os << paragraph << "\n\n";
}

FailureOr<std::string> ingot::makeHeader(ModuleOp module, StringRef name) {
  FailureOr<Model> model = Model::read(module, name);
  if (failed(model))
    return failure();

  std::string header;
  llvm::raw_string_ostream os(header);
  os << llvm::formatv(kHeaderTop, name, model->report.target);
  pasteRuntimeHeader("/Abi.h", os);

  std::string prefix = name.upper();
  std::string guard = ("INGOT_MODEL_" + name + "_H").str();
  os << "#ifndef " << guard << "\n#define " << guard << "\n\n";
  MacroWriter writer(prefix, os);
  defineMacros(*model, writer);
  bool isGpu = model->target.isGpu();
  std::string more;
  if (isGpu)
    more = llvm::formatv(kHeaderGpu, name, prefix);
  else if (model->needsAllocator)
    more = llvm::formatv(kHeaderRunEx, name);
  os << llvm::formatv(kHeaderFunctions, name, prefix, more,
                      isGpu ? kHeaderAboutGpuRun : kHeaderAboutRun);
  os << "\n#endif // " << guard << "\n\n#ifdef INGOT_WITH_POOL\n";
  pasteRuntimeHeader("/Pool.h", os);
  os << "#endif // INGOT_WITH_POOL\n";
  return header;
}
