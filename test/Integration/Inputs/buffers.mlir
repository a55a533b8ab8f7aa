// Functions on memrefs and vectors, for test_buffers.py.

#a = affine_map<(m, n, k) -> (m, k)>
#b = affine_map<(m, n, k) -> (k, n)>
#c = affine_map<(m, n, k) -> (m, n)>
#rest2 = affine_map<(i)[n] -> (2, n - i)>
#rest4 = affine_map<(i)[n] -> (4, n - i)>
#rest8 = affine_map<(i)[n] -> (8, n - i)>

// c + a @ b in tiles of 2x8x4, as upstream's masked vectorization writes it.
func.func private @masked_on_tensors(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  // A lane that escapes its mask spoils the result.
  %nan = arith.constant 0x7FC00000 : f32
  %M = tensor.dim %a, %c0 : tensor<?x?xf32>
  %K = tensor.dim %a, %c1 : tensor<?x?xf32>
  %N = tensor.dim %b, %c1 : tensor<?x?xf32>
  %y = scf.for %i = %c0 to %M step %c2 iter_args(%c_i = %c) -> tensor<?x?xf32> {
    %y_j = scf.for %j = %c0 to %N step %c8 iter_args(%c_j = %c_i) -> tensor<?x?xf32> {
      %y_l = scf.for %l = %c0 to %K step %c4 iter_args(%c_l = %c_j) -> tensor<?x?xf32> {
        %m = affine.min #rest2(%i)[%M]
        %n = affine.min #rest8(%j)[%N]
        %k = affine.min #rest4(%l)[%K]
        %ta = tensor.extract_slice %a[%i, %l] [%m, %k] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
        %tb = tensor.extract_slice %b[%l, %j] [%k, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
        %tc = tensor.extract_slice %c_l[%i, %j] [%m, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
        %mk = vector.create_mask %m, %k : vector<2x4xi1>
        %kn = vector.create_mask %k, %n : vector<4x8xi1>
        %mn = vector.create_mask %m, %n : vector<2x8xi1>
        %mnk = vector.create_mask %m, %n, %k : vector<2x8x4xi1>
        %va = vector.mask %mk {
          vector.transfer_read %ta[%c0, %c0], %nan
              {in_bounds = [true, true, true], permutation_map = affine_map<(m, k) -> (m, 0, k)>}
              : tensor<?x?xf32>, vector<2x8x4xf32>
        } : vector<2x4xi1> -> vector<2x8x4xf32>
        %vb = vector.mask %kn {
          vector.transfer_read %tb[%c0, %c0], %nan
              {in_bounds = [true, true, true], permutation_map = affine_map<(k, n) -> (0, n, k)>}
              : tensor<?x?xf32>, vector<2x8x4xf32>
        } : vector<4x8xi1> -> vector<2x8x4xf32>
        %vc = vector.mask %mn {
          vector.transfer_read %tc[%c0, %c0], %nan {in_bounds = [true, true]} : tensor<?x?xf32>, vector<2x8xf32>
        } : vector<2x8xi1> -> vector<2x8xf32>
        %products = arith.mulf %va, %vb : vector<2x8x4xf32>
        %sums = vector.mask %mnk {
          vector.multi_reduction <add>, %products, %vc [2] : vector<2x8x4xf32> to vector<2x8xf32>
        } : vector<2x8x4xi1> -> vector<2x8xf32>
        %tile = vector.mask %mn {
          vector.transfer_write %sums, %tc[%c0, %c0] {in_bounds = [true, true]} : vector<2x8xf32>, tensor<?x?xf32>
        } : vector<2x8xi1> -> tensor<?x?xf32>
        %next = tensor.insert_slice %tile into %c_l[%i, %j] [%m, %n] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
        scf.yield %next : tensor<?x?xf32>
      }
      scf.yield %y_l : tensor<?x?xf32>
    }
    scf.yield %y_j : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// The same on memrefs, where a masked write has no result.
func.func private @masked_on_memrefs(%ta: tensor<?x?xf32>, %tb: tensor<?x?xf32>, %tc: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %nan = arith.constant 0x7FC00000 : f32
  %a = bufferization.to_buffer %ta : tensor<?x?xf32> to memref<?x?xf32>
  %b = bufferization.to_buffer %tb : tensor<?x?xf32> to memref<?x?xf32>
  %M = memref.dim %a, %c0 : memref<?x?xf32>
  %K = memref.dim %a, %c1 : memref<?x?xf32>
  %N = memref.dim %b, %c1 : memref<?x?xf32>
  %c = memref.alloc(%M, %N) : memref<?x?xf32>
  bufferization.materialize_in_destination %tc in writable %c : (tensor<?x?xf32>, memref<?x?xf32>) -> ()
  scf.for %i = %c0 to %M step %c2 {
    scf.for %j = %c0 to %N step %c8 {
      %m = affine.min #rest2(%i)[%M]
      %n = affine.min #rest8(%j)[%N]
      %mn = vector.create_mask %m, %n : vector<2x8xi1>
      %start = vector.transfer_read %c[%i, %j], %nan, %mn : memref<?x?xf32>, vector<2x8xf32>
      %sums = scf.for %l = %c0 to %K step %c4 iter_args(%so_far = %start) -> vector<2x8xf32> {
        %k = affine.min #rest4(%l)[%K]
        %mnk = vector.create_mask %m, %n, %k : vector<2x8x4xi1>
        %va = vector.transfer_read %a[%i, %l], %nan : memref<?x?xf32>, vector<2x4xf32>
        %vb = vector.transfer_read %b[%l, %j], %nan : memref<?x?xf32>, vector<4x8xf32>
        %next = vector.mask %mnk {
          vector.contract {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]}
              %va, %vb, %so_far : vector<2x4xf32>, vector<4x8xf32> into vector<2x8xf32>
        } : vector<2x8x4xi1> -> vector<2x8xf32>
        scf.yield %next : vector<2x8xf32>
      }
      vector.mask %mn {
        vector.transfer_write %sums, %c[%i, %j] {in_bounds = [true, true]} : vector<2x8xf32>, memref<?x?xf32>
      } : vector<2x8xi1>
    }
  }
  %y = bufferization.to_tensor %c restrict : memref<?x?xf32> to tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

memref.global "private" constant @scales : memref<3x2xf32> = dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]>

// x @ scales in the middle of a frame of ones. One buffer is never freed.
func.func private @framed_product(%x: tensor<4x3xf32>) -> tensor<6x4xf32> {
  %one = arith.constant 1.0 : f32
  %scales = memref.get_global @scales : memref<3x2xf32>
  %input = bufferization.to_buffer %x : tensor<4x3xf32> to memref<4x3xf32>
  %copy = memref.alloc() : memref<4x3xf32>
  memref.copy %input, %copy : memref<4x3xf32> to memref<4x3xf32>
  %frame = memref.alloc() : memref<24xf32>
  %rows = memref.expand_shape %frame [[0, 1]] output_shape [6, 4] : memref<24xf32> into memref<6x4xf32>
  linalg.fill ins(%one : f32) outs(%frame : memref<24xf32>)
  %middle = memref.subview %rows[1, 1] [4, 2] [1, 1] : memref<6x4xf32> to memref<4x2xf32, strided<[4, 1], offset: 5>>
  linalg.matmul ins(%copy, %scales : memref<4x3xf32>, memref<3x2xf32>)
      outs(%middle : memref<4x2xf32, strided<[4, 1], offset: 5>>)
  memref.dealloc %copy : memref<4x3xf32>
  %y = bufferization.to_tensor %rows restrict : memref<6x4xf32> to tensor<6x4xf32>
  return %y : tensor<6x4xf32>
}

// The elements above zero, in a buffer that grows by one for each.
func.func private @positives(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %none = memref.alloc(%c0) : memref<?xf32>
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%list = %none) -> memref<?xf32> {
    %element = tensor.extract %x[%i] : tensor<?xf32>
    %is_kept = arith.cmpf ogt, %element, %zero : f32
    %next = scf.if %is_kept -> memref<?xf32> {
      %k = memref.dim %list, %c0 : memref<?xf32>
      %more = arith.addi %k, %c1 : index
      %longer = memref.realloc %list(%more) : memref<?xf32> to memref<?xf32>
      memref.store %element, %longer[%k] : memref<?xf32>
      scf.yield %longer : memref<?xf32>
    } else {
      scf.yield %list : memref<?xf32>
    }
    scf.yield %next : memref<?xf32>
  }
  %y = bufferization.to_tensor %all restrict : memref<?xf32> to tensor<?xf32>
  return %y : tensor<?xf32>
}

// How often each of 0 to 3 comes before the first negative number.
func.func private @histogram(%x: tensor<?xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %counts = memref.alloca() : memref<4xi32>
  linalg.fill ins(%zero : i32) outs(%counts : memref<4xi32>)
  scf.while (%i = %c0) : (index) -> index {
    %element = tensor.extract %x[%i] : tensor<?xi32>
    %more = arith.cmpi sge, %element, %zero : i32
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %element = tensor.extract %x[%i] : tensor<?xi32>
    %bin = arith.index_cast %element : i32 to index
    %old = memref.load %counts[%bin] : memref<4xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %counts[%bin] : memref<4xi32>
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  %y = bufferization.to_tensor %counts restrict : memref<4xi32> to tensor<4xi32>
  return %y : tensor<4xi32>
}

// Outside any loop: the first five elements, less their maximum.
func.func private @shift_head(%x: tensor<11xf32>) -> tensor<11xf32> {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0.0> : vector<8xf32>
  %five = vector.constant_mask [5] : vector<8xi1>
  %input = bufferization.to_buffer %x : tensor<11xf32> to memref<11xf32>
  %buffer = bufferization.clone %input : memref<11xf32> to memref<11xf32>
  %head = vector.maskedload %buffer[%c0], %five, %zeros : memref<11xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
  %most = vector.mask %five { vector.reduction <maximumf>, %head : vector<8xf32> into f32 } : vector<8xi1> -> f32
  %splat = vector.broadcast %most : f32 to vector<8xf32>
  %shifted = arith.subf %head, %splat : vector<8xf32>
  vector.maskedstore %buffer[%c0], %five, %shifted : memref<11xf32>, vector<8xi1>, vector<8xf32>
  %y = bufferization.to_tensor %buffer restrict : memref<11xf32> to tensor<11xf32>
  return %y : tensor<11xf32>
}
