#pragma once

#include <cstddef>
#include <memory>

#include "swarmfit/core/backend.hpp"

namespace swarmfit::reference {

// Plain scalar C++ on one thread, for batches of at most `rows`.
std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t rows);

}  // namespace swarmfit::reference
