// The methods that the default strategy can run after a search's opening swarm. To add one, write
// a `GlobalMethod` (methods/method.hpp), and name it in the list below.
#pragma once

#include <array>
#include <cereal/types/variant.hpp>
#include <cstddef>
#include <utility>
#include <variant>

#include "methods/branching.hpp"
#include "methods/cmaes.hpp"
#include "methods/coordinate_search.hpp"
#include "methods/minima_swarm.hpp"

namespace swarmfit::minimization {

template <GlobalMethod... Each>
struct MethodList {
  using State = std::variant<Each...>;
  static constexpr std::array kTraits{Each::kTraits...};

  static State start(std::size_t index, MethodStart from) {
    constexpr std::array kMakers{
        +[](MethodStart start) { return State(Each(std::move(start))); }...};
    return kMakers.at(index)(std::move(from));
  }
};

using Methods = MethodList<Cmaes, CoordinateSearch, MinimaSwarm, Branching>;

// Places in that list.
inline constexpr int kNoMethod = -1;
inline constexpr int kCmaes = 0;
inline constexpr int kMinima = 2;
inline constexpr int kBranching = 3;

}  // namespace swarmfit::minimization
