// A black box: a function or a program of the user's, whose inside is unknown. This is the part of
// its job that no job file can state.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "portable/numeric/range.hpp"
#include "problem/functor.hpp"
#include "swarmfit/calls.hpp"

namespace swarmfit::job {

struct BlackBox {
  Caller caller;                     // or else
  std::vector<std::string> program;  // its words, with places for the parameters
  KernelFunction on_gpu;             // beside the caller, for a portable functor
  int workers = 1;                   // 0 if the caller takes any number of calls at once
  bool can_be_ended = true;          // in the middle of a call
  // A list of bounds, in place of named parameters. A discrete one is a whole number.
  std::optional<std::vector<Axis>> bounds;
  std::filesystem::path history;
};

}  // namespace swarmfit::job
