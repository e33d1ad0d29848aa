#pragma once

#include <cstddef>
#include <memory>

#include "backends/backend.hpp"
#include "backends/curve_lines.hpp"

namespace swarmfit::backends::reference {

// Plain scalar C++ on one thread, for batches of at most `rows`.
std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t rows);

std::unique_ptr<CurveLines> make_curve_lines(const Problem& problem);

}  // namespace swarmfit::backends::reference
