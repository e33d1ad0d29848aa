// A program as a black box. Each call is a process, which is started without a shell.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "swarmfit/calls.hpp"

namespace swarmfit::black_box {

// Throws InputError, and so does the caller if the program cannot be started at all.
Caller program_caller(const std::vector<std::string>& words,
                      std::shared_ptr<const std::vector<Call::Parameter>> parameters);

}  // namespace swarmfit::black_box
