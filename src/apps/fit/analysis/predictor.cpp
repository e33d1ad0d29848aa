#include "apps/fit/analysis/predictor.hpp"

#include <algorithm>
#include <cmath>

#include "apps/fit/programs.hpp"
#include "apps/fit/schedule.hpp"

namespace swarmfit::fit {
namespace {

Layout layout_for(const Setup& setup, std::size_t points) {
  constexpr std::size_t kShortestBlock = 32;
  constexpr std::size_t kLongestBlock = 256;
  if (setup.model.spans_curve()) {
    check_length(setup.model, points);
  } else {
    points = std::clamp(points, kShortestBlock, kLongestBlock);
  }
  return {.terms = static_cast<int>(points),
          .shared = std::vector<bool>(setup.layout.shared.size()),
          .observables = setup.layout.observables,
          .common = setup.layout.common,
          .has_tail = true,
          .has_order = setup.layout.has_order};
}

}  // namespace

double Errors::standard_error(const double* slopes, std::size_t stride) const {
  // The damping of `root` limits the inflation of a direction that the data leave open to not much
  // more than this.
  constexpr double kMostInflation = 1e19;
  const std::size_t size = alone.size();
  double variance = 0;
  double least = 0;
  for (std::size_t j = 0; j < size; ++j) {
    double sum = 0;
    for (std::size_t i = 0; i <= j; ++i) sum += slopes[i * stride] * root[i * size + j];
    variance += square(sum);
    if (slopes[j * stride] != 0) least += square(slopes[j * stride]) * alone[j];
  }
  return std::isfinite(least) && variance <= kMostInflation * least ? std::sqrt(variance)
                                                                    : not_a_number();
}

void add_own_rows(const Model& model, const Samples& samples, std::size_t curve,
                  std::vector<std::vector<double>>& variables) {
  const std::size_t points = variables[0].size();
  const auto rows = static_cast<std::size_t>(samples.summary(curve).length);
  const Roles& roles = model.equations()->roles();
  for (std::size_t k = 0; k < variables.size(); ++k) {
    const std::span<const double> own = samples.variable(k, curve).first(rows);
    const bool is_experiment = k > 0 && std::cmp_equal(k, roles.experiment);
    const bool keeps_own = k == 0 || is_experiment || variables[k].empty();
    variables[k].resize(points, not_a_number());
    variables[k].insert(variables[k].begin(), own.begin(), own.end());
    if (!keeps_own) std::fill_n(variables[k].begin(), rows, not_a_number());
  }
  const std::vector<std::span<double>> all(variables.begin(), variables.end());
  hold_values(roles, all);
}

Predictor::Predictor(const Setup& setup, std::size_t points, bool has_band) try
    : layout_(layout_for(setup, points)),
      lines_(prediction_lines(setup.model, layout_, has_band), nullptr, setup.plan.device) {
} catch (const formula::TooLarge&) {
  formula::refuse_size(setup.options.formula);
}

Prediction Predictor::predict(std::span<const double> x, std::span<const double> constants,
                              std::span<const std::vector<double>> variables, std::size_t count,
                              const Errors* errors) const {
  const std::size_t stride = layout_.stride();
  const std::size_t slopes = lines_.program().columns - 1;
  const std::size_t total = count * layout_.observables;
  Prediction result{std::vector<double>(total), std::vector<double>(total),
                    std::vector<double>(errors != nullptr ? total : 0)};
  std::vector<double> row(layout_.row_size(), 1);
  std::vector<double> lines(lines_.program().count() * stride);
  std::ranges::copy(constants, row.begin() + layout_.constant_offset(0));
  for (std::size_t first = 0; first < count; first += layout_.terms) {
    const std::size_t points = std::min<std::size_t>(layout_.terms, count - first);
    row[layout_.length_offset()] = static_cast<double>(points);
    for (int k = 0; k < std::ssize(variables); ++k) {
      for (std::size_t i = 0; i < stride && !variables[k].empty(); ++i) {
        row[layout_.variable_offset(k) + i] = variables[k][first + std::min(i, points - 1)];
      }
    }
    if (layout_.has_order) write_order(lines_.program().equations->roles(), layout_, row);
    lines_.evaluate(x.data(), row.data(), nullptr, lines.data());
    for (int k = 0; k < layout_.observables; ++k) {
      const double* own = &lines[k * (slopes + 2) * stride];
      for (std::size_t i = 0, place = k * count + first; i < points; ++i, ++place) {
        result.values[place] = own[slopes * stride + i];
        result.sigmas[place] = own[(slopes + 1) * stride + i];
        if (errors == nullptr) continue;
        result.half_widths[place] = errors->quantile * errors->standard_error(own + i, stride);
      }
    }
  }
  return result;
}

}  // namespace swarmfit::fit
