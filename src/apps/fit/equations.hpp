// A fit's differential equations. Their solution, with its slopes, is appended to a row as further
// lines, which the fit's programs read in place of the states. So losses, a fitted sigma, bands and
// shared parameters need to know nothing of them.
#pragma once

#include <memory>
#include <vector>

#include "apps/fit/layout.hpp"
#include "apps/fit/parameters.hpp"
#include "formula/states.hpp"
#include "ode/solver.hpp"

namespace swarmfit::fit {

// What the variables mean to the equations. The first is the time.
struct Roles {
  int experiment = 0;         // if that is not 0
  std::vector<int> of_doses;  // an empty cell of these is 0
  double start = 0;
};

class Equations {
 public:
  // It lists the source's columns that the formula reads in `variables`. Throws InputError and
  // formula::TooLarge.
  Equations(const FitOptions& options, const CurveParameters& parameters,
            const std::vector<std::string>& columns, std::vector<std::size_t>& variables);

  [[nodiscard]] const formula::States& states() const { return states_; }
  [[nodiscard]] const Roles& roles() const { return roles_; }
  [[nodiscard]] const ode::Solver& solver() const { return *with_slopes_; }
  [[nodiscard]] ode::Accuracy accuracy() const { return accuracy_; }
  [[nodiscard]] const std::shared_ptr<ode::Tally>& tally() const { return tally_; }

  // Copies the row into `completed`, and appends the lines of the solution at x.
  void complete(const double* x, const double* row, const Layout& layout, bool with_slopes,
                ode::Accuracy accuracy, const backends::simd::Kernels* kernels,
                std::vector<double>& completed) const;

 private:
  formula::States states_;
  Roles roles_;
  ode::Accuracy accuracy_;
  std::shared_ptr<ode::Tally> tally_;
  std::unique_ptr<const ode::Solver> with_slopes_;
  std::unique_ptr<const ode::Solver> values_;
};

}  // namespace swarmfit::fit
