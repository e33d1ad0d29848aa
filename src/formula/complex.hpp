// Complex arithmetic on the graph's nodes, with the principal branches that NumPy has.
#pragma once

#include "formula/graph.hpp"

namespace swarmfit::formula {

// A part that is the constant 0 costs no operations.
struct Complex {
  Expr re;
  Expr im;
};

Complex operator*(Complex a, Complex b);
Complex operator/(Complex a, Complex b);

Expr modulus(Complex z);
Complex complex_exp(Complex z);
Complex complex_log(Complex z);
Complex complex_sqrt(Complex z);
Complex complex_power(Complex base, Complex exponent);
Complex complex_sin(Complex z);
Complex complex_cos(Complex z);
Complex complex_tanh(Complex z);

}  // namespace swarmfit::formula
