// Checks of what one part of the program promises another. They stay on in a release build, so they
// belong at interfaces and not in inner loops.
#pragma once

#include <stdexcept>
#include <string>

namespace swarmfit::inline base {

// A failure is a bug in swarmfit. A mistake of the user's is an InputError instead.
inline void ensure(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("internal error: expected ") + promise);
}

}  // namespace swarmfit::inline base
