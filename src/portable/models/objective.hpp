// What a cost function is to a kernel: a sum of terms, which threads may share out.
//
//   CostFunction<T> f(form, header, x);  the work that all terms have in common
//   f.term(x, i, constants, observed)    one term, as a Tally; tallies `add` in any order
//   f.finish(x, tally)                   the cost
//
// T is a scalar or a SIMD pack. `x`, `constants` and `observed` are anything that can be indexed.
// An objective is `kElementwise` if it has a term for each dimension and reads only x[i] there.
// If each term is `f.loss` of `f.error(x, constants, observed)`, one thread sums them faster.
#pragma once

#include "portable/methods/choices.hpp"
#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline models {

// An objective's kind and sizes. A kernel compiled for a job has all of them as constants.
//
// Its data is two tables with a column for each term, `stride` numbers to a line: the constants,
// which all rows of a batch share, and a row's observations, which follow that row's header.
struct Form {
  ObjectiveKind kind;
  int dimensions;
  int terms;
  int stride;
  int constants;
  int observations;
  int header;
  int modes;
  Loss loss;

  [[nodiscard]] SWARMFIT_MATH constexpr int row_size() const {
    return header + observations * stride;
  }
};

// One term's column of a table.
template <class Real>
struct Strided {
  const Real* first;
  int stride;

  SWARMFIT_MATH Real operator[](int line) const { return first[line * stride]; }
};

template <class T>
struct Sum {
  T value = T(RealOf<T>(0));

  SWARMFIT_MATH void add(const Sum& other) { value = value + other.value; }
};

// The whole objective on one thread.
template <class CostFunction, class X, class Real>
SWARMFIT_MATH auto evaluate(const Form& form, const Real* constants, const Real* row, const X& x) {
  const CostFunction objective(form, row, x);
  const Real* observations = row + form.header;
  typename CostFunction::Tally tally;
  // An objective without tables has a stride of 0 and reads neither.
  const auto column = [&](const Real* table, int i) {
    return Strided<Real>{table + (CostFunction::kHasTables ? i : 0), form.stride};
  };
  if constexpr (requires { objective.loss; }) {
    tally.value = objective.loss.template total<decltype(tally.value)>([&](const auto& add) {
      for (int i = 0; i < form.terms; ++i) {
        add(objective.error(x, column(constants, i), column(observations, i)));
      }
    });
  } else {
    for (int i = 0; i < form.terms; ++i) {
      tally.add(objective.term(x, i, column(constants, i), column(observations, i)));
    }
  }
  return objective.finish(x, tally);
}

}  // namespace swarmfit::inline models
