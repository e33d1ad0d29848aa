// A back end beside the reference, step by step.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backends/backend.hpp"

namespace swarmfit::test {

struct StepCase {
  ObjectiveKind objective;
  int particles;
  int size;       // dimensions of a function, or landmarks of a face
  int modes = 0;  // of a face
  Topology topology = Topology::global;
  Boundary boundary = Boundary::clamp;
  int rows = 1;
  Loss loss = Loss::cauchy;
  Rule rule = Rule::inertia;
  // Of a vector x of that size and a number a; or, with modes, of that many points t and modes.
  const char* formula = nullptr;
};

std::vector<StepCase> step_cases();
std::string case_name(const ::testing::TestParamInfo<StepCase>& info);

struct Batch {
  Plan plan;
  std::vector<double> rows;
};

Batch make_batch(const StepCase& step_case, Precision precision);

// Loads rows [first, first + count) and scatters their swarms.
void start(backends::Backend& backend, const Batch& batch, std::size_t first, std::size_t count);

// One step in float32. In float64 rounding is too small to change a decision, so also many.
void expect_steps_match_reference(backends::Backend& backend, const Batch& batch);

void expect_polish_matches_reference(backends::Backend& backend, const Batch& batch);

// Rows in chunks, and iterations in slices with a save and a restore between them, give
// the same bits as all at once.
void expect_pieces_repeat(backends::Backend& backend, const Batch& batch);

}  // namespace swarmfit::test
