// What makes two runs the same job. A resumed run is compared with its checkpoint, and each MPI
// rank with rank 0.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/npy_type.hpp"
#include "problem/settings.hpp"

namespace swarmfit::job {

struct Job;

// It is stored in checkpoints, so the same job must give the same bytes in every release.
struct JobIdentity {
  struct Input {
    std::string name;  // without its folder, so that a job can be moved
    std::uint64_t checksum = 0;

    bool operator==(const Input&) const = default;
    void serialize(auto& archive) { archive(name, checksum); }
  };

  // "key: value" for each key that is not at its default, so that keys added by a later release do
  // not count. `threads` is left out, since it changes no result.
  std::vector<std::string> keys;
  std::vector<Input> inputs;
  DeviceKind device = DeviceKind::automatic;
  Precision precision = Precision::automatic;

  void serialize(auto& archive) { archive(keys, inputs, device, precision); }
};

// For `JobKind::memory_inputs`.
JobIdentity::Input array_input(std::string name, const formats::MemoryArray& array);

// The job must not be opened yet. This reads all its inputs. Throws InputError if one is a pipe.
JobIdentity identify(const Job& job);

// Has another thread read the inputs for `identify`, which takes a while if they are large.
void start_checksums(Job& job);

// Takes over the other run's choices of device and precision, where `settings` leave them open.
// Throws InputError that starts with `complaint` and names a difference, if there is one.
void follow(const JobIdentity& other, const JobIdentity& own, const std::string& complaint,
            Settings& settings);

}  // namespace swarmfit::job
