// The operations that formulas are made of. Constant folding, the reference, the bytecode and the
// generated kernels all compute them here.
#pragma once

#include "portable/numeric/scalar.hpp"
#include "portable/numeric/special.hpp"

// The operations that SIMD packs have too. A truth value is 1 or 0, and `or_zero` turns NaN into 0.
// `confine` is a clamp that only removes rounding errors, so its derivative is taken to be 1.
// clang-format off
#define SWARMFIT_PACKED_OPERATIONS(X) \
  X(add) X(subtract) X(multiply) X(divide) X(multiply_add) X(negate) X(abs) X(sqrt) X(min) X(max) \
  X(less) X(less_equal) X(equal) X(choose) X(confine) X(or_zero) X(floor) X(exp) X(log) X(sin) \
  X(cos) X(pow) X(atan2)

// Those of one argument that the C library computes, a lane at a time.
#define SWARMFIT_LIBRARY_OPERATIONS(X) \
  X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(expm1) \
  X(log1p) X(log2) X(log10) X(cbrt) X(erf) X(erfc) X(round)

// Those of special.hpp, likewise. A formula cannot name `digamma`, which has no derivative here.
#define SWARMFIT_SPECIAL_OPERATIONS(X) X(gamma) X(lgamma) X(j0) X(j1) X(i0) X(i1) X(lambertw)
// clang-format on

namespace swarmfit::inline numeric {

enum class Op : unsigned char {
  constant,
  // An element of the point, the program's table, the problem's constants, the row, or an array
  // that a reduction has stored. `lookup` takes the table's element `offset + a`.
  coordinate,
  table,
  shared,
  row,
  stored,
  lookup,
  // These see a fit's whole curve, of `step` points. `pick` takes element b of a.
  convolve,
  cumsum,
  pick,
  // These reduce a vector with add, multiply, min and max.
  sum,
  product,
  least,
  greatest,
#define SWARMFIT_CASE(name) name,
  SWARMFIT_PACKED_OPERATIONS(SWARMFIT_CASE) SWARMFIT_LIBRARY_OPERATIONS(SWARMFIT_CASE)
      SWARMFIT_SPECIAL_OPERATIONS(SWARMFIT_CASE) SWARMFIT_CASE(digamma)
#undef SWARMFIT_CASE
};

SWARMFIT_MATH constexpr bool is_load(Op op) { return op >= Op::coordinate && op <= Op::stored; }
SWARMFIT_MATH constexpr bool spans_curve(Op op) { return op >= Op::convolve && op <= Op::pick; }
SWARMFIT_MATH constexpr bool is_reduction(Op op) { return op >= Op::sum && op <= Op::greatest; }

SWARMFIT_MATH constexpr Op step_of(Op reduction) {
  if (reduction == Op::sum) return Op::add;
  if (reduction == Op::product) return Op::multiply;
  return reduction == Op::least ? Op::min : Op::max;
}

template <class Real>
SWARMFIT_MATH Real start_of(Op reduction) {
  if (reduction == Op::sum) return 0;
  if (reduction == Op::product) return 1;
  return reduction == Op::least ? infinity<Real>() : -infinity<Real>();
}

template <class T>
SWARMFIT_MATH T confine(T x, T lower, T upper) {
  return select(x < lower, lower, select(upper < x, upper, x));
}

// NaN passes through everything but the comparisons, which it fails.
template <Op kOp, class T>
SWARMFIT_MATH T operate(T a, [[maybe_unused]] T b, [[maybe_unused]] T c) {
  [[maybe_unused]] const T no(RealOf<T>(0));
  [[maybe_unused]] const T yes(RealOf<T>(1));
  if constexpr (kOp == Op::add) return a + b;
  if constexpr (kOp == Op::subtract) return a - b;
  if constexpr (kOp == Op::multiply) return a * b;
  if constexpr (kOp == Op::divide) return a / b;
  if constexpr (kOp == Op::multiply_add) return a * b + c;
  if constexpr (kOp == Op::negate) return -a;
  if constexpr (kOp == Op::abs) return magnitude(a);
  if constexpr (kOp == Op::sqrt) return square_root(a);
  if constexpr (kOp == Op::min) return select(is_number(b), select(b < a, b, a), b);
  if constexpr (kOp == Op::max) return select(is_number(b), select(a < b, b, a), b);
  if constexpr (kOp == Op::less) return select(a < b, yes, no);
  if constexpr (kOp == Op::less_equal) return select(a <= b, yes, no);
  if constexpr (kOp == Op::equal) return select(a == b, yes, no);
  if constexpr (kOp == Op::choose) return select(a == no, c, b);
  if constexpr (kOp == Op::confine) return confine(a, b, c);
  if constexpr (kOp == Op::or_zero) return select(is_number(a), a, no);
  if constexpr (kOp == Op::floor) return round_down(a);
  if constexpr (kOp == Op::exp) return exponential(a);
  if constexpr (kOp == Op::log) return any_logarithm(a);
  if constexpr (kOp == Op::sin) return sine(a);
  if constexpr (kOp == Op::cos) return cosine(a);
  if constexpr (kOp == Op::pow) return power(a, b);
  if constexpr (kOp == Op::atan2) return arc_tangent(a, b);
#define SWARMFIT_CASE(name) \
  if constexpr (kOp == Op::name) return static_cast<T>(SWARMFIT_LIBM(name)(a));
  SWARMFIT_LIBRARY_OPERATIONS(SWARMFIT_CASE)
#undef SWARMFIT_CASE
#define SWARMFIT_CASE(name) \
  if constexpr (kOp == Op::name) return static_cast<T>(special::name(a));
  SWARMFIT_SPECIAL_OPERATIONS(SWARMFIT_CASE)
  SWARMFIT_CASE(digamma)
#undef SWARMFIT_CASE
}

// The same for a scalar, with the operation chosen at run time.
template <class Real>
SWARMFIT_MATH Real operate(Op op, Real a, Real b, Real c) {
  switch (op) {
#define SWARMFIT_CASE(name) \
  case Op::name:            \
    return operate<Op::name>(a, b, c);
    SWARMFIT_PACKED_OPERATIONS(SWARMFIT_CASE)
    SWARMFIT_LIBRARY_OPERATIONS(SWARMFIT_CASE)
    SWARMFIT_SPECIAL_OPERATIONS(SWARMFIT_CASE)
    SWARMFIT_CASE(digamma)
#undef SWARMFIT_CASE
    default:
      return a;
  }
}

// Where `lookup` reads in a list of `count`. NaN reads the first.
template <class Real>
SWARMFIT_MATH int place_in_list(Real position, int count) {
  if (position >= Real(count)) return count - 1;
  return position >= 1 ? static_cast<int>(position) : 0;
}

}  // namespace swarmfit::inline numeric
