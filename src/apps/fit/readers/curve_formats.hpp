// The readers that `open_curves` chooses from, and the parts that they share.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "apps/fit/readers/curve_file.hpp"

namespace swarmfit::fit::readers {

// A source that can be read in a wide layout. There, a cell that cannot be read is infinite, so
// that it breaks only its own curve.
class TableSource : public CurveSource {
 public:
  [[nodiscard]] virtual bool has_numbers(std::size_t column) const = 0;
};

// The curves of a table that has one in each column or row.
std::unique_ptr<CurveSource> open_wide_table(std::unique_ptr<TableSource> table,
                                             const CurveData& data, const ColumnHints& hints);

// The number or the clock time that heads a column.
std::optional<double> heading_number(const std::string& heading);

std::unique_ptr<TableSource> open_curve_table(const CurveData& data, const ColumnHints& hints,
                                              const formats::Warn& warn);
std::unique_ptr<TableSource> open_curve_arrays(const CurveData& data, const ColumnHints& hints,
                                               const formats::Warn& warn);

// The places of `by` among `names`, in any letter case. Messages start with `place`.
std::vector<std::size_t> find_id_columns(const std::vector<std::string>& by,
                                         const std::vector<std::string>& names,
                                         const std::string& place);
// Throws InputError if another column has the same name.
void require_unique_name(const std::vector<std::string>& names, std::size_t column,
                         const std::string& place);

}  // namespace swarmfit::fit::readers
