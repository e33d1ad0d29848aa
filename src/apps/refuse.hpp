// How the kinds of job and their readers turn down an input.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string_view>
#include <utility>

#include "swarmfit/error.hpp"

namespace swarmfit::inline apps {

// Throws the InputError "place: cause". The place is a file, a line of one, or a key of the job.
template <class... Values>
[[noreturn]] void refuse(std::string_view place, fmt::format_string<Values...> cause,
                         Values&&... values) {
  throw InputError(
      fmt::format("{}: {}", place, fmt::format(cause, std::forward<Values>(values)...)));
}

}  // namespace swarmfit::inline apps
