// A black box's problem as its user states it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formula/problem.hpp"
#include "job/black_box.hpp"

namespace swarmfit::black_box {

using job::BlackBox;

enum class OnError : std::uint8_t { raise, skip };

struct OutputShape {
  std::string name;
  std::size_t size = 1;
  bool is_vector = false;

  void serialize(auto& archive) { archive(name, size, is_vector); }
};

struct Statement {
  // Whether formulas say what is minimized, and not the call's one number.
  [[nodiscard]] bool has_formula() const {
    return !problem.formula.text.empty() || problem.has_front();
  }
  [[nodiscard]] bool raises() const {
    return on_error.value_or(box.program.empty() ? OnError::raise : OnError::skip) ==
           OnError::raise;
  }

  BlackBox box;
  formula::FormulaProblem problem;
  std::vector<OutputShape> outputs;  // if they are listed
  std::optional<double> timeout;
  std::optional<OnError> on_error;
  bool is_noisy = false;
  std::optional<int> batch;
  bool is_asynchronous = false;
  std::filesystem::path earlier;
  std::vector<std::filesystem::path> inputs;  // which the history must not replace
  std::vector<std::string> without;           // see Brief
};

}  // namespace swarmfit::black_box
