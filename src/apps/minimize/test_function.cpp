#include "apps/minimize/test_function.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "apps/minimize/solver.hpp"
#include "base/memory.hpp"
#include "portable/models/objectives.hpp"
#include "portable/numeric/dual.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::minimization {
namespace {

// A point, differentiated along one dimension.
struct Along {
  std::span<const double> x;
  int dimension;

  Dual operator[](int d) const { return {x[d], d == dimension ? 1.0 : 0.0}; }
};

// Dimension d appears only in terms d - 1 and d, so with the tallies of the terms before and after
// those, the whole gradient takes linear time.
template <class Function>
void write_gradient(const Form& form, double sign, std::span<const double> x,
                    std::span<double> gradient) {
  using Tally = typename Function::Tally;
  const Along nowhere{x, -1};
  const Function function(form, &sign, nowhere);
  std::vector<Tally> from(form.terms + 2);
  for (int i = form.terms - 1; i >= 0; --i) {
    from[i] = function.term(nowhere, i);
    from[i].add(from[i + 1]);
  }
  Tally before;
  for (int d = 0; d < std::ssize(gradient); ++d) {
    const Along along{x, d};
    Tally tally = before;
    tally.add(from[d + 1]);
    for (int i = std::max(d - 1, 0); i <= std::min(d, form.terms - 1); ++i) {
      tally.add(function.term(along, i));
    }
    gradient[d] = function.finish(along, tally).slope;
    if (d > 0) before.add(function.term(nowhere, d - 1));
  }
}

class TestFunction final : public Objective {
 public:
  TestFunction(ObjectiveKind function, int dimensions, bool maximize) {
    // In the order of ObjectiveKind.
    constexpr std::array<std::array<double, 2>, 5> kRanges{
        {{-5.12, 5.12}, {-5.12, 5.12}, {-5, 10}, {-32.768, 32.768}, {-600, 600}}};
    form_.kind = function;
    form_.dimensions = dimensions;
    form_.terms = function == ObjectiveKind::rosenbrock ? dimensions - 1 : dimensions;
    form_.header = 1;
    if (form_.terms < 1) {
      throw InputError(fmt::format("dimensions: rosenbrock needs at least 2, not {}", dimensions));
    }
    // The bounds, the polish's history and the result's columns, before any swarm.
    constexpr double kBytesPerDimension = 500;
    require_memory(kBytesPerDimension * dimensions,
                   fmt::format("dimensions: {} of them", dimensions));
    const auto [lower, upper] = kRanges.at(static_cast<std::size_t>(function));
    axes.assign(dimensions, {{lower, upper}});
    sign = maximize ? -1 : 1;
  }

  [[nodiscard]] Problem problem() const override {
    Problem problem;
    problem.form = form_;
    problem.axes = axes;
    return problem;
  }

  [[nodiscard]] std::vector<double> row(double /*looseness*/) const override { return {sign}; }

  void fitness(std::span<const double> points, double /*looseness*/,
               std::span<double> results) const override {
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i] = evaluate(points.subspan(i * axes.size(), axes.size()), {});
    }
  }

  [[nodiscard]] double evaluate(std::span<const double> x,
                                std::span<double> /*values*/) const override {
    return visit_function<double>(form_.kind, [&](auto tag) {
      return swarmfit::evaluate<typename decltype(tag)::Type>(form_, &sign, &sign, x.data());
    });
  }

  void differentiate(std::span<const double> x, std::span<const double> weights,
                     std::span<double> gradient) const override {
    visit_function<Dual>(form_.kind, [&](auto tag) {
      write_gradient<typename decltype(tag)::Type>(form_, sign * weights[0], x, gradient);
    });
  }

 private:
  Form form_{};
};

}  // namespace

std::unique_ptr<Objective> make_test_function(ObjectiveKind function, int dimensions,
                                              bool maximize) {
  return std::make_unique<TestFunction>(function, dimensions, maximize);
}

std::unique_ptr<search::Solver> make_function_solver(ObjectiveKind function, int dimensions,
                                                     bool maximize, const Settings& settings) {
  return make_solver({make_test_function(function, dimensions, maximize), settings});
}

}  // namespace swarmfit::minimization
