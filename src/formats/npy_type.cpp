// Converts each of NumPy's element types, in either byte order, to a double or to text.
#include "formats/npy_type.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <filesystem>

#include "formats/broken_rows.hpp"

namespace swarmfit::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Number>
Number load_element(const char* bytes, bool swapped) {
  std::array<char, sizeof(Number)> own{};
  std::memcpy(own.data(), bytes, own.size());
  if (swapped) std::ranges::reverse(own);
  return std::bit_cast<Number>(own);
}

std::string utf8_of(const char* bytes, std::size_t characters, bool swapped) {
  std::u32string text;
  for (std::size_t i = 0; i < characters; ++i) {
    const auto c = load_element<char32_t>(bytes + 4 * i, swapped);
    if (c == 0) break;
    text += c > 0x10FFFF || (c >= 0xD800 && c < 0xE000) ? U'\uFFFD' : c;
  }
  return std::filesystem::path(text).string();  // converts UTF-32 to UTF-8
}

constexpr std::int64_t kNotATime = INT64_MIN;

// Of a code such as <M8[ms]. 0 for months and years.
double ticks_per_second(std::string_view code) {
  constexpr std::array<std::pair<std::string_view, double>, 9> kUnits{{{"8[W]", 1.0 / 604'800},
                                                                       {"8[D]", 1.0 / 86'400},
                                                                       {"8[h]", 1.0 / 3600},
                                                                       {"8[m]", 1.0 / 60},
                                                                       {"8[s]", 1},
                                                                       {"8[ms]", 1e3},
                                                                       {"8[us]", 1e6},
                                                                       {"8[ns]", 1e9},
                                                                       {"8[ps]", 1e12}}};
  for (const auto& [unit, ticks] : kUnits) {
    if (code.substr(2) == unit) return ticks;
  }
  return 0;
}

}  // namespace

template <class Number, class... Others>
void NpyType::adopt(char kind) {
  if constexpr (sizeof...(Others) > 0) adopt<Others...>(kind);
  if (code_.substr(1) != kind + std::to_string(sizeof(Number))) return;
  widen_ = [](const char* bytes, bool swapped, std::size_t count, double* into, std::size_t step) {
    const auto widen_all = [&](bool swap) {
      for (std::size_t i = 0; i < count; ++i) {
        into[i * step] =
            static_cast<double>(load_element<Number>(bytes + i * sizeof(Number), swap));
      }
    };
    swapped ? widen_all(true) : widen_all(false);
  };
  print_ = [](const char* bytes, bool swapped) {
    // fmt knows no half floats, and would print a byte as a character.
    using Printed = std::conditional_t<std::is_same_v<Number, Eigen::half>, float, Number>;
    return fmt::to_string(+static_cast<Printed>(load_element<Number>(bytes, swapped)));
  };
}

std::optional<NpyType> NpyType::parse(std::string_view code) {
  constexpr std::string_view kOrders = "<>|=";
  constexpr std::string_view kKinds = "biufcmMSUV";
  std::uint32_t length = 0;
  if (code.size() < 3 || kOrders.find(code[0]) == std::string_view::npos ||
      kKinds.find(code[1]) == std::string_view::npos ||
      std::from_chars(code.begin() + 2, code.end(), length).ec != std::errc{} || length == 0) {
    return std::nullopt;
  }
  NpyType type;
  type.code_ = code;
  type.kind_ = code[1];
  type.swapped_ = code[0] == '>';
  type.size_ = std::size_t{length} * (type.kind_ == 'U' ? 4 : 1);
  type.adopt<std::uint8_t>('b');
  type.adopt<std::int8_t, std::int16_t, std::int32_t, std::int64_t>('i');
  type.adopt<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>('u');
  type.adopt<Eigen::half, float, double>('f');
  if (type.kind_ == 'M' || type.kind_ == 'm') type.ticks_per_second_ = ticks_per_second(code);
  return type;
}

void NpyType::widen(const char* bytes, std::size_t count, double* into, std::size_t stride) const {
  if (!is_time()) {
    widen_(bytes, swapped_, count, into, stride);
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const auto ticks = load_element<std::int64_t>(bytes + i * size_, swapped_);
    // A long double holds any difference of two of them exactly.
    const auto since = static_cast<double>(static_cast<long double>(ticks) - origin_.value_or(0));
    into[i * stride] = ticks == kNotATime ? kMissing : since / ticks_per_second_;
  }
}

void NpyType::include_in_origin(std::string_view bytes) {
  for (std::size_t place = 0; is_time() && place < bytes.size(); place += size_) {
    const auto ticks = load_element<std::int64_t>(&bytes[place], swapped_);
    if (ticks != kNotATime) origin_ = std::min(ticks, origin_.value_or(ticks));
  }
}

std::string NpyType::text(const char* bytes) const {
  if (is_time()) return std::to_string(load_element<std::int64_t>(bytes, swapped_));
  if (is_number()) return print_(bytes, swapped_);
  if (kind_ == 'U') return utf8_of(bytes, size_ / 4, swapped_);
  return {bytes, std::find(bytes, bytes + size_, '\0')};
}

}  // namespace swarmfit::formats
