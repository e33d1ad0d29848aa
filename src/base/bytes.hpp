// Turns values into bytes and back, for checkpoints and for messages between MPI ranks.
//
// A `serialize` that reaches a checkpoint is part of its format: see
// checkpoint/checkpoint_file.hpp.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string>
#include <utility>

namespace swarmfit::inline base {

template <class... Values>
std::string to_bytes(const Values&... values) {
  std::ostringstream stream;
  stream.exceptions(std::ios::badbit);
  cereal::BinaryOutputArchive{stream}(values...);
  return std::move(stream).str();
}

template <class... Values>
void from_bytes(std::string bytes, Values&... values) {
  std::istringstream stream(std::move(bytes));
  cereal::BinaryInputArchive{stream}(values...);
}

}  // namespace swarmfit::inline base
