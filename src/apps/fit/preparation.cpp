#include "apps/fit/preparation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/median.hpp"
#include "base/parallel.hpp"
#include "portable/numeric/random.hpp"

namespace swarmfit::fit {

// A gap in an input stays a gap. Any other NaN becomes
// infinite, so that it is reported and not skipped.
std::size_t column_of(const Quantity& quantity, Curves& curves, int threads) {
  if (!quantity.program) return quantity.inputs.front();
  CurveColumn result{std::vector<double>(curves.starts.back())};
  const double work = 100.0 * static_cast<double>(result.values.size());
  in_parallel(curves.count(), threads_for(work, threads), [&](std::size_t first, std::size_t last) {
    std::vector<double> row(quantity.inputs.size());
    for (std::size_t curve = first; curve < last; ++curve) {
      for (std::size_t i = 0; i < curves.points(curve); ++i) {
        std::ranges::transform(quantity.inputs, row.begin(), [&](std::size_t column) {
          return curves.values(curves.columns[column], curve)[i];
        });
        double& value = result.values[curves.starts[curve] + i];
        formula::interpret<double>(*quantity.program, {nullptr, nullptr, row.data()}, &value);
        if (std::isnan(value)) value = infinity<double>();
        if (std::ranges::any_of(row, [](double input) { return std::isnan(input); })) {
          value = std::numeric_limits<double>::quiet_NaN();
        }
      }
    }
  });
  curves.columns.push_back(std::move(result));
  return curves.columns.size() - 1;
}

std::size_t only_where(std::size_t column, std::size_t condition, Curves& curves) {
  CurveColumn result{std::vector<double>(curves.starts.back())};
  for (std::size_t curve = 0; curve < curves.count(); ++curve) {
    // A condition that is not a number has become infinite, and does not hold.
    std::ranges::transform(curves.values(curves.columns[column], curve),
                           curves.values(curves.columns[condition], curve),
                           result.values.data() + curves.starts[curve], [](double y, double holds) {
                             return holds != 0 && std::isfinite(holds) ? y : not_a_number();
                           });
  }
  curves.columns.push_back(std::move(result));
  return curves.columns.size() - 1;
}

std::size_t sigmas_of_weights(std::size_t column, Curves& curves) {
  CurveColumn result = curves.columns[column];
  for (double& weight : result.values) {
    if (weight > 0 && std::isfinite(weight)) {
      weight = 1 / std::sqrt(weight);
    } else if (weight == 0) {
      weight = not_a_number();
    }
  }
  curves.columns.push_back(std::move(result));
  return curves.columns.size() - 1;
}

// A value so far above all others is an instrument's mark for a gap. Huber's loss would give it
// almost no pull, but its cost would leave no digits for the rest.
void drop_fill_values(std::span<double> values) {
  constexpr double kLeastLeap = 1e7;
  std::vector<double> sizes;
  for (const double value : values) {
    if (std::isfinite(value) && value != 0) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return;
  const double usual = median_in_place(sizes);
  if (std::ranges::max(sizes) < kLeastLeap * usual) return;
  std::erase_if(sizes, [&](double size) { return size < usual; });
  std::ranges::sort(sizes);
  const auto leap =
      std::ranges::adjacent_find(sizes, [](double a, double b) { return b > kLeastLeap * a; });
  if (leap == sizes.end()) return;
  std::ranges::replace_if(
      values, [&](double value) { return std::isfinite(value) && std::abs(value) > *leap; },
      not_a_number());
}

// Keeps one point of each stretch. It is at a random place, so that a periodic signal cannot alias,
// unless the stretch has a narrow line, which a random point would miss.
void thin(std::span<const double> y, std::size_t stretches, std::vector<std::size_t>& places) {
  constexpr double kClearSteps = 10;
  const auto start = [&, size = places.size()](std::size_t i) { return i * size / stretches; };
  std::vector<double> steps(stretches - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i] = std::abs(y[places[start(i) + 1]] - y[places[start(i)]]);
  }
  std::erase_if(steps,
                [](double step) { return std::isnan(step); });  // another observable's points
  const double usual_step = steps.empty() ? 0 : median_in_place(steps);
  std::vector<std::size_t> kept(stretches);
  for (std::size_t i = 0; i < stretches; ++i) {
    const std::size_t count = start(i + 1) - start(i);
    kept[i] = places[start(i) + draw({0, 0}, static_cast<Uint32>(i), 0, 0)[0] % count];
    const double level = y[kept[i > 0 ? i - 1 : 0]];
    double highest = std::abs(y[kept[i]] - level) * 2 + kClearSteps * usual_step;
    // A line has at least two points, where an outlier has one.
    for (std::size_t k = start(i); k < std::min(start(i + 1), places.size() - 1); ++k) {
      const double height =
          std::min(std::abs(y[places[k]] - level), std::abs(y[places[k + 1]] - level));
      if (!(height > highest)) continue;
      highest = height;
      kept[i] = places[k];
    }
  }
  places = std::move(kept);
}

}  // namespace swarmfit::fit
