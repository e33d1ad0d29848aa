#include "formula/complex.hpp"

#include <cmath>

namespace swarmfit::formula {
namespace {

bool is_zero_constant(Expr x) { return x.is_constant() && x.node().value == 0; }

Expr times(Expr a, Expr b) {
  return is_zero_constant(a) || is_zero_constant(b) ? like(a, 0) : a * b;
}

Expr squared_modulus(Complex z) { return times(z.re, z.re) + times(z.im, z.im); }

Complex where_zero(Expr x, Complex there, Complex elsewhere) {
  const Expr is_zero = apply(Op::equal, x, like(x, 0));
  return {select(is_zero, there.re, elsewhere.re), select(is_zero, there.im, elsewhere.im)};
}

Complex whole_power(Complex base, int exponent) {
  const Complex one{like(base.re, 1), like(base.re, 0)};
  Complex result = one;
  for (int rest = std::abs(exponent); rest > 0; rest /= 2) {
    if (rest % 2 == 1) result = result * base;
    if (rest > 1) base = base * base;
  }
  return exponent < 0 ? one / result : result;
}

}  // namespace

Complex operator*(Complex a, Complex b) {
  return {times(a.re, b.re) - times(a.im, b.im), times(a.re, b.im) + times(a.im, b.re)};
}

Complex operator/(Complex a, Complex b) {
  const auto over = [](Expr x, Expr divisor) { return is_zero_constant(x) ? x : x / divisor; };
  if (is_zero_constant(b.im)) return {a.re / b.re, over(a.im, b.re)};
  if (is_zero_constant(b.re)) return {over(a.im, b.im), over(0 - a.re, b.im)};
  const Expr scale = 1 / squared_modulus(b);
  return a * Complex{b.re * scale, -(b.im * scale)};
}

Expr modulus(Complex z) { return apply(Op::sqrt, squared_modulus(z)); }

Complex complex_exp(Complex z) {
  const Expr size = apply(Op::exp, z.re);
  return {size * apply(Op::cos, z.im), times(size, apply(Op::sin, z.im))};
}

Complex complex_log(Complex z) {
  return {apply(Op::log, squared_modulus(z)) * 0.5, apply(Op::atan2, z.im, z.re)};
}

// The larger part comes from a sum without cancellation, and the other from a quotient.
Complex complex_sqrt(Complex z) {
  const Expr is_left = z.re < 0;
  const Expr larger = apply(Op::sqrt, (modulus(z) + select(is_left, -z.re, z.re)) * 0.5);
  const Expr other = z.im / larger * 0.5;
  const Expr sign = select(z.im < 0, like(other, -1), like(other, 1));
  return where_zero(larger, {larger, larger},
                    {select(is_left, sign * other, larger), select(is_left, sign * larger, other)});
}

Complex complex_power(Complex base, Complex exponent) {
  if (is_zero_constant(exponent.im) && exponent.re.is_constant()) {
    const double value = exponent.re.node().value;
    if (value == 0.5) return complex_sqrt(base);
    if (value == 0 || (is_multiplied_out(value) && value == std::floor(value))) {
      return whole_power(base, static_cast<int>(value));
    }
  }
  const Expr zero = like(base.re, 0);
  return where_zero(squared_modulus(base), {apply(Op::pow, zero, exponent.re), zero},
                    complex_exp(exponent * complex_log(base)));
}

Complex complex_sin(Complex z) {
  return {times(apply(Op::sin, z.re), apply(Op::cosh, z.im)),
          times(apply(Op::cos, z.re), apply(Op::sinh, z.im))};
}

Complex complex_cos(Complex z) {
  return {apply(Op::cos, z.re) * apply(Op::cosh, z.im),
          0 - times(apply(Op::sin, z.re), apply(Op::sinh, z.im))};
}

// It is written in tanh and sech of the real part, which cannot overflow as sinh and cosh do.
Complex complex_tanh(Complex z) {
  const Expr tanh = apply(Op::tanh, z.re);
  const Expr decay = apply(Op::exp, apply(Op::abs, z.re) * -2);
  const Expr cosine = apply(Op::cos, z.im);
  const Expr weighted = cosine * decay * 4 / ((decay + 1) * (decay + 1));  // by sech squared
  const Expr scale = 1 / (tanh * tanh + cosine * weighted);
  return {tanh * scale, apply(Op::sin, z.im) * weighted * scale};
}

}  // namespace swarmfit::formula
