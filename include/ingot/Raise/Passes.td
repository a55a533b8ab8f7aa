//===- Passes.td - Passes of lib/Raise ---------------------*- tablegen -*-===//

#ifndef INGOT_RAISE_PASSES_TD
#define INGOT_RAISE_PASSES_TD

include "mlir/Pass/PassBase.td"

class Ingot_RaisePass<string argument> : Pass<argument> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::ingot::IngotDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::tensor::TensorDialect"];
}

def RaiseSoftmaxPass : Ingot_RaisePass<"ingot-raise-softmax"> {
  let summary = "Turn every spelling of softmax into `ingot.softmax`";
  let description = [{
    Finds softmax and log-softmax by what they compute, however that is spread
    over `linalg.generic` ops and views: with or without the maximum, by
    reciprocal, by division or by log-sum-exp. Only the last step is replaced,
    so an intermediate that has other users stays.

    ```mlir
    %e = linalg.generic ... ins(%x) { math.exp }
    %s = linalg.generic ... ins(%e) outs(%zeros) { arith.addf }
    %p = linalg.generic ... ins(%e, %s) { arith.divf }
    ```

    becomes

    ```mlir
    %p = ingot.softmax %x axis 1 : tensor<4x10xf32>
    ```
  }];
}

def RaiseNormPass : Ingot_RaisePass<"ingot-raise-norm"> {
  let summary = "Turn layer and RMS normalisation into `ingot.norm`";
  let description = [{
    Finds a tensor, or its deviation from its mean, divided by its root mean
    square. A scale and a bias that were woven into that come out as ordinary
    elementwise ops. With `r` for `rsqrt(mean(x * x) - mean(x) ^ 2 + 1e-5)`,

    ```
    x * (r * gamma) + (beta - mean(x) * (r * gamma))
    ```

    becomes

    ```mlir
    %n = ingot.norm centered %x axis 1 epsilon 1.0e-5 : tensor<4x768xf32>
    %y = linalg.generic ... ins(%n, %gamma, %beta) { arith.mulf, arith.addf }
    ```
  }];
}

def RaiseAttentionPass : Ingot_RaisePass<"ingot-raise-attention"> {
  let summary = "Turn a softmax between contractions into `ingot.attention`";
  let description = [{
    The elementwise ops between the first contraction and the softmax move into
    the score region. Nothing is raised if the scores or the probabilities have
    another user, since they would then be computed twice. Replacing the NaN of
    the probabilities with zeros, as PyTorch does, becomes `nan_as_zero`.

    A generic that only copies an operand, repeats it for grouped heads, or scales
    it by a constant is bypassed, unless it can join the kernel that computes its
    input. The constant then scales the dot products.

    ```mlir
    %s = linalg.generic ... ins(%q, %k) outs(%zeros) { arith.mulf, arith.addf }
    %m = linalg.generic ... ins(%s, %mask) { arith.addf }
    %p = ingot.softmax %m axis 2 : tensor<4x8x8xf32>
    %o = linalg.generic ... ins(%p, %v) outs(%zeros) { arith.mulf, arith.addf }
    ```

    becomes

    ```mlir
    %o = ingot.attention %q, %k, %v extras(%mask : tensor<4x8x8xf32>) {
    ^bb0(%product: f32, %bias: f32):
      %score = arith.addf %product, %bias : f32
      ingot.yield %score : f32
    } ...
    ```
  }];
}

def ComposeLayersPass : Ingot_RaisePass<"ingot-compose-layers"> {
  let summary = "Fold consecutive linear layers into one, where that is cheaper";
  let description = [{
    Takes two f32 products with constant matrices, matmuls or convolutions of
    one tap, that have only biases and scales between them. Their matrices are
    multiplied in f64, if the product is smaller than the two together, is
    finite, and takes at most 2^30 steps. So a low-rank pair stays apart, and so
    does a layer whose result or whose weights something else reads.

    ```
    (x A + a) B
    ```

    becomes

    ```
    x (A B) + a B
    ```
  }];
}

def WidenSumsPass : Ingot_RaisePass<"ingot-widen-sums"> {
  let summary = "Accumulate sums of f16 and bf16 in f32";
  let description = [{
    A generic that adds terms to a 16-bit float gets an f32 result, which a
    second generic rounds. A term that is a product is formed in f32 too.

    ```mlir
    %next = arith.addf %sum, %x : f16
    ```

    becomes

    ```mlir
    %wide = arith.extf %x : f16 to f32
    %next = arith.addf %sum, %wide : f32
    ```
  }];
}

def InlineWideningPass : Ingot_RaisePass<"ingot-inline-widening"> {
  let summary = "Read quantised and 16-bit tensors as they are stored";
  let description = [{
    A generic that only dequantises or extends a narrower tensor moves into the
    generics that read it, through views, a pad of zeros, and lookups. This is
    done for a constant matrix, so that it is not folded into a larger one, and
    for both factors of a sum of products that could be exact in i32.

    ```mlir
    %wide = linalg.generic ... ins(%w : tensor<64x32xf16>) { arith.extf }
    %y = linalg.generic ... ins(%x, %wide) { arith.mulf, arith.addf }
    ```

    becomes

    ```mlir
    %y = linalg.generic ... ins(%x, %w) { arith.extf, arith.mulf, arith.addf }
    ```
  }];
  let options = [
    Option<"everywhere", "everywhere", "bool", "false",
           "Also dequantise bytes in every reader that is no sum of products">];
}

def FactorScalesPass : Ingot_RaisePass<"ingot-factor-scales"> {
  let summary = "Scale a sum of dequantised products once";
  let description = [{
    In a sum of products whose factors are dequantised, the scales that all
    terms share move to a generic after the sum. If both factors are bytes, and
    no sum can overflow, the products are added in i32.

    ```mlir
    linalg.generic ... ins(%a, %w, %scales) outs(%zeros : tensor<8x32xf32>) {
      // sum + (sitofp(a - 3) * 0.5) * (sitofp(w) * scale)
    }
    ```

    becomes

    ```mlir
    %sums = linalg.generic ... ins(%a, %w) outs(%zeros : tensor<8x32xi32>) {
      // sum + (a - 3) * w
    }
    linalg.generic ... ins(%sums, %scales) { // sitofp(sum) * (0.5 * scale)
    }
    ```
  }];
}

def DecomposePass : Ingot_RaisePass<"ingot-decompose"> {
  let summary = "Rewrite softmax, norms and attention as `linalg.generic` ops";
  let description = [{
    This is the definition of those ops. The pipeline does not run it, because
    each has a kernel of its own.

    ```mlir
    %p = ingot.softmax %x axis 1 : tensor<4x10xf32>
    ```

    becomes

    ```mlir
    %m = linalg.generic ... ins(%x) outs(%lowest) { arith.maximumf }
    %s = linalg.generic ... ins(%x, %m) outs(%zeros) { arith.subf, math.exp, arith.addf }
    %p = linalg.generic ... ins(%x, %m, %s) { arith.subf, math.exp, arith.divf }
    ```
  }];
}

#endif // INGOT_RAISE_PASSES_TD
