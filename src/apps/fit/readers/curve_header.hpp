// Finds the table of a fit within its file, by the names that the job uses.
#pragma once

#include "apps/fit/readers/curve_file.hpp"
#include "formats/text_table.hpp"

namespace swarmfit::fit::readers {

// It has a header, and at least one row. Throws InputError.
formats::TextTable find_table(const CurveData& data, const ColumnHints& hints);

}  // namespace swarmfit::fit::readers
