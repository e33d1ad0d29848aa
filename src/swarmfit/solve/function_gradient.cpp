#include "swarmfit/solve/function_gradient.hpp"

#include <algorithm>
#include <vector>

#include "swarmfit/math/dual.hpp"
#include "swarmfit/math/objectives.hpp"

namespace swarmfit {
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
double differentiate(const Form& form, double sign, std::span<const double> x,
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
  return function.finish(nowhere, from[0]).value;
}

}  // namespace

double evaluate_function(const Form& form, double sign, std::span<const double> x,
                         std::span<double> gradient) {
  return visit_function<Dual>(form.kind, [&](auto tag) {
    return differentiate<typename decltype(tag)::Type>(form, sign, x, gradient);
  });
}

}  // namespace swarmfit
