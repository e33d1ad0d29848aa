#include "apps/fit/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace swarmfit::fit {
namespace {

// The rows of one time keep their order.
std::vector<std::size_t> order_of(std::span<const double> times, const double* experiments) {
  std::vector<std::size_t> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t i) { return std::isnan(times[i]); });
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::tuple(experiments == nullptr ? 0 : experiments[i], times[i], i);
  });
  return order;
}

void hold_in_order(std::span<double> cells, std::span<const std::size_t> order) {
  const auto first =
      std::ranges::find_if(order, [&](std::size_t i) { return !std::isnan(cells[i]); });
  if (first == order.end()) return;
  double held = cells[*first];
  for (const std::size_t i : order) cells[i] = held = std::isnan(cells[i]) ? held : cells[i];
}

}  // namespace

void hold_values(const Roles& roles, std::span<const std::span<double>> variables) {
  const double* experiments = nullptr;
  if (roles.experiment > 0) {
    const std::span<double> cells = variables[roles.experiment];
    hold_in_order(cells, order_of(std::vector<double>(cells.size()), nullptr));
    if (!cells.empty() && !std::isnan(cells[0])) experiments = cells.data();
  }
  for (const int k : roles.of_doses) {
    std::ranges::replace_if(variables[k], [](double cell) { return std::isnan(cell); }, 0);
  }
  const std::vector<std::size_t> order = order_of(variables[0], experiments);
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::find_if(first, order.end(), [&](std::size_t i) {
      return experiments != nullptr && experiments[i] != experiments[*first];
    });
    for (const std::span<double> cells : variables.subspan(1)) hold_in_order(cells, {first, end});
    first = end;
  }
}

void write_order(const Roles& roles, const Layout& layout, std::span<double> row) {
  const auto rows = static_cast<std::size_t>(row[layout.length_offset()]);
  const double* const experiments =
      roles.experiment > 0 ? &row[layout.variable_offset(roles.experiment)] : nullptr;
  const std::span<double> line = row.subspan(layout.order_offset(), layout.stride());
  std::ranges::fill(line, 0);
  std::ranges::transform(order_of(row.subspan(layout.variable_offset(0), rows), experiments),
                         line.begin(), [](std::size_t i) { return static_cast<double>(i); });
}

}  // namespace swarmfit::fit
