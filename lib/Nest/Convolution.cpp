//===- Convolution.cpp - A nest as windows that overlap -------------------===//

#include "ingot/Nest/Convolution.h"

#include "ingot/Dialect/IngotDialect.h"

#include <numeric>

using namespace mlir;
using namespace mlir::ingot;

/// Each further point of interpolation about doubles the rounding error.
static constexpr int64_t kMaxInterpolationPoints = 7;

/// A transform keeps its inputs in registers, beside some coefficients.
static constexpr int64_t kMaxPatchInputs = 9;

int64_t Slide::getLongestPatch() const {
  if (resultLoop < 0)
    return 1;
  return std::min(kMaxInterpolationPoints + 1 -
                      llvm::divideCeilSigned(taps, stride),
                  ((kMaxPatchInputs - taps) / stride) + 1);
}

/// Returns the head's access for the only read of `factor`, if it has just one.
static const Access *findOnlyRead(const Nest &nest, const Factor &factor) {
  if (factor.formula.reads.size() != 1)
    return nullptr;
  for (const Element &read : nest.head.reads)
    if (read.scalar == factor.formula.reads.front().scalar)
      return &read.access;
  return nullptr;
}

/// Returns how many steps of the reduction `loop` move `image` as far as one of
/// `pixelLoop`, if windows overlap that way.
static std::optional<int64_t> findOverlap(const Nest &nest, const Access &image,
                                          int64_t pixelLoop, int64_t loop) {
  std::optional<Extent> ratio =
      image.strides[pixelLoop].divide(image.strides[loop]);
  int64_t steps = ratio ? ratio->getStatic().value_or(0) : 0;
  if (steps < 1 || steps >= nest.loops[loop].extent.getFactor())
    return std::nullopt;
  const Bound *bound = nest.findBound(loop);
  if (bound != nest.findBound(pixelLoop) ||
      (bound && (bound->steps[loop] != 1 || bound->steps[pixelLoop] != steps)))
    return std::nullopt;
  return steps;
}

/// Splits the loop that walks a window's taps and their channels together, as
/// fusion leaves it where there is no padding. Returns whether there was one.
static bool separateTaps(Nest &nest, const Access &image,
                         ArrayRef<int64_t> pixelLoops) {
  SmallVector<int64_t> reductions = nest.getLoops(Role::Reduction);
  for (int64_t loop : llvm::reverse(reductions)) {
    for (int64_t pixelLoop : pixelLoops) {
      int64_t channels =
          std::gcd(findOverlap(nest, image, pixelLoop, loop).value_or(1),
                   nest.loops[loop].extent.getFactor());
      if (channels > 1 && succeeded(nest.split(loop, channels)))
        return true;
    }
  }
  return false;
}

/// Gives each reduction loop of `c` but one, the channels, to a slide. Returns
/// whether that is possible.
static bool findSlides(Convolution &c) {
  SmallVector<int64_t> unpaired = c.nest.getLoops(Role::Reduction);
  SmallVector<Slide> slides;
  size_t paddedSlides = 0;
  for (int64_t pixelLoop : c.pixelLoops) {
    SmallVector<Slide> choices;
    for (int64_t loop : unpaired)
      if (std::optional<int64_t> stride =
              findOverlap(c.nest, c.image, pixelLoop, loop))
        choices.push_back(
            {pixelLoop, loop, c.nest.loops[loop].extent.getFactor(), *stride});
    // The answer must not depend on the order of the loops, which changes
    // between scheduling and tiling.
    if (choices.size() > 1)
      return false;
    for (const Slide &slide : choices) {
      slides.push_back(slide);
      paddedSlides += c.nest.findBound(slide.tapLoop) != nullptr;
      llvm::erase(unpaired, slide.tapLoop);
    }
  }
  if (unpaired.size() != 1 || slides.empty() ||
      slides.size() > c.slides.size() || paddedSlides != c.image.bounds.size())
    return false;
  c.channelLoop = unpaired.front();
  llvm::copy(slides, c.slides.end() - slides.size());
  return true;
}

std::optional<Convolution> Convolution::of(const Nest &nest,
                                           int64_t filterLoop) {
  std::optional<Contraction> product = Contraction::of(nest, filterLoop);
  if (!product || !nest.init.getType().isF32() ||
      product->right.outer.size() != 1 ||
      !nest.loops[filterLoop].extent.isStatic() ||
      !llvm::all_of(nest.getExtents(product->depth),
                    std::mem_fn(&Extent::isStatic)))
    return std::nullopt;
  auto direct =
      getIngotDialect(nest.anchor->getContext()).getDirectAttrHelper();
  if (llvm::any_of(nest.head.ops,
                   [&](Operation *op) { return direct.isAttrPresent(op); }))
    return std::nullopt;

  Convolution c{nest, {}, {}, product->right, product->left.outer, filterLoop};
  llvm::sort(c.pixelLoops);
  const Access *image = findOnlyRead(c.nest, product->left);
  const Access *filter = findOnlyRead(c.nest, product->right);
  if (!image || !product->left.formula.ops.empty() || !filter ||
      !filter->bounds.empty() || image->variesAlong(filterLoop))
    return std::nullopt;
  // A split changes the nest's own accesses.
  auto match = [&] {
    c.image = *image;
    c.filter = *filter;
    return findSlides(c);
  };
  if (match() || (separateTaps(c.nest, *image, c.pixelLoops) && match()))
    return c;
  return std::nullopt;
}
