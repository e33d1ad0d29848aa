// Landmarks in a NumPy array file.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>

#include "swarmfit/core/error.hpp"
#include "swarmfit/io/input_file.hpp"
#include "swarmfit/io/landmark_formats.hpp"
#include "swarmfit/core/text.hpp"

namespace swarmfit {
namespace {

static_assert(std::endian::native == std::endian::little);

// Widens `count` consecutive values into every `stride`th double.
using Widen = void (*)(const char* bytes, std::size_t count, double* into, std::size_t stride);

template <class Number>
void widen(const char* bytes, std::size_t count, double* into, std::size_t stride) {
  for (std::size_t i = 0; i < count; ++i) {
    Number value{};
    std::memcpy(&value, bytes + (i * sizeof value), sizeof value);
    into[i * stride] = static_cast<double>(value);
  }
}

struct ElementType {
  std::string_view code;
  std::size_t size = 0;
  Widen widen = nullptr;
};

template <class Number>
constexpr ElementType element_type(std::string_view code) {
  return {.code = code, .size = sizeof(Number), .widen = widen<Number>};
}

constexpr std::array kElementTypes{
    element_type<float>("<f4"),        element_type<double>("<f8"),
    element_type<std::int8_t>("|i1"),  element_type<std::uint8_t>("|u1"),
    element_type<std::int16_t>("<i2"), element_type<std::uint16_t>("<u2"),
    element_type<std::int32_t>("<i4"), element_type<std::uint32_t>("<u4"),
    element_type<std::int64_t>("<i8"), element_type<std::uint64_t>("<u8")};

// In the header, a Python dictionary: what stands between `open` and `close` after `key`.
std::string_view header_value(std::string_view header, std::string_view key, char open,
                              char close) {
  const std::size_t at = header.find(key);
  if (at == std::string_view::npos) return {};
  const std::size_t start = header.find(open, at + key.size());
  if (start == std::string_view::npos) return {};
  const std::string_view rest = header.substr(start + 1);
  return trim(rest.substr(0, rest.find(close)));
}

std::vector<std::size_t> parse_shape(std::string_view text) {
  std::vector<std::size_t> shape;
  const char* at = text.begin();
  while ((at = std::find_if(at, text.end(), is_digit)) != text.end()) {
    at = std::from_chars(at, text.end(), shape.emplace_back()).ptr;
  }
  return shape;
}

class LandmarkNpy final : public LandmarkSource {
 public:
  LandmarkNpy(const std::filesystem::path& file, Warn warn)
      : name_(file.string()), stream_(open_input(file)), broken_rows_(std::move(warn)) {
    const std::string header = read_header();
    set_type(header_value(header, "'descr'", '\'', '\''));
    set_shape(parse_shape(header_value(header, "'shape'", '(', ')')));
    fortran_order_ = header_value(header, "'fortran_order'", ':', ',') == "True";

    data_start_ = stream_.tellg();
    const std::streamoff end = stream_.seekg(0, std::ios::end).tellg();
    if (end < 0) refuse("an array must be a file, not a pipe");
    const std::size_t whole_faces = (end - data_start_) / (2 * points_ * type_.size);
    if (whole_faces < faces_) {
      refuse(fmt::format("the file is cut short: it holds {} of {} faces", whole_faces, faces_));
    }
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] int points() const override { return static_cast<int>(points_); }
  [[nodiscard]] std::size_t expected_faces() const override { return faces_; }

  void read(std::size_t most, Faces& faces) override {
    const std::size_t count = std::min(most, faces_ - next_face_);
    const std::size_t stride = 2 * points_;
    faces.ids.resize(count);
    faces.broken.assign(count, 0);
    faces.coordinates.resize(count * stride);
    if (count == 0) return;

    if (fortran_order_) {
      for (std::size_t i = 0; i < stride; ++i) {
        const std::size_t column = has_xy_axis_ ? (i / 2) + (i % 2 * points_) : i;
        read_values((column * faces_) + next_face_, count, &faces.coordinates[i], stride);
      }
    } else {
      read_values(next_face_ * stride, count * stride, faces.coordinates.data(), 1);
    }

    for (std::size_t i = 0; i < count; ++i, ++next_face_) {
      faces.ids[i] = std::to_string(next_face_);
      const auto coordinates = std::span(faces.coordinates).subspan(i * stride, stride);
      drop_half_points(coordinates);
      if (std::ranges::none_of(coordinates, [](double value) { return std::isinf(value); }))
        continue;
      std::ranges::fill(coordinates, kMissing);
      faces.broken[i] = 1;
      broken_rows_.report(
          [&] { return fmt::format("{}: face {} has an infinite value", name_, next_face_); });
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", name_, cause));
  }

  std::string read_exactly(std::size_t count) {
    std::string bytes(count, '\0');
    if (read_bytes(stream_, bytes, name_) < count) refuse("this is not a whole .npy file");
    return bytes;
  }

  std::string read_header() {
    constexpr std::string_view kMagic = "\x93NUMPY";
    constexpr std::uint32_t kLongestHeader = 65'535;
    const std::string start = read_exactly(kMagic.size() + 2);
    if (!start.starts_with(kMagic)) refuse("this is not a .npy file");
    const bool first_version = start[kMagic.size()] == 1;
    const std::string length_bytes = read_exactly(first_version ? 2 : 4);
    std::uint32_t length = 0;
    std::memcpy(&length, length_bytes.data(), length_bytes.size());
    if (length > kLongestHeader) refuse("the .npy header is damaged");
    return read_exactly(length);
  }

  void set_type(std::string_view code) {
    const auto* const type = std::ranges::find(kElementTypes, code, &ElementType::code);
    if (type == kElementTypes.end()) {
      refuse(fmt::format("cannot read an array of type '{}'; save it with .astype('float32')",
                         excerpt(code)));
    }
    type_ = *type;
  }

  void set_shape(const std::vector<std::size_t>& shape) {
    has_xy_axis_ = (shape.size() == 2 || shape.size() == 3) && shape.back() == 2;
    if (has_xy_axis_) {
      faces_ = shape.size() == 3 ? shape[0] : 1;
      points_ = shape[shape.size() - 2];
    } else if (shape.size() == 2 && shape[1] % 2 == 0) {
      faces_ = shape[0];
      points_ = shape[1] / 2;
    } else {
      refuse(fmt::format(
          "the array's shape is ({}); expected (faces, points, 2), (faces, 2 * points) or "
          "(points, 2)",
          fmt::join(shape, ", ")));
    }
    if (faces_ == 0 || points_ == 0) refuse("no faces found: the array is empty");
    if (points_ > kMostPoints) {
      refuse(fmt::format("{} points to a face is over the limit of {}", points_, kMostPoints));
    }
  }

  // In pieces that stay in the cache between the read and the widening.
  void read_values(std::size_t first, std::size_t count, double* into, std::size_t stride) {
    constexpr std::size_t kPiece = 16'384;
    stream_.seekg(data_start_ + static_cast<std::streamoff>(first * type_.size));
    for (std::size_t done = 0; done < count; done += kPiece) {
      const std::size_t values = std::min(kPiece, count - done);
      type_.widen(read_exactly(values * type_.size).data(), values, into + (done * stride), stride);
    }
  }

  std::string name_;
  std::ifstream stream_;
  BrokenRows broken_rows_;
  ElementType type_;
  std::streamoff data_start_ = 0;
  std::size_t faces_ = 0;
  std::size_t points_ = 0;
  std::size_t next_face_ = 0;
  bool has_xy_axis_ = false;
  bool fortran_order_ = false;
};

}  // namespace

std::unique_ptr<LandmarkSource> open_landmark_npy(const std::filesystem::path& file, Warn warn) {
  return std::make_unique<LandmarkNpy>(file, std::move(warn));
}

}  // namespace swarmfit
