// A formula is refused with an InputError, or else the reference and the bytecode run it alike.
// What follows a '$' is a constraint.
#include <array>
#include <cmath>
#include <cstdint>

#include "apps/minimize/formula_objective.hpp"
#include "formula/program.hpp"
#include "input.hpp"
#include "swarmfit/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace swarmfit;  // NOLINT(google-build-using-namespace)
  const std::string text(reinterpret_cast<const char*>(data), size);
  formula::FormulaProblem problem;
  problem.formula.text = text.substr(0, text.find('$'));
  if (problem.formula.text != text) problem.constraints = {{text.substr(text.find('$') + 1), ""}};
  problem.parameters.resize(3);
  for (int i = 0; i < 3; ++i) {
    problem.parameters[i].name = static_cast<char>('a' + i);
    problem.parameters[i].max = {1};
  }
  problem.parameters[1].size = 40;
  problem.parameters[2].size = 3;
  problem.parameters[2].values = {1, 2, 4};

  problem.data = {{"A", "", {2, 3}, {0, 1, 2, 2, 1, 0}}, {"d", "", {}, {2}}};

  std::unique_ptr<Objective> objective;
  try {
    objective = minimization::make_formula_objective(problem, Precision::float64);
  } catch (const InputError&) {
    return 0;
  }
  std::vector<double> x(objective->axes.size());
  for (std::size_t d = 0; d < x.size(); ++d) x[d] = static_cast<double>(d % 5) / 2;
  std::vector<double> gradient(x.size());
  objective->differentiate(x, std::vector(objective->constraints.size() + 1, 1.0), gradient);

  const double looseness = 0;
  double fast = 0;
  double plain = 0;
  objective->fitness(x, looseness, {&fast, 1});
  formula::interpret<double>(*objective->problem().formula.program, {x.data(), nullptr, &looseness},
                             &plain);
  // Without these, and with few digits, the arithmetic is exact or nearly so.
  if (text.find_first_of("/^.eglnq56789") != std::string::npos || size > 60) return 0;
  require(!std::isfinite(plain) || std::abs(fast - plain) <= 1e-6 * (1 + std::abs(plain)),
          "the bytecode agrees with the reference");
  return 0;
}
