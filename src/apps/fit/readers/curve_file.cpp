// Picks the reader for a fit's data, and finds columns by name.
#include "apps/fit/readers/curve_file.hpp"

#include <algorithm>

#include "apps/fit/readers/curve_formats.hpp"
#include "apps/refuse.hpp"
#include "base/text.hpp"
#include "formats/npy_file.hpp"

namespace swarmfit::fit::readers {
namespace {

[[noreturn]] void refuse_id_column(const std::string& name, const std::vector<std::string>& names,
                                   const std::string& place) {
  constexpr std::size_t kMostNamesOffered = 50;
  if (std::ranges::count(names, lowercase(name), lowercase) > 1) {
    refuse(place, "fit.by: more than one column could be '{}'; rename one", excerpt(name));
  }
  std::vector<std::string> shown(std::min(names.size(), kMostNamesOffered));
  std::ranges::transform(std::span(names).first(shown.size()), shown.begin(), excerpt);
  const std::vector<std::string_view> known(shown.begin(), shown.end());
  refuse(place, "fit.by: there is no column '{}'; {}", excerpt(name), suggest(name, known));
}

}  // namespace

std::optional<std::size_t> find_column(const std::vector<std::string>& columns,
                                       std::string_view name) {
  auto found = std::ranges::find(columns, name);
  if (found == columns.end() && std::ranges::count(columns, lowercase(name), lowercase) == 1) {
    found = std::ranges::find(columns, lowercase(name), lowercase);
  }
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

std::vector<std::size_t> find_id_columns(const std::vector<std::string>& by,
                                         const std::vector<std::string>& names,
                                         const std::string& place) {
  std::vector<std::size_t> columns;
  for (const std::string& name : by) {
    const std::optional<std::size_t> column = find_column(names, name);
    if (!column) refuse_id_column(name, names, place);
    require_unique_name(names, *column, place);
    columns.push_back(*column);
  }
  return columns;
}

void require_unique_name(const std::vector<std::string>& names, std::size_t column,
                         const std::string& place) {
  for (std::size_t other = 0; other < names.size(); ++other) {
    if (other == column || names[other] != names[column]) continue;
    refuse(place, "columns {} and {} are both named '{}'; rename one", std::min(column, other) + 1,
           std::max(column, other) + 1, excerpt(names[column]));
  }
}

std::unique_ptr<CurveSource> open_curves(const CurveData& data, const ColumnHints& hints,
                                         const formats::Warn& warn) {
  const bool has_arrays = !data.arrays.empty() || (data.file && formats::is_numpy_file(*data.file));
  if (data.axis && !has_arrays)
    throw InputError("fit.axis: this is for NumPy arrays, and not for a table");
  std::unique_ptr<TableSource> source =
      has_arrays ? open_curve_arrays(data, hints, warn) : open_curve_table(data, hints, warn);
  if (data.layout == TableLayout::points) return source;
  return open_wide_table(std::move(source), data, hints);
}

}  // namespace swarmfit::fit::readers
