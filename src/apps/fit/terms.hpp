// The terms of a model that is a sum, such as its peaks or its decays.
#pragma once

#include <span>
#include <vector>

#include "formula/graph.hpp"
#include "portable/models/fit_polish.hpp"
#include "portable/numeric/random.hpp"

namespace swarmfit::fit {

class Terms {
 public:
  using Coordinates = std::vector<int>;

  Terms() = default;
  // Each observable has a curve, and may have a sigma. They read each coordinate as a scalar. The
  // swarm moves the first `searched`.
  Terms(std::span<const formula::Expr> curves, std::span<const formula::Expr> sigmas,
        std::vector<Bounds> bounds, int searched);

  // The terms that have a searched coordinate of their own.
  [[nodiscard]] int count() const { return static_cast<int>(searched_.size()); }

  // Turns the searched coordinates of a fit into those that its hop of this number holds. The swarm
  // is to find the ones that are NaN.
  void hop(int number, const Stream& stream, std::span<double> held) const;

  // Whether a record leaves one of those terms uncertain, given the variance of the noise. Such a
  // term may be in the wrong place, and shares a shallow valley with other minima.
  [[nodiscard]] bool has_loose_term(std::span<const double> record, double noise) const;

  // Exchanges like terms of a record, so that they are nearest to the starts, or
  // else have the lower parameters first, where amplitudes count last. Each keeps to its bounds.
  void put_in_order(std::span<double> record, std::span<const double> starts) const;

 private:
  void release(int term, std::span<double> held) const;
  void split(int term, int other, const Stream& stream, std::span<double> held) const;
  [[nodiscard]] int nearest(int term, std::span<const double> held) const;
  [[nodiscard]] bool wants_swap(const Coordinates& one, const Coordinates& other,
                                std::span<const double> x, std::span<const double> starts) const;

  std::vector<Bounds> bounds_;
  std::vector<bool> is_amplitude_;       // for each coordinate: its term is linear in it
  std::vector<Coordinates> searched_;    // of each term
  Coordinates own_;                      // of all those terms, with the linear ones
  std::vector<std::vector<int>> alike_;  // for each term, the others of its shape
  // Terms that differ only in their own coordinates, which are listed in corresponding order.
  std::vector<std::vector<Coordinates>> families_;
};

}  // namespace swarmfit::fit
