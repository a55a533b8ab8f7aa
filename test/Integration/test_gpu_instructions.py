"""The executor's instructions against PTX's definitions. Where there is a GPU, it runs them too."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from cuda_driver import HEADER, drive, kernel, run_kernels
from devtools.gpu import has_gpu

NAN, INF = math.nan, math.inf
FLOATS = [0.0, -0.0, 1.0, -1.5, 2.5, 1 + 2**-11, 1 + 2**-8, 0.1, 3e-8, -1e-40, 65520.0, 3e9, -1e19]
FLOATS += [3.4e38, INF, -INF, NAN]
INTEGERS = [0, 1, 5, 16, 31, 32, 70, 200, 0x8765_4321, 2**31, -1, -7, 2**63, 2**53 + 2**29 + 1]
FORMATS = {"f16": (11, 15), "bf16": (8, 127), "f32": (24, 127), "f64": (53, 1023)}
"""The bits of precision, and the largest exponent."""
MODES = {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}


def width(type_):
    return int(type_.lstrip("bfsu"))


def rounded(x, type_, mode="rn"):
    """The exact number `x` as a value of a float type."""
    if x == 0 or not math.isfinite(x):
        return float(x)
    precision, top = FORMATS[type_]
    exponent = math.frexp(x)[1] - 1
    exponent -= abs(x) < 2.0**exponent  # frexp has rounded `x`.
    step = Fraction(2) ** (max(exponent, 1 - top) - precision + 1)
    magnitude = abs(MODES[mode](Fraction(x) / step) * step)
    if magnitude >= 2 ** (top + 1):
        stops = mode in ("rz", "rm" if x > 0 else "rp")
        magnitude = (2 - 2 ** (1 - precision)) * 2.0**top if stops else INF
    return math.copysign(magnitude, x)


def fit(x, type_):
    if type_ in FORMATS:
        return rounded(x, type_)
    half = 2 ** (width(type_) - 1) if type_[0] == "s" else 0
    return (int(x) + half) % 2 ** width(type_) - half


def encode(x, type_):
    if type_ not in FORMATS:
        return x % 2 ** width(type_)
    if type_ == "bf16":
        return encode(x, "f32") >> 16
    size = width(type_) // 8
    return int(np.array(x, f"f{size}").view(f"u{size}"))


def fused(type_, mode="rn"):
    def oracle(a, b, c):
        is_plain = all(map(math.isfinite, (a, b, c)))
        exact = Fraction(a) * Fraction(b) + Fraction(c) if is_plain else a * b + c
        return rounded(exact or a * b + c, type_, mode)

    return oracle


def to_integer(type_, mode):
    low = -(2 ** (width(type_) - 1)) if type_[0] == "s" else 0
    high = low + 2 ** width(type_) - 1
    if_nan = 2**63 if width(type_) == 64 else 0
    return lambda x: if_nan if math.isnan(x) else MODES[mode](min(max(x, low), high))


def extreme(choose):
    return lambda *xs: choose(
        (x for x in xs if not math.isnan(x)), key=lambda x: (x, math.copysign(1, x)), default=NAN
    )


def flushed(x):
    return math.copysign(0, x) if abs(x) < 2**-126 else x


def quotient(a, b):
    """None where PTX does not say."""
    return math.trunc(Fraction(a, b)) if b else None


def signed_field(a, at, length):
    at, length = at % 256, length % 256
    return ((a >> at) + (1 << length >> 1)) % (1 << length) - (1 << length >> 1)


def permuted(a, b, selectors):
    table = list((b << 32 | a).to_bytes(8, "little"))
    table += [255 * (byte >> 7) for byte in table]
    return sum(table[selectors >> 4 * i & 15] << 8 * i for i in range(4))


# An opcode or some code, the types of its result and operands, and the oracle.
CASES = [
    ("add.s16", "s16 s16 s16", lambda a, b: a + b),
    ("add.sat.s32", "s32 s32 s32", lambda a, b: min(max(a + b, -(2**31)), 2**31 - 1)),
    ("mul.hi.s64", "s64 s64 s64", lambda a, b: a * b >> 64),
    ("mul.hi.u16", "u16 u16 u16", lambda a, b: a * b >> 16),
    ("mad.wide.s32", "s64 s32 s32 s64", lambda a, b, c: a * b + c),
    ("div.s32", "s32 s32 s32", quotient),
    ("rem.s64", "s64 s64 s64", lambda a, b: a - b * quotient(a, b) if b else None),
    ("abs.s16", "s16 s16", abs),
    ("min.u32", "u32 u32 u32", min),
    ("sub.cc.u64 %d7, {1}, {2}; addc.u64 {0}, 0, 0", "u64 u64 u64", lambda a, b: a < b),
    ("add.cc.u32 %r7, {1}, {2}; addc.u32 {0}, 0, 0", "u32 u32 u32", lambda a, b: a + b >> 32),
    ("shl.b16", "u16 u16 u32", lambda a, n: a << min(n, 16)),
    ("shr.s32", "s32 s32 u32", lambda a, n: a >> n),
    ("shr.u64", "u64 u64 u32", lambda a, n: a >> n),
    ("shf.l.wrap.b32", "u32 u32 u32 u32", lambda a, b, n: (b << 32 | a) << n % 32 >> 32),
    ("shf.r.clamp.b32", "u32 u32 u32 u32", lambda a, b, n: (b << 32 | a) >> min(n, 32)),
    ("bfe.s32", "s32 s32 u32 u32", signed_field),
    ("bfe.u32", "u32 u32 u32 u32", lambda a, at, n: (a >> at % 256) % 2 ** (n % 256)),
    ("prmt.b32", "u32 u32 u32 u32", permuted),
    ("clz.b64", "u32 u64", lambda a: 64 - a.bit_length()),
    ("brev.b32", "u32 u32", lambda a: int(f"{a:032b}"[::-1], 2)),
    ("mov.b32 {0}, {{{1}, {2}}}", "u32 s16 s16", lambda a, b: b << 16 | a & 0xFFFF),
    ("cvt.s64.s8", "s64 s16", lambda a: fit(a, "s8")),
    ("cvt.sat.u16.s64", "u16 s64", lambda a: min(max(a, 0), 65535)),
    ("setp.lo.u32 %p0, {1}, {2}; selp.u32 {0}, 1, 0, %p0", "u32 u32 u32", lambda a, b: a < b),
    ("setp.geu.f16 %p0, {1}, {2}; selp.u32 {0}, 1, 0, %p0", "u32 f16 f16", lambda a, b: not a < b),
    ("set.ne.u32.f32", "u32 f32 f32", lambda a, b: -(a < b or a > b)),
    ("max.f32", "f32 f32 f32", extreme(max)),
    ("min.f16", "f16 f16 f16", extreme(min)),
    ("min.NaN.f32", "f32 f32 f32", lambda a, b: NAN if a != a or b != b else extreme(min)(a, b)),
    (
        "mul.rn.ftz.f32",
        "f32 f32 f32",
        lambda a, b: flushed(rounded(flushed(a) * flushed(b), "f32")),
    ),
    ("add.sat.f32", "f32 f32 f32", lambda a, b: min(a + b, 1) if a + b > 0 else 0),
    ("copysign.f64", "f64 f64 f64", lambda a, b: math.copysign(b, a)),
    ("fma.rz.f32", "f32 f32 f32 f32", fused("f32", "rz")),
    *((f"fma.rn.{t}", f"{t} {t} {t} {t}", fused(t)) for t in FORMATS),
    *(
        (f"cvt.{mode}.{to}.{of}", f"{to} {of}", lambda x, to=to, mode=mode: rounded(x, to, mode))
        for to, of in [("f16", "f32"), ("f16", "f64"), ("f32", "f64"), ("f32", "s64")]
        for mode in MODES
    ),
    ("cvt.rn.bf16.f32", "bf16 f32", lambda x: x),
    ("cvt.rp.f64.u64", "f64 u64", lambda x: rounded(x, "f64", "rp")),
    *(
        (f"cvt.{mode}i.{to}.f32", f"{to} f32", to_integer(to, mode))
        for to, mode in [("s32", "rn"), ("u16", "rp"), ("s64", "rz"), ("u32", "rm")]
    ),
]


def operands_of(types):
    values = [[fit(x, t) for x in (FLOATS if t in FORMATS else INTEGERS)] for t in types]
    return list(itertools.product(*values))


def kernel_for(code, types, name):
    """Each block takes four 64-bit words, and gives one."""
    names = [{16: "%h", 32: "%r", 64: "%d"}[width(t)] + str(i + 1) for i, t in enumerate(types)]
    lines = ["mov.u32 %r0, %ctaid.x", "mad.wide.u32 %in, %r0, 32, %in"]
    lines += [
        f"ld.global.b{width(t)} {names[i + 1]}, [%in+{8 * i}]" for i, t in enumerate(types[1:])
    ]
    lines += [code.format(*names) if "{" in code else f"{code} {', '.join(names)}"]
    lines += [
        "mad.wide.u32 %out, %r0, 8, %out",
        f"st.global.b{width(types[0])} [%out], {names[0]};",
    ]
    return kernel(";\n".join(lines), name)


@pytest.fixture(params=["executor", *(["gpu"] if has_gpu() else [])])
def execute(request):
    def run(text, calls):
        outcome = drive(run_kernels, HEADER + text, calls, executor=request.param == "executor")
        assert (outcome.status, outcome.report, outcome.results) == (0, "", [])
        return outcome.value

    return run


def test_scalar_instructions(execute):
    text, calls = "", []
    for i, (code, signature, _) in enumerate(CASES):
        types = signature.split()
        text += kernel_for(code, types, f"k{i}")
        rows = [[*map(encode, xs, types[1:]), 0, 0, 0][:4] for xs in operands_of(types[1:])]
        given = np.array(rows, np.uint64)
        calls.append((f"k{i}", given, given[:, 0].copy(), {"threads": 1, "blocks": len(rows)}))
    wrong = {}
    for (code, signature, oracle), results in zip(CASES, execute(text, calls), strict=True):
        to, *types = signature.split()
        for operands, word in zip(operands_of(types), results.tolist(), strict=True):
            bits, expected = word % 2 ** width(to), oracle(*operands)
            if isinstance(expected, float) and math.isnan(expected):
                is_right = bits % 2 ** (width(to) - 1) > encode(INF, to)
            else:
                is_right = expected is None or bits == encode(fit(expected, to), to)
            if not is_right:
                wrong.setdefault(code, f"{operands} gives {bits:#x}, not {expected}")
    assert not wrong, "\n".join(f"{code}: {problem}" for code, problem in wrong.items())


def test_lanes_share_values_and_meet_again(execute):
    lane = np.arange(32)
    cases = {
        "shfl.sync.up.b32 %r0, %t, 3, 0, -1;": np.where(lane < 3, lane, lane - 3),
        "shfl.sync.down.b32 %r0, %t, 3, 0x181f, -1;": np.where(lane % 8 < 5, lane + 3, lane),
        "shfl.sync.idx.b32 %r0, %t, 2, 0x101f, -1;": lane // 16 * 16 + 2,
        "setp.lt.u32 %p0, %t, 5; vote.sync.ballot.b32 %r0, %p0, -1;": lane * 0 + 31,
        # Some lanes take a path that lies after the shuffle, and loop there.
        """mov.u32 %r1, 0; setp.gt.u32 %p0, %t, 9; @%p0 bra aside;
        back: shfl.sync.bfly.b32 %r0, %r1, 31, 31, -1; bra done;
        aside: add.u32 %r1, %r1, 2; setp.lt.u32 %p0, %r1, %t; @%p0 bra aside; bra back;
        done:""": np.where(lane > 9, (lane + 1) // 2 * 2, 0)[::-1],
        """rem.u32 %r1, %t, 2; mov.u32 %r0, 7; table: .branchtargets even, odd; brx.idx %r1, table;
        even: { .param .b32 x; .param .b32 y; st.param.b32 [x], %t; call (y), square, (x);
        ld.param.b32 %r0, [y]; } odd:""": np.where(lane % 2, 7, lane**2),
    }
    text = """.func (.param .b32 b) square(.param .b32 a) { .reg .b32 %r; ld.param.b32 %r, [a];
      mul.lo.u32 %r, %r, %r; st.param.b32 [b], %r; ret; }\n"""
    store = " mad.wide.u32 %out, %t, 4, %out; st.global.u32 [%out], %r0;"
    text += "".join(kernel(code + store, f"k{i}") for i, code in enumerate(cases))
    words = lane.astype(np.uint32)
    results = execute(text, [(f"k{i}", words, words, {}) for i in range(len(cases))])
    for (code, expected), actual in zip(cases.items(), results, strict=True):
        assert actual.tolist() == expected.tolist(), code


@pytest.mark.parametrize("type_", ["f16", "bf16"])
@pytest.mark.parametrize("depth", [8, 16])
def test_a_matrix_product(execute, type_, depth):
    """A and B are the two halves of a 16x32 matrix, which each thread copies half a row of."""
    a, b = ("%r4, %r5, %r6, %r7", "%r8, %r9") if depth == 16 else ("%r4, %r5", "%r8")
    copy = "".join(
        f"ld.global.v2.b64 {{%d1, %d2}}, [%in+{i}]; st.shared.v2.b64 [%r1+{i}], {{%d1, %d2}};"
        for i in (0, 16)
    )
    body = f""".shared .align 16 .b8 tile[1024]; mov.u32 %r0, tile; mad.lo.u32 %r1, %t, 32, %r0;
      mad.wide.u32 %in, %t, 32, %in; {copy} bar.sync 0;
      rem.u32 %r2, %t, 16; mad.lo.u32 %r2, %r2, 64, %r0; and.b32 %r3, %t, 16; add.u32 %r3, %r3, %r2;
      ldmatrix.sync.aligned.m8n8.x4.shared.b16 {{%r4, %r5, %r6, %r7}}, [%r3];
      ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {{%r8, %r9}}, [%r2+32];
      mov.b32 %r10, 0f3F800000; mov.b32 %r11, 0;
      mma.sync.aligned.m16n8k{depth}.row.col.f32.{type_}.{type_}.f32 {{%r12, %r13, %r14, %r15}},
        {{{a}}}, {{{b}}}, {{%r10, %r11, %r11, %r11}};
      mad.wide.u32 %out, %t, 8, %out;
      st.global.v2.b32 [%out], {{%r12, %r13}}; st.global.v2.b32 [%out+256], {{%r14, %r15}};"""
    matrix = np.random.default_rng(0).integers(-9, 9, (16, 32))
    given = np.array([[encode(x, type_) for x in row] for row in matrix], np.uint16)
    expected = (matrix[:, :depth] @ matrix[:depth, 16:24]).astype(np.float32)
    expected[:8, ::2] += 1
    (actual,) = execute(kernel(body), [("k", given, expected, {})])
    assert (actual == expected).all()
