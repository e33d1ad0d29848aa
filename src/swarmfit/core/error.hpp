#pragma once

#include <stdexcept>

namespace swarmfit {

// The job or one of its files is wrong. The message names the file, the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The machine failed: a device, memory or the disk.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace swarmfit
