// What makes two runs the same job: for a checkpoint and its resumer, and for the ranks of a
// communicator.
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

  // "key: value" for each that is not at its default, so that a later release's keys do not count.
  // Threads change no result, and are left out.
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

// Takes over the other run's choices of device and precision, where `settings` leave them open.
// Throws InputError that starts with `complaint` and names a difference, if there is one.
void follow(const JobIdentity& other, const JobIdentity& own, const std::string& complaint,
            Settings& settings);

}  // namespace swarmfit::job
