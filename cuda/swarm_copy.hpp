// Swarms between a batch in device memory and plain `SwarmState`s.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "backends/backend.hpp"
#include "cuda/kernels/batch.hpp"
#include "cuda/runtime/owners.hpp"

namespace swarmfit::gpu {

// On the host: `count` rows of `width` numbers, from one pitch and number type to another.
template <class From, class To>
void copy_rows(const From* from, std::size_t from_pitch, To* to, std::size_t to_pitch,
               std::size_t count, std::size_t width) {
  for (std::size_t i = 0; i < count; ++i) {
    std::copy_n(from + i * from_pitch, width, to + i * to_pitch);
  }
}

template <class Real>
class SwarmCopy {
 public:
  SwarmCopy(const Batch<Real>& batch, const Queue& queue) : batch_(batch), queue_(queue) {}

  [[nodiscard]] std::vector<backends::SwarmState> download(
      std::span<const Progress<double>> progress) const {
    std::vector<backends::SwarmState> states(progress.size());
    for (const auto& [array, field, width, pitch] : arrays()) {
      std::vector<Real> padded(states.size() * batch_.particles * pitch);
      copy(padded.data(), array, padded.size(), queue_);
      wait(queue_);
      for (std::size_t swarm = 0; swarm < states.size(); ++swarm) {
        if (progress[swarm].limit < 0) continue;
        std::vector<double>& dense = states[swarm].*field;
        dense.resize(batch_.particles * width);
        copy_rows(&padded[swarm * batch_.particles * pitch], pitch, dense.data(), width,
                  batch_.particles, width);
      }
    }
    return states;
  }

  void upload(std::span<const backends::SwarmState> states,
              std::span<const Progress<double>> progress) const {
    for (const auto& [array, field, width, pitch] : arrays()) {
      std::vector<Real> padded(states.size() * batch_.particles * pitch);
      for (std::size_t swarm = 0; swarm < states.size(); ++swarm) {
        const std::vector<double>& dense = states[swarm].*field;
        copy_rows(dense.data(), width, &padded[swarm * batch_.particles * pitch], pitch,
                  dense.size() / width, width);
      }
      put(padded, array);
    }
    const std::size_t width = batch_.form.dimensions;
    std::vector<Real> leaders(states.size() * batch_.pitch);
    std::vector<Progress<Real>> narrow(states.size());
    for (std::size_t swarm = 0; swarm < states.size(); ++swarm) {
      narrow[swarm] = backends::converted<Real>(progress[swarm]);
      if (progress[swarm].limit < 0) continue;
      std::copy_n(&states[swarm].best[progress[swarm].leader.particle * width], width,
                  &leaders[swarm * batch_.pitch]);
    }
    put(leaders, batch_.leaders);
    put(narrow, batch_.progress);
  }

 private:
  // A particle has `width` numbers in it, and the next starts `pitch` further on.
  struct StateArray {
    Real* array;
    std::vector<double> backends::SwarmState::* field;
    std::size_t width;
    std::size_t pitch;
  };

  [[nodiscard]] std::array<StateArray, 4> arrays() const {
    const std::size_t width = batch_.form.dimensions;
    const std::size_t pitch = batch_.pitch;
    return {{{batch_.position, &backends::SwarmState::position, width, pitch},
             {batch_.velocity, &backends::SwarmState::velocity, width, pitch},
             {batch_.best, &backends::SwarmState::best, width, pitch},
             {batch_.best_cost, &backends::SwarmState::best_cost, 1, 1}}};
  }

  template <class T>
  void put(const std::vector<T>& values, T* array) const {
    copy(array, values.data(), values.size(), queue_);
    wait(queue_);
  }

  const Batch<Real>& batch_;
  const Queue& queue_;
};

}  // namespace swarmfit::gpu
