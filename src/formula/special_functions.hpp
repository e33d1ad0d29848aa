// Special functions that are written into the graph as plain operations. So they run in SIMD lanes,
// and their derivatives follow.
#pragma once

#include "formula/graph.hpp"

namespace swarmfit::formula {

// As in NumPy: sin(pi x) / (pi x).
Expr sinc(Expr x);
// exp(x^2) erfc(x), without overflow.
Expr erfcx(Expr x);
// A Gaussian of deviation `sigma`, convolved with a Lorentzian of half width `gamma`. Its area
// is 1.
Expr voigt(Expr x, Expr sigma, Expr gamma);

}  // namespace swarmfit::formula
