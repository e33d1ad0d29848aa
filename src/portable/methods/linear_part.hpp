// Many models are linear in some parameters: amplitudes, offsets, a polynomial's coefficients. For
// given values of the others, least squares gives those directly, so the swarm need not search
// them. This is the idea of variable projection (Golub and Pereyra, 1973).
#pragma once

#include "portable/numeric/operations.hpp"

namespace swarmfit::fit {

// Lowers c'Gc - 2 c'b inside a box, and returns it. That is the minimum unless a bound interferes.
//
// `matrix(i, j)`, for j <= i, is a reference to G, with b as line `size`. It is overwritten, and
// that line is left holding c. The diagonal is raised by `ridge` times itself and by `least`, so
// that a singular G is harmless. T is a number, or a node of a formula's graph.
template <class T, class Matrix, class Clamp>
SWARMFIT_MATH T solve_linear_part(int size, const Matrix& matrix, const Clamp& clamp_to_bounds,
                                  T zero, double ridge, double least) {
  // G = L D L', with column j of L left times D, and b becomes L^-1 b.
  for (int j = 0; j < size; ++j) matrix(j, j) = matrix(j, j) * (1 + ridge) + least;
  for (int j = 0; j < size; ++j) {
    const T inverse = 1.0 / matrix(j, j);
    for (int k = j + 1; k < size; ++k) {
      const T factor = matrix(k, j) * inverse;
      for (int i = k; i <= size; ++i) matrix(i, k) = matrix(i, k) - matrix(i, j) * factor;
    }
  }
  // Back substitution. Each coefficient is chosen given the clamped values of those after it.
  T value = zero;
  for (int j = size - 1; j >= 0; --j) {
    const T inverse = 1.0 / matrix(j, j);
    const T wanted = matrix(size, j);
    T taken = zero;
    for (int i = j + 1; i < size; ++i) taken = taken + matrix(i, j) * matrix(size, i);
    matrix(size, j) = clamp_to_bounds(j, (wanted - taken) * inverse);
    const T reached = matrix(size, j) + taken * inverse;
    value = value + reached * (matrix(j, j) * reached - wanted * 2.0);
  }
  return value;
}

// Moves x toward `anchor` by a fifth power, so that a uniform x covers many magnitudes of the
// distance from it. The reach is the distance from the anchor to the bound on x's side.
template <class T>
SWARMFIT_MATH T toward_anchor(T x, T anchor, T inverse_reach) {
  return anchor + (x - anchor) * square(square((x - anchor) * inverse_reach));
}

}  // namespace swarmfit::fit
