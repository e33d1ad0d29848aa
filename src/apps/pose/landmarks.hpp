// The landmarks of faces, and the interface of whatever reads them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/broken_rows.hpp"
#include "problem/elements.hpp"

namespace swarmfit::pose {

// Consecutive faces of a file.
struct Faces {
  std::vector<std::string> ids;
  std::vector<double> coordinates;   // x0, y0, x1, y1, ... for each face; NaN where one is missing
  std::vector<std::uint8_t> broken;  // 1 for a row that could not be read

  // Each of these is empty if the file does not have it.
  std::vector<double> confidences;  // from 0 to 1, for each landmark of each face
  std::vector<double> image_sizes;  // width and height for each face; NaN where they are unknown
  std::vector<double> frames;       // for each face; NaN where it is unknown
  std::vector<double> times;        // the same, in seconds
  std::vector<std::string> persons;

  // Keeps the memory.
  void clear() {
    ids.clear();
    coordinates.clear();
    broken.clear();
    confidences.clear();
    image_sizes.clear();
    frames.clear();
    times.clear();
    persons.clear();
  }

  void serialize(auto& archive) {
    archive(ids, coordinates, broken, confidences, image_sizes, frames, times, persons);
  }
};

// Appends faces [first, last) of `from`.
inline void append_faces(const Faces& from, std::size_t first, std::size_t last, Faces& to) {
  if (first == last) return;
  const auto append = [&](const auto& source, auto& target) {
    const std::size_t width = source.size() / from.ids.size();
    target.insert(target.end(), source.data() + first * width, source.data() + last * width);
  };
  append(from.ids, to.ids);
  append(from.coordinates, to.coordinates);
  append(from.broken, to.broken);
  append(from.confidences, to.confidences);
  append(from.image_sizes, to.image_sizes);
  append(from.frames, to.frames);
  append(from.times, to.times);
  append(from.persons, to.persons);
}

// Consecutive faces whose numbers may still be in their file, or be text. That leaves the costly
// part of reading to whichever thread or rank solves them.
struct FaceBlock {
  std::size_t first = 0;  // in the file
  std::size_t count = 0;
  bool is_decoded = false;
  Faces faces;
  // The rows of a table, with the end and the line of each.
  std::string text;
  std::vector<std::pair<std::size_t, std::size_t>> rows;
  // What is wrong with the first few broken faces, once they are decoded.
  std::vector<std::string> faults;

  void serialize(auto& archive) {
    archive(first, count, is_decoded, text, rows);
    if (is_decoded) archive(faces);
  }
};

// Landmarks are read a block at a time, so that memory does not grow with the file.
class LandmarkSource {
 public:
  virtual ~LandmarkSource() = default;

  // What messages call this source.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int points() const { return points_; }
  // Whether the format itself says that coordinates are shares of the image's width and height.
  [[nodiscard]] bool normalized() const { return normalized_; }
  void mark_normalized() { normalized_ = true; }
  // Whether the file is dlib's, whose five points are not the usual five.
  [[nodiscard]] bool is_from_dlib() const { return is_from_dlib_; }
  void mark_from_dlib() { is_from_dlib_ = true; }
  // Whether it is one frame of a video, whose people may have no names.
  [[nodiscard]] bool is_one_frame() const { return is_one_frame_; }
  void mark_one_frame() { is_one_frame_ = true; }
  // Exact for small files, close for large ones, and the same every time for the same file.
  [[nodiscard]] std::size_t expected_faces() const { return expected_faces_; }
  // Whether that is exact at any size.
  [[nodiscard]] virtual bool is_counted() const { return false; }

  // Replaces the content of the block with the next `most` faces, or as many as are left.
  void take(std::size_t most, FaceBlock& block) {
    block.first = taken_;
    block.faults.clear();
    const std::size_t peeked = peeked_.ids.size() - std::min(taken_, peeked_.ids.size());
    if (peeked == 0) {
      take_next(most, block);
    } else {
      const std::size_t count = std::min(most, peeked);
      FaceBlock more;
      more.first = taken_ + count;
      if (count < most) take_next(most - count, more);
      decode(more);
      block.faces.clear();
      append_faces(peeked_, taken_, taken_ + count, block.faces);
      append_faces(more.faces, 0, more.count, block.faces);
      block.count = count + more.count;
      block.is_decoded = true;
      block.faults = std::move(more.faults);
    }
    taken_ += block.count;
  }

  // Fills in the block's faces and faults, unless it has them. Any thread or rank may call it.
  const Faces& decode(FaceBlock& block) const {
    if (std::exchange(block.is_decoded, true)) return block.faces;
    block.count == 0 ? block.faces.clear() : decode_faces(block);
    return block.faces;
  }

  // The block's coordinates as they lie, if it has nothing else and its faces are just numbered.
  [[nodiscard]] virtual std::optional<Elements> elements(const FaceBlock& /*block*/) const {
    return {};
  }

  // Call it once for each block that may have a broken face, in the order of the file.
  void warn_of_faults(FaceBlock& block) {
    if (broken_rows_.is_silent()) return;
    decode(block);
    for (const std::string& fault : block.faults) broken_rows_.report([&] { return fault; });
  }

  // All three in turn.
  void read(std::size_t most, Faces& faces) {
    FaceBlock block;
    block.faces = std::move(faces);
    take(most, block);
    decode(block);
    warn_of_faults(block);
    faces = std::move(block.faces);
  }

  // The first `most` faces, which `read` will still return. Call it before `read`.
  Faces peek(std::size_t most) {
    Faces first;
    read(most, first);
    if (first.ids.size() > peeked_.ids.size()) peeked_ = first;
    taken_ = 0;
    expected_faces_ = std::max(expected_faces_, first.ids.size());
    return first;
  }

 protected:
  explicit LandmarkSource(formats::Warn warn = {}) : broken_rows_(std::move(warn)) {}

  // A source overrides either `read_next`, or the two that follow it. Each is for the faces that
  // nobody has peeked at.
  virtual void read_next(std::size_t /*most*/, Faces& /*faces*/) {}
  virtual void take_next(std::size_t most, FaceBlock& block) {
    read_next(most, block.faces);
    block.count = block.faces.ids.size();
    block.is_decoded = true;
  }
  virtual void decode_faces(FaceBlock& /*block*/) const {}

  static void add_fault(FaceBlock& block, const auto& describe) {
    if (block.faults.size() <= formats::BrokenRows::kMostWarnings)
      block.faults.push_back(describe());
  }

  // For the constructors of derived classes.
  void describe(std::string name, std::size_t points, std::size_t expected_faces) {
    name_ = std::move(name);
    points_ = static_cast<int>(points);
    expected_faces_ = expected_faces;
  }

 private:
  std::string name_;
  int points_ = 0;
  bool normalized_ = false;
  bool is_from_dlib_ = false;
  bool is_one_frame_ = false;
  std::size_t expected_faces_ = 0;
  Faces peeked_;
  std::size_t taken_ = 0;
  formats::BrokenRows broken_rows_;
};

}  // namespace swarmfit::pose
