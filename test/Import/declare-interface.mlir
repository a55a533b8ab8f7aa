// RUN: ingot-opt %s --ingot-declare-interface | FileCheck %s
// RUN: ingot-opt %s --ingot-declare-interface='dimensions=ids:0.0=2,ids:0.1=1:512' \
// RUN:   | FileCheck %s --check-prefix=FIXED

// CHECK:      inputs = [
// CHECK-SAME:   #ingot.port<name = "ids:0", type = tensor<?x?xi32>, dimensions = {{.*}}0, 1{{.}}>
// CHECK-SAME:   #ingot.port<name = "pixels", type = tensor<3x?xui8>, dimensions = {{.*}}2{{.}}>
// CHECK-SAME: outputs = [#ingot.port<name = "output0", type = tensor<3x?xui8>>]
// CHECK-SAME: dimensions = [#ingot.dimension<name = "ids:0.0">, #ingot.dimension<name = "ids:0.1">, #ingot.dimension<name = "pixels.1">]
// CHECK-NOT:  tf

// FIXED:      name = "ids:0", type = tensor<2x?xi32>
// FIXED-SAME: dimensions = [#ingot.dimension<name = "ids:0.1", low = 1, high = 512>, #ingot.dimension<name = "pixels.1">]
// FIXED:      func.func @main(%[[IDS:[^:]+]]: tensor<2x?xi32>
// FIXED-NEXT:   tensor.cast %[[IDS]] : tensor<2x?xi32> to tensor<?x?xi32>
func.func @main(%ids: tensor<?x?xi32>,
                %image: tensor<3x?xui8> {tf_saved_model.index_path = ["pixels"]})
    -> tensor<3x?xui8> attributes {tf.entry_function = {inputs = "ids:0,image:0"}} {
  return %image : tensor<3x?xui8>
}
