// Consecutive numbers of a user's array, in the type and the place that the user has them.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace swarmfit::inline problem {

struct Elements {
  char kind = 'f';       // as in NumPy: b, i, u or f
  std::size_t size = 0;  // of one, in bytes
  std::size_t count = 0;
  const char* on_gpu = nullptr;
  // For those on the host or in a file. It copies the bytes from that one on. Throws InputError.
  std::function<void(std::size_t first, std::span<char> into)> read;
};

}  // namespace swarmfit::inline problem
