// A fit's model on the CPU, and the polish that both CPU back ends run on it.
#pragma once

#include "problem/plan.hpp"

namespace swarmfit::backends {

struct CurveAt {
  const double* point;
  const double* shared;
  const double* row;
};

class CurveLines {
 public:
  virtual ~CurveLines() = default;

  // Returns the cost. Unless they are null, it writes the lower triangle of [J r]' [J r] to
  // `normal`, and J's columns, r and each point's cost to `lines`, the form's stride apart.
  // Any thread may call it.
  virtual double evaluate(const CurveAt& at, double* normal, double* lines) const = 0;
};

template <class Real>
void polish_curve(const Problem& problem, const CurveLines& lines, const double* row,
                  const Real* leader, int evaluations, double* record);

}  // namespace swarmfit::backends
