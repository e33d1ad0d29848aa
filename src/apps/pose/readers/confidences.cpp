#include "apps/pose/readers/confidences.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

namespace swarmfit::pose::readers {
namespace {

class WithConfidences final : public LandmarkSource {
 public:
  WithConfidences(std::unique_ptr<LandmarkSource> source, formats::NpyFile array)
      : source_(std::move(source)), array_(std::move(array)) {
    if (array_.is_structured()) array_.refuse("expected a plain array, without named fields");
    array_.require_numbers(array_.fields().front());
    std::vector<std::size_t> shape = array_.shape();
    if (shape.size() > 1 && shape.back() == 1) shape.pop_back();
    if (shape.empty() || shape.size() > 2 || std::cmp_not_equal(shape.back(), source_->points())) {
      array_.refuse(fmt::format("the array's shape is ({0}); expected (faces, {1}) or ({1})",
                                fmt::join(array_.shape(), ", "), source_->points()));
    }
    if (shape.size() == 2) rows_ = shape[0];
    if (source_->is_counted()) check_count(source_->expected_faces(), true);
    describe(source_->name(), source_->points(), source_->expected_faces());
    if (source_->normalized()) mark_normalized();
    if (source_->is_from_dlib()) mark_from_dlib();
  }

  [[nodiscard]] bool is_counted() const override { return source_->is_counted(); }

 private:
  void check_count(std::size_t faces, bool are_all) const {
    if (!rows_ || faces == *rows_ || (faces < *rows_ && !are_all)) return;
    array_.refuse(fmt::format("has confidences for {} faces, but {} has {}", *rows_,
                              source_->name(), are_all ? std::to_string(faces) : "more"));
  }

  void read_next(std::size_t most, Faces& faces) override {
    source_->read(most, faces);
    const std::size_t count = faces.ids.size();
    check_count(next_ + count, count < most);
    const std::size_t points = this->points();
    const bool is_by_column = rows_ && array_.fortran_order();
    const formats::NpyField& field = array_.fields().front();
    faces.confidences.resize(count * points);
    for (std::size_t point = 0; is_by_column && count > 0 && point < points; ++point) {
      array_.read_numbers(field, point * rows_.value_or(0) + next_, count,
                          &faces.confidences[point], points);
    }
    for (std::size_t face = 0; !is_by_column && face < count; ++face) {
      array_.read_numbers(field, rows_ ? (next_ + face) * points : 0, points,
                          &faces.confidences[face * points]);
    }
    next_ += count;
  }

  std::unique_ptr<LandmarkSource> source_;
  formats::NpyFile array_;
  std::optional<std::size_t> rows_;  // empty if one row serves every face
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<LandmarkSource> with_confidences(std::unique_ptr<LandmarkSource> source,
                                                 formats::NpyFile confidences) {
  return std::make_unique<WithConfidences>(std::move(source), std::move(confidences));
}

}  // namespace swarmfit::pose::readers
