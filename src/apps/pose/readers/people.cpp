// The nearest pair of a face and a known person is matched first, then the nearest of the rest.
#include "apps/pose/readers/people.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "apps/pose/face_list.hpp"
#include "base/median.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::size_t kFramesRemembered = 30;
constexpr std::size_t kMostPeopleRemembered = 1024;
constexpr double kFarthestMove = 4;  // in radii of the face

}  // namespace

People::Place People::place_of(const Faces& frame, std::size_t face) {
  const std::size_t width = frame.coordinates.size() / frame.ids.size();
  std::vector<Point2> points;
  for (std::size_t i = face * width; i < (face + 1) * width; i += 2) {
    if (std::isfinite(frame.coordinates[i])) {
      points.push_back({frame.coordinates[i], frame.coordinates[i + 1]});
    }
  }
  if (points.empty()) return {};
  const auto median_of = [&](const auto& part) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), part);
    return median_in_place(values);
  };
  const Point2 centre{median_of(&Point2::x), median_of(&Point2::y)};
  return {centre, std::sqrt(median_of([&](Point2 p) { return squared_length(p - centre); }))};
}

void People::name(Faces& frame) {
  ++frame_;
  std::erase_if(known_,
                [&](const Person& person) { return frame_ - person.frame > kFramesRemembered; });
  std::vector<Place> places(frame.persons.size());
  std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
  for (std::size_t face = 0; face < places.size(); ++face) {
    if (!frame.persons[face].empty()) continue;
    const Place& place = places[face] = place_of(frame, face);
    for (std::size_t i = 0; place.radius > 0 && i < known_.size(); ++i) {
      const double distance = std::sqrt(squared_length(place.centre - known_[i].place.centre));
      // One person who is alone in both frames stays the same, however far they jump.
      const bool is_alone = places.size() == 1 && known_.size() == 1;
      if (is_alone || distance < kFarthestMove * place.radius)
        pairs.emplace_back(distance, face, i);
    }
  }
  std::ranges::sort(pairs);
  for (const auto& [distance, face, i] : pairs) {
    if (!frame.persons[face].empty() || known_[i].frame == frame_) continue;
    known_[i] = {known_[i].number, places[face], frame_};
    frame.persons[face] = std::to_string(known_[i].number);
  }

  for (std::size_t face = 0; face < places.size(); ++face) {
    if (!frame.persons[face].empty() || places[face].radius == 0) continue;
    if (known_.size() < kMostPeopleRemembered) known_.push_back({numbers_, places[face], frame_});
    frame.persons[face] = std::to_string(numbers_++);
  }
  // A face without landmarks is a lost frame of someone who is not in this one.
  auto absent = known_.begin();
  std::size_t unused = numbers_;
  for (std::string& person : frame.persons) {
    if (!person.empty()) continue;
    absent = std::find_if(absent, known_.end(),
                          [&](const Person& known) { return known.frame < frame_; });
    person = std::to_string(absent == known_.end() ? unused++ : absent++->number);
  }
}

std::unique_ptr<LandmarkSource> with_people(std::unique_ptr<LandmarkSource> source,
                                            People& people) {
  if (!source->is_one_frame()) return source;
  Faces frame;
  source->read(source->expected_faces(), frame);
  people.name(frame);
  auto named = std::make_unique<FaceList>(source->name(), source->points(), std::move(frame));
  if (source->normalized()) named->mark_normalized();
  return named;
}

}  // namespace swarmfit::pose::readers
