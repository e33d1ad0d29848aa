#include "apps/fit/readers/curve_header.hpp"

#include <algorithm>

#include "apps/fit/readers/curve_formats.hpp"
#include "apps/refuse.hpp"
#include "formats/encoding.hpp"

namespace swarmfit::fit::readers {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kExampleDecays =
#include "embedded/data/decays.csv.inc"
    ;

// Any row of words scores a little, so that a message about a missing column can list those that
// the table has.
std::size_t header_score(const Names& names, const Names& wanted, TableLayout layout) {
  const std::size_t found = std::ranges::count_if(wanted, [&](const std::string& name) {
    return std::ranges::any_of(names, [&](const std::string& own) {
      return own.size() == name.size() && lowercase(own) == lowercase(name);
    });
  });
  if (layout == TableLayout::rows) {
    const auto is_number = [](const std::string& name) { return heading_number(name).has_value(); };
    return std::ranges::count_if(names, is_number) > 1 ? 2 * found + 1 : 0;
  }
  const bool words = std::ranges::none_of(names, [](const std::string& name) {
    return !name.empty() && (formats::cell_number(name, '.') || formats::cell_number(name, ','));
  });
  // An id in a row of numbers may happen to be a column's name. But numbers may head curves.
  if (!words) return found > (layout == TableLayout::columns ? 0U : 1U) ? 2 * found : 0;
  return names.empty() ? 0 : 2 * found + 1;
}

// How many of the job's names the header surely has.
std::size_t needed_names(const CurveData& data, const ColumnHints& hints) {
  const auto is_needed = [](const std::string& name) { return name != "e" && name != "block"; };
  const std::size_t ids = std::ranges::count_if(data.by, is_needed);
  const std::size_t variables = std::ranges::count_if(hints.variables, is_needed);
  if (data.layout == TableLayout::rows) return ids;
  return ids + variables + (data.layout == TableLayout::points ? 1 : 0);
}

formats::TextTable open_table(const CurveData& data, const ColumnHints& hints) {
  Names wanted = hints.names;
  wanted.insert(wanted.end(), data.by.begin(), data.by.end());
  if (hints.has_default_y) wanted.insert(wanted.end(), {"value", "y"});
  const auto score = [&](const Names& names) { return header_score(names, wanted, data.layout); };
  if (!data.file) return {kExampleDecays, "example", score};
  const std::string encoding = data.encoding.value_or("");
  if (!data.columns.empty()) return {*data.file, data.columns, encoding};
  return {*data.file, score, std::max<std::size_t>(2 * needed_names(data, hints), 1), encoding};
}

void require_named_width(const formats::TextTable& table) {
  formats::Cells cells;
  for (const formats::Row& row : table.preview()) {
    if (table.split(row, cells)) return;
  }
  refuse(table.place(table.preview().back().line), "the row has {} cells, but fit.columns names {}",
         formats::filled_width(cells), table.width());
}

// Bytes that are not UTF-8 matter only if they may be a name that the job uses.
void require_readable_names(const formats::TextTable& table, const Names& used) {
  if (std::ranges::all_of(table.header(), formats::is_utf8)) return;
  for (const std::string& name : used) {
    const bool is_ascii = std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; });
    const bool is_found = std::ranges::any_of(table.header(), [&](const std::string& heading) {
      return lowercase(heading) == lowercase(name);
    });
    if (is_ascii || is_found || name.find('`') != std::string::npos) continue;
    refuse(table.place(table.header_line()),
           "there is no column '{}', and the header is not UTF-8; name the file's encoding in the "
           "job, as in encoding: latin1",
           excerpt(name));
  }
}

}  // namespace

formats::TextTable find_table(const CurveData& data, const ColumnHints& hints) {
  formats::TextTable table = open_table(data, hints);
  if (table.preview().empty()) refuse(table.name(), "no rows of numbers found");
  if (table.header().empty()) {
    refuse(table.name(),
           "no header found; add one, or name the columns in the job, as in columns: [t, counts]");
  }
  if (!data.columns.empty()) require_named_width(table);
  require_readable_names(table, hints.names);
  require_readable_names(table, data.by);
  return table;
}

}  // namespace swarmfit::fit::readers
