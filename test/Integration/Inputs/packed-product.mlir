func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %m = tensor.dim %a, %c0 : tensor<?x?xf32>
  %k = tensor.dim %a, %c1 : tensor<?x?xf32>
  %n = tensor.dim %b, %c0 : tensor<?x?xf32>
  %rows = affine.apply affine_map<()[s] -> (s ceildiv 4)>()[%m]
  %steps = affine.apply affine_map<()[s] -> (s ceildiv 3)>()[%k]
  %columns = affine.apply affine_map<()[s] -> (s ceildiv 8)>()[%n]
  %0 = tensor.empty(%rows, %steps) : tensor<?x?x4x3xf32>
  %left = linalg.pack %a padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 3]
    into %0 : tensor<?x?xf32> -> tensor<?x?x4x3xf32>
  %1 = tensor.empty(%columns, %steps) : tensor<?x?x8x3xf32>
  %right = linalg.pack %b padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [8, 3]
    into %1 : tensor<?x?xf32> -> tensor<?x?x8x3xf32>
  %zeros = tensor.splat %zero[%rows, %columns] : tensor<?x?x4x8xf32>
  %tiles = linalg.mmt4d ins(%left, %right : tensor<?x?x4x3xf32>, tensor<?x?x8x3xf32>)
    outs(%zeros : tensor<?x?x4x8xf32>) -> tensor<?x?x4x8xf32>
  %2 = tensor.empty(%m, %n) : tensor<?x?xf32>
  %c = linalg.unpack %tiles inner_dims_pos = [0, 1] inner_tiles = [4, 8]
    into %2 : tensor<?x?x4x8xf32> -> tensor<?x?xf32>
  return %c : tensor<?x?xf32>
}
