// The team of a polish (see NormalEquations and pose::Residuals) as one scalar thread.
#pragma once

#include <Eigen/Cholesky>
#include <algorithm>
#include <cstddef>
#include <vector>

#include "portable/numeric/solo_team.hpp"

namespace swarmfit::backends::reference {

struct Team : SoloTeam {
  using Number = double;

  static double load(const double* source) { return *source; }
  static void store(double* target, double value) { *target = value; }

  static constexpr int pitch(int size) { return size; }

  static bool factor(double* matrix, int size) {
    Eigen::Map<Eigen::MatrixXd> view(matrix, size, size);
    return Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(view).info() == Eigen::Success;
  }

  static void substitute(const double* factor, int size, double* vector) {
    const Eigen::Map<const Eigen::MatrixXd> matrix(factor, size, size);
    Eigen::Map<Eigen::VectorXd> solution(vector, size);
    matrix.triangularView<Eigen::Lower>().solveInPlace(solution);
    matrix.transpose().triangularView<Eigen::Upper>().solveInPlace(solution);
  }

  template <class F>
  static void each_term(int terms, const F& f) {
    each(terms, f);
  }

  template <class F>
  static void gram(int terms, int columns, double* normal, const F& f) {
    std::vector<double> u(columns);
    std::vector<double> v(columns);
    std::fill_n(normal, columns * columns, 0.0);
    for (int term = 0; term < terms; ++term) {
      f(term, [&](int column, double du, double dv) {
        u[column] = du;
        v[column] = dv;
      });
      for (int i = 0; i < columns; ++i) {
        for (int j = 0; j <= i; ++j) normal[i * columns + j] += u[i] * u[j] + v[i] * v[j];
      }
    }
  }

  template <class F>
  static void add_up(int terms, int columns, double* sums, const F& f) {
    std::fill_n(sums, columns, 0.0);
    for (int term = 0; term < terms; ++term) {
      f(term, [&](int column, double number) { sums[column] += number; });
    }
  }
};

}  // namespace swarmfit::backends::reference
