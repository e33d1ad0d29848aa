// To add a column, add it here and to the stage that fills them: portable/models/fit_results.hpp.
#include "apps/fit/result_table.hpp"

#include <algorithm>
#include <array>

#include "apps/refuse.hpp"
#include "base/text.hpp"
#include "formula/tokens.hpp"
#include "problem/doubt.hpp"

namespace swarmfit::fit {
namespace {

// In the order of Statistic.
constexpr std::array<const char*, kStatistics> kStatisticNames{"points", "r2", "aic", "nllh"};

bool is_derived(std::string_view name, const FitOptions& options) {
  return std::ranges::count(options.derived, name, &Derived::name) > 0;
}

}  // namespace

Table with_first_columns(std::span<const std::string> parameters, Table table) {
  table.add_texts("id");
  table.add_texts("status");
  table.add_numbers("cost");
  for (const std::string& name : parameters) {
    table.add_numbers(name);
    table.add_numbers(name + "_sd", ColumnKind::standard_error);
  }
  for (const char* name : {"evaluations", "searches", "agreeing"}) {
    table.add_numbers(name, ColumnKind::integer);
  }
  return table;
}

Array<bool, kStatistics> shown_statistics(std::span<const std::string> parameters,
                                          const FitOptions& options) {
  Array<bool, kStatistics> shows{};
  for (int i = 0; i < kStatistics; ++i) {
    const char* name = kStatisticNames.at(i);
    shows[i] = std::ranges::count(parameters, name) == 0 && !is_derived(name, options);
  }
  return shows;
}

Table with_curve_columns(std::span<const std::string> parameters, const FitOptions& options,
                         Table table) {
  table = with_first_columns(parameters, std::move(table));
  if (!is_derived("doubt", options)) add_doubts(table);
  const Array<bool, kStatistics> shows = shown_statistics(parameters, options);
  for (int i = 0; i < kStatistics; ++i) {
    if (!shows[i]) continue;
    table.add_numbers(kStatisticNames.at(i),
                      i == kPoints ? ColumnKind::integer : ColumnKind::number);
  }
  for (const Derived& derived : options.derived) {
    table.add_numbers(derived.name);
    table.add_numbers(derived.name + "_sd", ColumnKind::standard_error);
  }
  return table;
}

void check_derived_names(const FitOptions& options) {
  std::vector<std::string> parameters(options.parameters.size());
  std::ranges::transform(options.parameters, parameters.begin(), &formula::Parameter::name);
  Table taken = with_first_columns(parameters);
  for (const auto& [name, formula] : options.derived) {
    if (!formula::is_plain_name(name)) refuse(formula.origin, "{}", formula::kNameRule);
    for (const std::string& column : {name, name + "_sd"}) {
      if (taken.has(column)) {
        refuse(formula.origin, "the results already have a column '{}'; choose another name",
               excerpt(column));
      }
      taken.add_numbers(column);
    }
  }
}

}  // namespace swarmfit::fit
