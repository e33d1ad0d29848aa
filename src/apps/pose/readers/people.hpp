// Follows people from frame to frame by where their faces are, for a detector that does not.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "portable/models/camera.hpp"

namespace swarmfit::pose::readers {

class People {
 public:
  // Gives a number to each face of the next frame whose person is empty.
  void name(Faces& frame);

 private:
  struct Place {
    Point2 centre{};
    double radius = 0;  // 0 for a face without landmarks
  };
  struct Person {
    std::size_t number = 0;
    Place place;
    std::size_t frame = 0;  // in which they were last seen
  };

  static Place place_of(const Faces& frame, std::size_t face);

  std::vector<Person> known_;
  std::size_t numbers_ = 0;
  std::size_t frame_ = 0;
};

// If the source is one frame of a video, the same with a name for each person.
std::unique_ptr<LandmarkSource> with_people(std::unique_ptr<LandmarkSource> source, People& people);

}  // namespace swarmfit::pose::readers
