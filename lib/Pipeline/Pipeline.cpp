//===- Pipeline.cpp - From a model to the LLVM dialect --------------------===//

#include "ingot/Pipeline/Pipeline.h"

#include "ingot/Batch/Passes.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Fold/Passes.h"
#include "ingot/Fuse/Passes.h"
#include "ingot/GpuCode/Passes.h"
#include "ingot/GpuTile/Passes.h"
#include "ingot/Host/Passes.h"
#include "ingot/Import/Passes.h"
#include "ingot/Math/Passes.h"
#include "ingot/Normalize/Passes.h"
#include "ingot/Outline/Passes.h"
#include "ingot/Pipeline/Passes.h"
#include "ingot/Raise/Passes.h"
#include "ingot/Schedule/Passes.h"
#include "ingot/Split/Passes.h"
#include "ingot/Target/Fleet.h"
#include "ingot/Tile/Passes.h"
#include "ingot/Vectorize/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

#include <deque>

using namespace mlir;
using namespace mlir::ingot;

namespace {
struct StagePasses {
  Stage stage;
  /// The IR is verified after each of these passes.
  void (*addPasses)(OpPassManager &pm, const PipelineOptions &options);
  /// These follow, and the IR is verified once after the last. They are many
  /// quick passes over every op of a model that is known to be valid, and
  /// verifying it takes longer than most of them do.
  void (*addQuickPasses)(OpPassManager &pm) = nullptr;

  void addTo(OpPassManager &pm, OpPassManager &quick,
             const PipelineOptions &options) const;
};

struct StageOptions : PassPipelineOptions<StageOptions> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("The module's target, if it is a GPU or a fleet, which "
                     "take other passes")};
};
} // namespace

static bool isForGpu(const PipelineOptions &options) {
  return options.target && options.target->isGpu();
}

static constexpr StagePasses kStages[] = {
    {{"import", "linalg ops on tensors, views and weights"},
     [](OpPassManager &pm, const PipelineOptions &options) {
       addImportPasses(pm, options.dimensions);
     },
     addNormalizePasses},
    {{"raise",
      "softmax, norms and attention are single ops; constants are folded"},
     nullptr,
     addRaisePasses},
    {{"fuse", "each computation is in an ingot.fused"},
     [](OpPassManager &pm, const PipelineOptions &options) {
       if (isForGpu(options)) {
         pm.addNestedPass<func::FuncOp>(createScalarizeControlPass());
         pm.addNestedPass<func::FuncOp>(createMergeDuplicatesPass());
       }
       pm.addNestedPass<func::FuncOp>(createForwardSlicesPass());
       pm.addNestedPass<func::FuncOp>(createBatchPass());
       pm.addNestedPass<func::FuncOp>(createSplitConcatsPass());
       pm.addNestedPass<func::FuncOp>(createCenterBytesPass());
       pm.addNestedPass<func::FuncOp>(createFusePass());
       // If an attention is split first, each piece may add its own run-time
       // choice. That pays only where they have a whole device to fill.
       if (isForGpu(options))
         pm.addNestedPass<func::FuncOp>(createSplitAttentionPass());
       pm.addNestedPass<func::FuncOp>(createSplitReductionsPass());
       if (!isForGpu(options)) {
         pm.addNestedPass<func::FuncOp>(createSplitAttentionPass());
         pm.addNestedPass<func::FuncOp>(createBlockDepthPass());
         pm.addNestedPass<func::FuncOp>(createConcatInPlacePass());
       }
     }},
    {{"schedule",
      "each kernel has its tile sizes, and its weights their layout"},
     [](OpPassManager &pm, const PipelineOptions &) {
       pm.addNestedPass<func::FuncOp>(createScheduleWinogradPass());
       pm.addNestedPass<func::FuncOp>(createSchedulePass());
       pm.addNestedPass<func::FuncOp>(createPackWeightsPass());
       pm.addNestedPass<func::FuncOp>(createFormChainsPass());
     }},
    {{"outline", "each distinct kernel is a function"},
     [](OpPassManager &pm, const PipelineOptions &) {
       pm.addPass(createOutlinePass());
     }},
    {{"tile", "kernels are loops over register tiles of buffers"},
     [](OpPassManager &pm, const PipelineOptions &options) {
       pm.addNestedPass<func::FuncOp>(isForGpu(options) ? createGpuTilePass()
                                                        : createTilePass());
       pm.addNestedPass<func::FuncOp>(createLowerGenericKernelPass());
       pm.addNestedPass<func::FuncOp>(createMergeDuplicatesPass());
     }},
    {{"plan", "the host function dispatches tables of kernels over one arena"},
     [](OpPassManager &pm, const PipelineOptions &options) {
       addHostBufferPasses(pm);
       if (isForGpu(options)) {
         pm.addPass(createHoistScratchPass());
         pm.addPass(createGpuSpreadLoopsPass());
         pm.addPass(createSinkReadsPass());
       }
       addPlanPasses(pm, options.poisonArena);
     }},
    {{"vectorize", "register tiles are vector ops"},
     [](OpPassManager &pm, const PipelineOptions &options) {
       if (!isForGpu(options))
         pm.addNestedPass<func::FuncOp>(createVectorizePass());
       pm.addNestedPass<func::FuncOp>(createCSEPass());
       pm.addNestedPass<func::FuncOp>(createCanonicalizeMasksPass());
     }},
    {{"llvm", "the LLVM dialect, with the C entry points"},
     [](OpPassManager &pm, const PipelineOptions &options) {
       addMathPasses(pm);
       if (isForGpu(options)) {
         pm.addNestedPass<func::FuncOp>(createGpuQualifyBuffersPass());
         addDispatchPasses(pm, options.poisonArena);
         pm.addPass(createGpuExtractKernelsPass());
         pm.addPass(createGpuConvertToLLVMPass());
       } else {
         pm.addNestedPass<func::FuncOp>(createPinSplatsPass());
         pm.addNestedPass<func::FuncOp>(createSetVectorLengthPass());
         addDispatchPasses(pm, options.poisonArena);
       }
       addEntryPointPasses(pm);
     }},
};

/// The levels of a fleet share the stages before this one.
static bool isOfOneLevel(const StagePasses &passes) {
  return &passes >= llvm::find_if(kStages, [](const StagePasses &other) {
    return other.stage.name == "schedule";
  });
}

void StagePasses::addTo(OpPassManager &pm, OpPassManager &quick,
                        const PipelineOptions &options) const {
  bool isForked =
      options.target && isFleet(*options.target) && isOfOneLevel(*this);
  if (isForked && stage.name == "schedule")
    pm.addPass(createForkLevelsPass());
  if (addPasses)
    addPasses(isForked ? pm.nest<ModuleOp>() : pm, options);
  if (addQuickPasses)
    addQuickPasses(isForked ? quick.nest<ModuleOp>() : quick);
  if (isForked && stage.name == "plan") {
    quick.addPass(createShareWeightsPass());
    quick.addPass(createShareArenaPass());
  }
  if (isForked)
    quick.nest<ModuleOp>().addPass(createRecordStagePass({stage.name.str()}));
  quick.addPass(createRecordStagePass({stage.name.str()}));
}

SmallVector<Stage> ingot::getStages() {
  return llvm::map_to_vector(kStages,
                             [](const StagePasses &s) { return s.stage; });
}

/// Returns how many stages have run once the stage `name` has.
static FailureOr<size_t> countStagesThrough(StringRef name, Location loc) {
  for (auto [index, passes] : llvm::enumerate(kStages))
    if (passes.stage.name == name)
      return index + 1;
  return emitError(loc, "unknown stage '") << name << "'";
}

/// Records the target on `module` and returns it, unless earlier stages have
/// fixed another.
static FailureOr<Target> recordTarget(ModuleOp module,
                                      const std::optional<Target> &requested) {
  auto attribute = getIngotDialect(module.getContext()).getTargetAttrHelper();
  FailureOr<Target> recorded = Target::of(module);
  if (failed(recorded))
    return failure();
  if (requested && attribute.isAttrPresent(module) && *requested != *recorded)
    return emitError(module.getLoc(), "this IR was written for --target ")
           << recorded->spell() << ", not " << requested->spell();
  Target target = requested.value_or(*recorded);
  target.record(module);
  return target;
}

static LogicalResult runStages(ModuleOp module, ArrayRef<StagePasses> stages,
                               const PipelineOptions &options, Timer timer) {
  // A pass manager for each stage lets the timing name them. As in a single
  // one, every dialect is loaded before the first pass runs.
  MLIRContext *context = module.getContext();
  struct Managers {
    explicit Managers(MLIRContext *context) : first(context), quick(context) {
      quick.enableVerifier(false);
    }
    PassManager first;
    PassManager quick;
  };
  std::deque<Managers> managers;
  DialectRegistry dialects;
  for (const StagePasses &passes : stages) {
    auto &[first, quick] = managers.emplace_back(context);
    passes.addTo(first, quick, options);
    first.getDependentDialects(dialects);
    quick.getDependentDialects(dialects);
  }
  context->appendDialectRegistry(dialects);
  for (StringRef name : dialects.getDialectNames())
    context->getOrLoadDialect(name);

  for (auto [passes, manager] : llvm::zip_equal(stages, managers)) {
    TimingScope timing = timer.nest(passes.stage.name);
    manager.first.enableTiming(timing);
    manager.quick.enableTiming(timing);
    if (failed(manager.first.run(module)) ||
        failed(manager.quick.run(module)) ||
        (passes.addQuickPasses && failed(verify(module))))
      return failure();
  }
  return success();
}

LogicalResult ingot::runPipeline(ModuleOp module,
                                 const PipelineOptions &options, Timer timer) {
  Location loc = module.getLoc();
  auto lastRun = getIngotDialect(module.getContext()).getStageAttrHelper();
  FailureOr<size_t> begin = size_t{0};
  if (StringAttr name = lastRun.getAttr(module))
    begin = countStagesThrough(name, loc);
  FailureOr<size_t> end = std::size(kStages);
  if (!options.stopAfter.empty())
    end = countStagesThrough(options.stopAfter, loc);
  if (failed(begin) || failed(end))
    return failure();
  PipelineOptions settled = options;
  settled.target = recordTarget(module, options.target);
  if (!settled.target)
    return failure();
  if (*begin > *end)
    return emitError(loc, "this IR is already past the stage '")
           << options.stopAfter << "'";
  if (*begin > 0 && !options.dimensions.empty())
    return emitError(loc,
                     "--dim applies at import, and this IR is already past it");

  return runStages(module, ArrayRef(kStages).slice(*begin, *end - *begin),
                   settled, timer);
}

/// Lets `ingot-opt` run `passes` as `ingot-stage-NAME`.
static void registerStage(const StagePasses &passes) {
  auto add = [&passes](OpPassManager &pm, StringRef text,
                       function_ref<LogicalResult(const Twine &)> refuse) {
    StageOptions options;
    if (failed(options.parseFromString(text)))
      return failure();
    llvm::Expected<Target> target = Target::choose({options.target});
    if (!target)
      return refuse(llvm::toString(target.takeError()));
    passes.addTo(pm, pm, {.target = std::move(*target)});
    return success();
  };
  registerPassPipeline(
      ("ingot-stage-" + passes.stage.name).str(), passes.stage.summary, add,
      [](function_ref<void(const mlir::detail::PassOptions &)> describe) {
        describe(StageOptions());
      });
}

void ingot::registerPasses() {
  registerTransformsPasses();
  registerImportPasses();
  registerNormalizePasses();
  PassPipelineRegistration<>("ingot-normalize",
                             "Reach the form that raising and fusion expect",
                             addNormalizePasses);
  registerFoldPasses();
  registerRaisePasses();
  registerBatchPasses();
  registerFusePasses();
  registerSplitPasses();
  registerSchedulePasses();
  registerOutlinePasses();
  registerTilePasses();
  registerGpuTilePasses();
  registerVectorizePasses();
  registerMathPasses();
  registerHostPasses();
  registerGpuCodePasses();
  registerPipelinePasses();
  for (const StagePasses &passes : kStages)
    registerStage(passes);
}
