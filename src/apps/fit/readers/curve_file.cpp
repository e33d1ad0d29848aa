// Picks the reader for a fit's data, and finds columns by name.
#include "apps/fit/readers/curve_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/fit/readers/curve_formats.hpp"
#include "base/text.hpp"
#include "formats/npy_file.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::fit::readers {
namespace {

[[noreturn]] void refuse_unknown_id_column(const std::string& name,
                                           const std::vector<std::string>& names,
                                           const std::string& place) {
  constexpr std::size_t kMostNamesOffered = 50;
  std::vector<std::string> shown(std::min(names.size(), kMostNamesOffered));
  std::ranges::transform(std::span(names).first(shown.size()), shown.begin(), excerpt);
  const std::vector<std::string_view> known(shown.begin(), shown.end());
  throw InputError(fmt::format("{}: fit.by: there is no column '{}'; {}", place, excerpt(name),
                               suggest(name, known)));
}

std::size_t find_id_column(const std::string& name, const std::vector<std::string>& names,
                           const std::string& place) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    const std::string lower = lowercase(name);
    found = std::ranges::find(names, lower, lowercase);
    if (found == names.end()) refuse_unknown_id_column(name, names, place);
    if (std::ranges::count(names, lower, lowercase) > 1) {
      throw InputError(fmt::format("{}: fit.by: more than one column could be '{}'; rename one",
                                   place, excerpt(name)));
    }
  }
  const std::size_t column = found - names.begin();
  require_unique_name(names, column, place);
  return column;
}

}  // namespace

std::vector<std::size_t> find_id_columns(const std::vector<std::string>& by,
                                         const std::vector<std::string>& names,
                                         const std::string& place) {
  std::vector<std::size_t> columns(by.size());
  for (std::size_t i = 0; i < by.size(); ++i) columns[i] = find_id_column(by[i], names, place);
  return columns;
}

void require_unique_name(const std::vector<std::string>& names, std::size_t column,
                         const std::string& place) {
  for (std::size_t other = 0; other < names.size(); ++other) {
    if (other == column || names[other] != names[column]) continue;
    throw InputError(fmt::format("{}: columns {} and {} are both named '{}'; rename one", place,
                                 std::min(column, other) + 1, std::max(column, other) + 1,
                                 excerpt(names[column])));
  }
}

std::unique_ptr<CurveSource> open_curves(const CurveData& data,
                                         const std::vector<std::string>& hints,
                                         const formats::Warn& warn) {
  if (!data.arrays.empty() || (data.file && formats::is_numpy_file(*data.file))) {
    return open_curve_arrays(data, warn);
  }
  return open_curve_table(data, hints, warn);
}

}  // namespace swarmfit::fit::readers
