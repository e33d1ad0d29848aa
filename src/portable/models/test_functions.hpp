// The five standard test functions. Each has its minimum, 0, inside its usual range.
// A row's header is one number: 1 to minimize, or -1 to maximize.
#pragma once

#include "portable/models/objective.hpp"
#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline models {

template <class T>
struct TestFunction {
  using Real = RealOf<T>;
  using Tally = Sum<T>;
  static constexpr bool kElementwise = true;
  static constexpr bool kHasTables = false;

  Real dimensions;
  Real sign;

  template <class X>
  SWARMFIT_MATH TestFunction(const Form& form, const Real* header, const X& /*x*/)
      : dimensions(Real(form.dimensions)), sign(header[0]) {}

  template <class X>
  [[nodiscard]] SWARMFIT_MATH T finish(const X& /*x*/, const Tally& tally) const {
    return sign * tally.value;
  }
};

template <class T>
struct Sphere : TestFunction<T> {
  using TestFunction<T>::TestFunction;

  template <class X, class... Tables>
  [[nodiscard]] SWARMFIT_MATH Sum<T> term(const X& x, int i, const Tables&... /*unused*/) const {
    return {square(x[i])};
  }
};

template <class T>
struct Rastrigin : TestFunction<T> {
  using TestFunction<T>::TestFunction;

  // 10 - 10 cos(2 pi x), in a form that does not cancel near the minimum.
  template <class X, class... Tables>
  [[nodiscard]] SWARMFIT_MATH Sum<T> term(const X& x, int i, const Tables&... /*unused*/) const {
    return {square(x[i]) + RealOf<T>(20) * square(sin_pi(x[i]))};
  }
};

// It has one term fewer than dimensions.
template <class T>
struct Rosenbrock : TestFunction<T> {
  using TestFunction<T>::TestFunction;
  static constexpr bool kElementwise = false;

  template <class X, class... Tables>
  [[nodiscard]] SWARMFIT_MATH Sum<T> term(const X& x, int i, const Tables&... /*unused*/) const {
    return {RealOf<T>(100) * square(x[i + 1] - square(x[i])) + square(RealOf<T>(1) - x[i])};
  }
};

template <class T>
struct Ackley : TestFunction<T> {
  using TestFunction<T>::TestFunction;
  using Real = RealOf<T>;

  struct Tally {
    T squares = T(Real(0));
    T ripples = T(Real(0));

    SWARMFIT_MATH void add(const Tally& other) {
      squares = squares + other.squares;
      ripples = ripples + other.ripples;
    }
  };

  template <class X, class... Tables>
  [[nodiscard]] SWARMFIT_MATH Tally term(const X& x, int i, const Tables&... /*unused*/) const {
    return {square(x[i]), square(sin_pi(x[i]))};
  }

  template <class X>
  [[nodiscard]] SWARMFIT_MATH T finish(const X& /*x*/, const Tally& tally) const {
    constexpr Real kEuler = 2.718281828459045;  // NOLINT(modernize-use-std-numbers)
    const Real share = 1 / this->dimensions;
    const T bowl = exponential(Real(-0.2) * square_root(tally.squares * share));
    const T ripple = exponential(Real(-2) * share * tally.ripples);
    return this->sign * (Real(20) * (Real(1) - bowl) + kEuler * (Real(1) - ripple));
  }
};

template <class T>
struct Griewank : TestFunction<T> {
  using TestFunction<T>::TestFunction;
  using Real = RealOf<T>;

  struct Tally {
    T squares = T(Real(0));
    T cosines = T(Real(1));

    SWARMFIT_MATH void add(const Tally& other) {
      squares = squares + other.squares;
      cosines = cosines * other.cosines;
    }
  };

  template <class X, class... Tables>
  [[nodiscard]] SWARMFIT_MATH Tally term(const X& x, int i, const Tables&... /*unused*/) const {
    return {square(x[i]), cos_pi(x[i] * reciprocal(Real(kPi) * square_root(Real(i + 1))))};
  }

  template <class X>
  [[nodiscard]] SWARMFIT_MATH T finish(const X& /*x*/, const Tally& tally) const {
    return this->sign * (tally.squares * Real(1.0 / 4000) + (Real(1) - tally.cosines));
  }
};

}  // namespace swarmfit::inline models
