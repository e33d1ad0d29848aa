// Landmarks in a NumPy array file.
#include <algorithm>

#include "apps/pose/readers/landmark_formats.hpp"
#include "base/finite.hpp"

namespace swarmfit::pose::readers {
namespace {

class LandmarkNpy final : public LandmarkSource {
 public:
  LandmarkNpy(formats::NpyFile file, const formats::Warn& warn)
      : LandmarkSource(warn), file_(std::move(file)) {
    if (file_.is_structured()) file_.refuse("expected a plain array, without named fields");
    file_.require_numbers(file_.fields().front());
    set_shape(file_.shape());
    describe(file_.name(), points_, faces_);
  }

  [[nodiscard]] bool is_counted() const override { return true; }

  [[nodiscard]] std::optional<Elements> elements(const FaceBlock& block) const override {
    const formats::NpyField& field = file_.fields().front();
    if (!file_.is_plain(field) || axes_ != 2) return {};
    return file_.elements(field, block.first * 2 * points_, block.count * 2 * points_);
  }

 private:
  void take_next(std::size_t most, FaceBlock& block) override {
    block.count = std::min(most, faces_ - block.first);
    block.is_decoded = false;
  }

  void decode_faces(FaceBlock& block) const override {
    Faces& faces = block.faces;
    const std::size_t count = block.count;
    const std::size_t stride = 2 * points_;
    faces.ids.resize(count);
    faces.broken.assign(count, 0);
    faces.coordinates.resize(count * stride);

    const formats::NpyField& field = file_.fields().front();
    if (file_.fortran_order()) {
      for (std::size_t i = 0; i < stride; ++i) {
        const std::size_t column = has_xy_axis_ ? (i / 2) + (i % 2 * points_) : i;
        file_.read_numbers(field, (column * faces_) + block.first, count, &faces.coordinates[i],
                           stride);
      }
    } else {
      std::vector<double>& numbers = faces.coordinates;
      numbers.resize(count * points_ * axes_);
      file_.read_numbers(field, block.first * points_ * axes_, numbers.size(), numbers.data());
      for (std::size_t i = 0; axes_ > 2 && i < count * stride; ++i) {
        numbers[i] = numbers[i / 2 * axes_ + i % 2];
      }
      numbers.resize(count * stride);
    }

    for (std::size_t i = 0; i < count; ++i) {
      faces.ids[i] = std::to_string(block.first + i);
      const auto coordinates = std::span(faces.coordinates).subspan(i * stride, stride);
      if (are_finite(coordinates)) continue;
      drop_half_points(coordinates);
      if (std::ranges::none_of(coordinates, [](double value) { return std::isinf(value); }))
        continue;
      std::ranges::fill(coordinates, formats::kMissing);
      faces.broken[i] = 1;
      add_fault(block, [&] {
        return fmt::format("{}: face {} has an infinite value", name(), faces.ids[i]);
      });
    }
  }

  void set_shape(std::vector<std::size_t> shape) {
    // OpenCV wraps each point in an axis of its own.
    if (shape.size() > 2 && shape[shape.size() - 2] == 1 && shape.back() <= 3)
      shape.erase(shape.end() - 2);
    has_xy_axis_ =
        (shape.size() == 2 || shape.size() == 3) && (shape.back() == 2 || shape.back() == 3);
    if (has_xy_axis_) {
      axes_ = shape.back();
      faces_ = shape.size() == 3 ? shape[0] : 1;
      points_ = shape[shape.size() - 2];
    } else if (shape.size() == 2 && shape[1] % 2 == 0) {
      faces_ = shape[0];
      points_ = shape[1] / 2;
    } else {
      refuse(file_.name(),
             "the array's shape is ({}); expected (faces, points, 2), (faces, 2 * points) or "
             "(points, 2)",
             fmt::join(file_.shape(), ", "));
    }
    if (points_ == 0) file_.refuse("no faces found: the array is empty");
    check_point_count(file_.name(), points_);
  }

  formats::NpyFile file_;
  std::size_t faces_ = 0;
  std::size_t points_ = 0;
  std::size_t axes_ = 2;  // a third, such as MediaPipe's z, is not read
  bool has_xy_axis_ = false;
};

}  // namespace

std::unique_ptr<LandmarkSource> open_landmark_npy(formats::NpyFile file,
                                                  const formats::Warn& warn) {
  return std::make_unique<LandmarkNpy>(std::move(file), warn);
}

}  // namespace swarmfit::pose::readers
