// The polish kernels, each with the scratch that it works in.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "cuda/backend.hpp"
#include "cuda/kernels/batch.hpp"
#include "cuda/runtime/owners.hpp"

namespace swarmfit::gpu {

class Polisher {
 public:
  virtual ~Polisher() = default;
  virtual void launch(const PolishBatch& batch, const Queue& queue) = 0;
};

std::unique_ptr<Polisher> make_face_polisher(const Problem& problem, const Gpu& gpu);

// `code` is `polish_source`, compiled.
std::unique_ptr<Polisher> make_curve_polisher(const Problem& problem, const std::string& code,
                                              std::size_t capacity, const Queue& queue);

}  // namespace swarmfit::gpu
