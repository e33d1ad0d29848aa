// The peak rates of a device, which `swarmfit bench` compares the solver's with.
#pragma once

namespace swarmfit::backends {

// What a device reaches on the simplest of loops. Each loop's result was checked.
struct Limits {
  double add_bytes_per_second = 0;   // a[i] += b[i]: two reads and a write
  double copy_bytes_per_second = 0;  // a read and a write
  double operations_per_second = 0;  // a multiply-add is two
};

}  // namespace swarmfit::backends
