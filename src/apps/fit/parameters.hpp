// A fit's parameters, of which some may be shared by all curves, or have bounds from each one's
// data.
//
// Every curve is searched in the same box. So a parameter with such bounds runs from 0 to 1 there,
// and the curve's *constants*, which its row carries, turn that into its value.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/fit/options.hpp"
#include "formula/space.hpp"

namespace swarmfit::fit {

inline constexpr int kMostParameters = 100;

using Nodes = std::function<formula::Expr(int)>;

// One of a curve's constants.
struct Slot {
  enum class Role : std::uint8_t { lower, upper, start, held };

  Role role;
  bool is_shared;
  std::optional<formula::Formula> formula;  // none for a shared parameter that a search holds
};

// The slots of a parameter, or of one element of a vector. -1 is none.
struct Placement {
  int lower = -1;
  int upper = -1;
  int start = -1;
  int held = -1;  // every free element of a shared parameter has one
};

class CurveParameters {
 public:
  // With `holds_shared`, the shared ones are constants. The slots are the same either way.
  // Throws InputError.
  CurveParameters(const FitOptions& options, bool holds_shared);

  [[nodiscard]] const formula::Space& space() const { return space_; }
  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  [[nodiscard]] const Placement& placement(std::size_t element) const {
    return placements_[element];
  }
  [[nodiscard]] bool has_data_bounds() const;

  // A parameter with bounds from the data keeps its scale.
  void drop_log_scales(std::span<const int> parameters);

  struct Defined {
    std::vector<formula::Expr> in_box;  // for each element, as the space has it
    std::vector<formula::Expr> values;
  };
  Defined define(formula::Graph& graph, formula::Scope& scope, const Nodes& axis,
                 const Nodes& constant) const;
  // Where a free element has this value.
  [[nodiscard]] double place_on_axis(std::size_t element, double value,
                                     std::span<const double> constants) const;

  // Turns the starts among a curve's constants from values into places on their axes.
  void place_starts(std::span<double> constants) const;
  // What is wrong with the bounds that they give, or nothing.
  [[nodiscard]] std::string fault_of(std::span<const double> constants) const;

 private:
  int slot_for(Slot slot);
  [[nodiscard]] formula::Expr within_bounds(std::size_t element, formula::Expr x,
                                            const Nodes& constant) const;

  std::vector<formula::Parameter> stated_;
  std::vector<bool> is_shared_;
  bool holds_shared_;
  std::vector<formula::Parameter> searched_;
  formula::Space space_;
  std::vector<Slot> slots_;
  std::vector<Placement> placements_;
};

}  // namespace swarmfit::fit
