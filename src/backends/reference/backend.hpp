// The back end that all others are tested against: plain scalar C++ on one thread.
#pragma once

#include "backends/backend.hpp"

namespace swarmfit::backends::reference {

// For batches of at most `rows`.
std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t rows);

}  // namespace swarmfit::backends::reference
