// The polish kernels, for the kinds of job that have one. This header needs no CUDA toolkit.
#pragma once

#include <optional>
#include <span>

#include "cuda/backend.hpp"
#include "ode/integration.hpp"
#include "portable/models/fit_polish.hpp"

namespace swarmfit::pose {
struct Polish;
}

namespace swarmfit::gpu {

// A fit's differential equations, and where a row has what they read.
struct FitEquations {
  Integration integration;
  int constants;
  int length;
  int variables;
  int order;
  bool is_likelihood;
};

// What a fit's polish kernel is compiled from: see fit::CurvePolish.
struct FitProgram {
  const formula::Program* lines;
  std::span<const fit::Bounds> bounds;
  int searched;
  std::optional<FitEquations> equations;
};

// Both throw MachineError.
GpuPolisher make_face_polisher(const Form& form, const pose::Polish& settings, const Gpu& gpu);
GpuPolisher make_curve_polisher(const Problem& problem, const FitProgram& program, const Gpu& gpu,
                                std::size_t capacity);

}  // namespace swarmfit::gpu
