// Eigen's Cholesky decomposition behind two plain functions, so that code built for a wider
// instruction set can call it without compiling Eigen a second time.
#pragma once

namespace swarmfit {

// In place, from the lower triangle of a row-major matrix. False if it is not positive definite.
bool cholesky_factor(double* matrix, int size);
void cholesky_substitute(const double* factor, int size, double* vector);

}  // namespace swarmfit
