#include "ode/steps.hpp"

#include <array>
#include <utility>

#include "formula/rewriting.hpp"

namespace swarmfit::ode {
namespace {

using Weights = std::array<double, 7>;

// The sum of the stages with their weights, added to `sums`, whose entries may be empty.
Vector combined(Vector sums, const Weights& weights, const std::vector<Vector>& stages) {
  for (std::size_t k = 0; k < stages.size(); ++k) {
    for (std::size_t i = 0; i < sums.size() && weights.at(k) != 0; ++i) {
      sums[i] = formula::sum_of(sums[i], stages[k][i] * weights.at(k));
    }
  }
  return sums;
}

Vector times(Vector vector, Expr factor) {
  for (Expr& element : vector) element = formula::product_of(element, factor);
  return vector;
}

}  // namespace

Field::Field(Expr time, Vector states, Vector rates)
    : t(time), y(std::move(states)), f(std::move(rates)), jacobian(y.size()) {
  for (const Expr state : y) {
    const Vector column = formula::tangents(f, {{state.id, like(t, 1)}});
    for (std::size_t i = 0; i < y.size(); ++i) jacobian[i].push_back(column[i]);
  }
}

Vector Field::at(Expr time, const Vector& states) const {
  formula::NodeMap others{{t.id, time}};
  for (std::size_t i = 0; i < y.size(); ++i) others[y[i].id] = states[i];
  return formula::substituted(f, std::move(others));
}

Expr Field::stiffness() const {
  Expr own = like(t, 0);
  Expr mutual = own;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (jacobian[i][i]) own = apply(Op::max, own, apply(Op::abs, jacobian[i][i]));
    for (std::size_t j = 0; j < i; ++j) {
      const Expr cycle = formula::product_of(jacobian[i][j], jacobian[j][i]);
      if (cycle) mutual = mutual + apply(Op::abs, cycle);
    }
  }
  return own + apply(Op::sqrt, mutual);
}

// Terms that cancel leave their rounding in the rate. In a stiff step, the state's own decay damps
// that.
Expr Field::weight_of_error(std::size_t i, Expr h, Expr allowed, bool is_stiff) const {
  constexpr double kRounding = 1e-15;
  Expr terms;
  for (std::size_t j = 0; j < y.size(); ++j) {
    if (j == i || !jacobian[i][j]) continue;
    terms = formula::sum_of(terms, apply(Op::abs, apply(Op::or_zero, jacobian[i][j] * y[j])));
  }
  if (!terms) return 1 / allowed;
  if (!is_stiff) return 1 / (allowed + h * kRounding * terms);
  const Expr decay =
      jacobian[i][i] ? apply(Op::abs, apply(Op::or_zero, jacobian[i][i])) : like(h, 0);
  const Expr damping = apply(Op::min, h * decay + 1, like(h, 1 / kRounding));
  return damping / (allowed * damping + h * terms * kRounding);
}

Step dormand_prince(const Field& field, Expr h) {
  constexpr std::array kTimes{1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1.0, 1.0};
  constexpr std::array<Weights, 6> kStages{
      {{1.0 / 5},
       {3.0 / 40, 9.0 / 40},
       {44.0 / 45, -56.0 / 15, 32.0 / 9},
       {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
       {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
       {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}}};
  constexpr Weights kError{71.0 / 57600,      0,          -71.0 / 16695, 71.0 / 1920,
                           -17253.0 / 339200, 22.0 / 525, -1.0 / 40};
  std::vector<Vector> stages{times(field.f, h)};
  Vector y;
  for (std::size_t k = 0; k < kStages.size(); ++k) {
    y = combined(field.y, kStages.at(k), stages);
    stages.push_back(times(field.at(field.t + h * kTimes.at(k), y), h));
  }
  return {y, combined(Vector(y.size()), kError, stages)};
}

// Each stage u solves (I - gamma h J) u = gamma (h f + sum of c u + d h^2 df/dt).
Step rodas4(const Field& field, Expr h) {
  constexpr double kGamma = 0.25;
  constexpr std::array kTimes{0.0, 0.386, 0.21, 0.63, 1.0, 1.0};
  constexpr std::array kD{0.25, -0.1043, 0.1035, -0.0362, 0.0, 0.0};
  constexpr std::array<Weights, 7> kA{
      {{},
       {1.544},
       {0.9466785280815826, 0.2557011698983284},
       {3.314825187068521, 2.896124015972201, 0.9986419139977817},
       {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950},
       {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950, 1},
       {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950, 1, 1}}};
  constexpr std::array<Weights, 6> kC{
      {{},
       {-5.6688},
       {-2.430093356833875, -0.2063599157091915},
       {-0.1073529058151375, -9.594562251023355, -20.47028614809616},
       {7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160},
       {8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136,
        -6.058818238834054}}};

  // The whole equation is divided by gamma, which spares a product in each stage.
  Matrix matrix = field.jacobian;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    matrix[i] = times(matrix[i], -h);
    matrix[i][i] = formula::sum_of(matrix[i][i], like(h, 1 / kGamma));
  }
  const SparseLu lu(std::move(matrix));
  const Vector drift = formula::tangents(field.f, {{field.t.id, like(h, 1)}});
  std::vector<Vector> stages;
  for (std::size_t k = 0; k < kC.size(); ++k) {
    const Expr time = k == 0 ? field.t : field.t + h * kTimes.at(k);
    Vector right = times(field.at(time, combined(field.y, kA.at(k), stages)), h);
    for (std::size_t i = 0; i < right.size() && kD.at(k) != 0; ++i) {
      if (drift[i]) right[i] = right[i] + drift[i] * (h * h * kD.at(k));
    }
    stages.push_back(lu.solve(combined(std::move(right), kC.at(k), stages)));
  }
  return {combined(field.y, kA.back(), stages), stages.back()};
}

}  // namespace swarmfit::ode
