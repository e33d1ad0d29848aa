// From a face's landmarks to its row for the back ends: see portable/models/pose.hpp.
#pragma once

#include <span>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/setup.hpp"
#include "problem/status.hpp"

namespace swarmfit::pose {

// One for each thread.
class RowPacker {
 public:
  explicit RowPacker(const PoseSetup& setup) : setup_(setup) {}

  // Returns what is known of the face's status before it is solved.
  Status pack(const Faces& faces, std::size_t face, std::span<double> row);

 private:
  struct Landmark {
    int index;
    double u;
    double v;
    double weight;
  };

  struct Extent {
    double u;
    double v;
    double radius;
  };

  bool collect(const Faces& faces, std::size_t face);
  void weigh(std::span<const double> confidences);
  void remove_distortion(const Calibration& calibration);
  Extent measure();
  [[nodiscard]] bool on_a_line() const;
  void place_by_rotation(const Extent& extent, double focal, double* placement) const;
  void place_in_ranges(const Extent& extent, double* placement) const;

  const PoseSetup& setup_;
  Pinhole camera_{};  // of the face in hand
  std::vector<Landmark> seen_;
  std::vector<double> scratch_;
};

}  // namespace swarmfit::pose
