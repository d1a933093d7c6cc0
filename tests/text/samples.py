"""Texts that are written just as we print them."""

TYPES = r"""
i0
i1
si8
ui64
i16777215
index
none
bf16
tf32
f80
f128
f8E4M3B11FNUZ
complex<f32>
tuple<>
tuple<i1, tuple<f32>>
() -> ()
(i32) -> i32
(i32, () -> i1) -> (() -> i1)
tensor<f32>
tensor<0x0xf32>
tensor<2x?x3xcomplex<f64>>
tensor<*xi8>
tensor<4xf32, "encoding">
tensor<4xvector<2xf32>, #my.layout<{a = [1]}>>
vector<f32>
vector<2x[4]x[8]xf16>
memref<*xf32, 3>
memref<?x4xf32, strided<[?, -1], offset: ?>, "shared">
memref<2x2xf32, affine_map<(d0, d1)[s0] -> (d1 + s0, d0)>>
memref<2xmemref<f32>, 1 : i32>
!my.handle
!my.fn<(i32) -> i32, "a > b">
!my<"not a name">
""".strip().splitlines()

ATTRIBUTES = r"""
unit
true
-128 : i8
255 : ui8
1 : ui1
-170141183460469231731687303715884105728 : i128
7 : index
1.000000e-01 : f32
-0.000000e+00 : f64
0.30000000000000004 : f64
3.4028235e+38 : f32
0x7FC00001 : f32
0xFF800000 : f32
0x7FF0000000000001 : f64
6.550400e+04 : f16
1.500000e+00 : tf32
1.500000e+00 : f80
0x3FFB999999999999999999999999999A : f128
4.480000e+02 : f8E4M3FN
"tab\09 quote\22 slash\\ \C3\A9 \FF // %x"
"typed" : i32
@f
@"a b"::@c
i32
[]
[1, 2.000000e+00, 3 : i32, 0x7FF0000000000000 : f64, [unit], "s"]
{a, "b c" = {}, d = 1 : i64}
array<i64>
array<i1: true, false>
array<f32: 1.500000e+00, 0x7F800000>
dense<1> : tensor<2x3xi32>
dense<> : tensor<0x4xf32>
dense<0xFF800000> : tensor<f32>
dense<[[1, -2], [3, 4]]> : vector<2x2xi4>
dense<[true, false]> : tensor<2xi1>
dense<[18446744073709551615, 0]> : tensor<2xui64>
dense<[(1.000000e+00,2.000000e+00), (0x7FC0,-0.000000e+00)]> : tensor<2xcomplex<bf16>>
dense<["a", ""]> : tensor<2x!my.string>
dense_resource<elided> : tensor<2xf32>
sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi32>
sparse<> : tensor<2xi32>
affine_map<() -> ()>
affine_map<(d0, d1)[s0] -> (d0 * 2 - d1 + s0 - 3, (d0 + d1) floordiv 4, -d0, d1 mod s0)>
affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>
strided<[1]>
loc(unknown)
loc(callsite("f"("a.py":1:2) at fused<"why">["b.py":3:4, "g"]))
#my.flag
#my.number<1> : i32
#arith.fastmath<nnan,ninf>
#arith.overflow<nsw, nuw>
""".strip().splitlines()

NEWER_ATTRIBUTES = [
    'loc("f.py":27:15 to :48)',
    'loc("f.py":27:15 to 29:3)',
    'loc("f.py":27)',
    "6.000000e+00 : f4E2M1FN",
    "7.500000e+00 : f6E2M3FN",
    "dense<[2.800000e+01, -2.500000e-01]> : tensor<2xf6E3M2FN>",
    "1.024000e+03 : f8E8M0FNU",
    "1.550000e+01 : f8E3M4",
]

PROGRAM = """\
module @all attributes {my.note = "every op with its own syntax"} {
  func.func private @outside(i32 {my.in}, f32) -> (f32 {my.out = 1 : i64}) attributes {my.flag}
  func.func @loops(%n: index, %x: f32 {my.input}, %t: tensor<4xf32>) -> (f32, i32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %k = arith.index_cast %n : index to i32
    %sum:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %k) -> (f32, i32) {
      %less = arith.cmpf olt, %a, %x fastmath<fast> : f32
      %r = scf.if %less -> (f32) {
        %y = func.call @outside(%b, %a) : (i32, f32) -> f32
        scf.yield %y : f32
      } else {
        %y = arith.negf %a {my.tag} : f32
        scf.yield %y : f32
      }
      %next = arith.addi %b, %k overflow<nsw> : i32
      scf.yield %r, %next : f32, i32
    } {my.unroll = 2 : i64}
    scf.for %j = %k to %k step %k : i32 {
      %same = arith.cmpi eq, %j, %k : i32
      scf.if %same {
      }
    }
    %w = scf.while (%v = %k) : (i32) -> i32 {
      %more = arith.cmpi ult, %v, %k : i32
      scf.condition(%more) %v : i32
    } do {
    ^bb0(%v: i32):
      %low, %high = arith.mului_extended %v, %v : i32
      %s, %carry = arith.addui_extended %low, %high : i32, i1
      %chosen = arith.select %carry, %s, %v : i32
      scf.yield %chosen : i32
    } attributes {my.bounded}
    %p = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) init (%x) -> f32 {
      scf.reduce(%x : f32) {
      ^bb0(%l: f32, %r: f32):
        %m = arith.maximumf %l, %r : f32
        scf.reduce.return %m : f32
      }
    }
    %f = scf.forall (%i, %j) in (%n, 4) shared_outs(%o = %t) -> (tensor<4xf32>) {
      scf.forall.in_parallel {
      }
    }
    scf.forall (%i) = (1) to (%n) step (2) {
      scf.forall.in_parallel {
      }
    }
    %picked = scf.index_switch %n -> f32
    case 2 {
      scf.yield %p : f32
    }
    default {
      scf.yield %sum#0 : f32
    }
    %once = scf.execute_region -> f16 {
      %h = arith.truncf %picked toward_zero : f32 to f16
      scf.yield %h : f16
    }
    %mask = arith.cmpf uno, %t, %f : tensor<4xf32>
    %mixed = arith.select %mask, %t, %f : tensor<4xi1>, tensor<4xf32>
    %fn = constant @outside : (i32, f32) -> f32
    %z = call_indirect %fn(%w, %p) : (i32, f32) -> f32
    %cast = builtin.unrealized_conversion_cast %z, %once : f32, f16 to !my.pair
    return %z, %sum#1 : f32, i32
  }
}
"""

BRANCHES = """\
module {
  "my.region"() <[1, 2]> ({
  ^entry(%c: i1):
    "my.branch"(%c)[^define, ^define] <{p = 1 : i64}> {p = 2 : i64} : (i1) -> ()
  ^use:
    "my.return"(%late#1) : (f32) -> ()
  ^define(%unused: i8):
    %late:2, %other = "my.make"() : () -> (i32, f32, i1)
    "my.branch"()[^use] : () -> ()
  }, {
  }, {
  ^bb0:
  }) : () -> ()
}
"""
