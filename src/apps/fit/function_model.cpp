#include "apps/fit/function_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace swarmfit::fit {

FunctionModel::FunctionModel(const Model& model, Layout layout)
    : function_(model.options().function),
      arguments_(model.arguments()),
      bounds_(model.bounds()),
      values_(model, ElementValues::Kind::values),
      layout_(std::move(layout)) {}

std::vector<double> FunctionModel::call(const double* x, const double* row) const {
  const auto points = static_cast<std::size_t>(row[layout_.length_offset()]);
  const std::vector<double> values = values_.at(x, row + layout_.constant_offset(0));
  std::vector<std::span<const double>> arguments(arguments_.size());
  std::ranges::transform(arguments_, arguments.begin(), [&](const Argument& argument) {
    return argument.is_variable ? std::span(row + layout_.variable_offset(argument.first), points)
                                : std::span(values).subspan(argument.first, argument.count);
  });
  std::vector<double> results(points * layout_.observables);
  function_(arguments, results);
  return results;
}

std::vector<double> FunctionModel::complete(const double* x, const double* row,
                                            bool with_slopes) const {
  // A step is this share of the coordinate, or of a small part of its range if that is more.
  constexpr double kStep = 1e-7;
  constexpr double kStepInFloat32 = 1e-3;
  constexpr double kLeastShareOfRange = 1e-4;
  const std::size_t size = bounds_.size();
  const std::size_t first = layout_.row_size();
  const std::size_t stride = layout_.stride();
  std::vector<double> completed(row, row + first);
  completed.resize(first + layout_.observables * (size + 1) * stride);
  const std::vector<double> here = call(x, row);
  const std::size_t points = here.size() / layout_.observables;
  const auto put = [&](std::size_t line, const auto& value) {
    for (std::size_t i = 0; i < here.size(); ++i) {
      completed[first + (i / points * (size + 1) + line) * stride + i % points] = value(i);
    }
  };
  put(size, [&](std::size_t i) { return here[i]; });

  const bool is_float32 =
      std::ranges::all_of(here, [](double value) { return static_cast<float>(value) == value; });
  const double share = is_float32 ? kStepInFloat32 : kStep;
  std::vector<double> near(x, x + size);
  for (std::size_t d = 0; with_slopes && d < size; ++d) {
    if (bounds_[d].discrete) continue;
    const double width = bounds_[d].width();
    const double step = share * std::clamp(std::abs(x[d]), kLeastShareOfRange * width, width);
    near[d] = x[d] + step <= bounds_[d].upper ? x[d] + step : x[d] - step;
    const std::vector<double> there = call(near.data(), row);
    put(d, [&](std::size_t i) {
      const double slope = (there[i] - here[i]) / (near[d] - x[d]);
      return std::isfinite(slope) ? slope : 0;
    });
    near[d] = x[d];
  }
  return completed;
}

std::vector<double> FunctionModel::complete_for_particle(const double* position,
                                                         const double* row) const {
  std::vector<double> x(bounds_.size());
  for (std::size_t d = 0; d < x.size(); ++d) x[d] = bounds_[d].coordinate_of(position[d], row);
  return complete(x.data(), row, false);
}

}  // namespace swarmfit::fit
