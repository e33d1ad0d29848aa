// Part of the public interface: see swarmfit.hpp.
#pragma once

#include <stdexcept>

#define SWARMFIT_PUBLIC __attribute__((visibility("default")))

namespace swarmfit {

// The job or one of its files is wrong. The message names the file, the place and the cause.
class SWARMFIT_PUBLIC InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The machine failed: a device, memory or the disk.
class SWARMFIT_PUBLIC MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace swarmfit
