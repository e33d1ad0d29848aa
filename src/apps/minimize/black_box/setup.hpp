// Everything about a black box's job that is settled before its first call.
#pragma once

#include "apps/minimize/black_box/brief.hpp"
#include "apps/minimize/black_box/domain.hpp"

namespace swarmfit::black_box {

struct Setup {
  // Throws InputError.
  Setup(Statement problem, const Settings& wishes);

  // Sets the points that are asked for at a time, once the ranks are known.
  void choose_batch(int ranks);
  [[nodiscard]] std::string device() const;

  Statement stated;
  Domain domain;
  Settings settings;  // the sizes that are left to the strategy stay empty
  Brief brief;
  // Without a `batch`, one search at a time asks for all that it can use, up to this many.
  std::optional<std::size_t> longest_group;
};

}  // namespace swarmfit::black_box
