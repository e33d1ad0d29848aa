// The readers that `open_curves` chooses from, and the parts that they share.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "apps/fit/readers/curve_file.hpp"

namespace swarmfit::fit::readers {

std::unique_ptr<CurveSource> open_curve_table(const CurveData& data,
                                              const std::vector<std::string>& hints,
                                              const formats::Warn& warn);
std::unique_ptr<CurveSource> open_curve_arrays(const CurveData& data, const formats::Warn& warn);

// The places of `by` among `names`, in any letter case. Messages start with `place`.
std::vector<std::size_t> find_id_columns(const std::vector<std::string>& by,
                                         const std::vector<std::string>& names,
                                         const std::string& place);
// Throws InputError if another column has the same name.
void require_unique_name(const std::vector<std::string>& names, std::size_t column,
                         const std::string& place);

}  // namespace swarmfit::fit::readers
