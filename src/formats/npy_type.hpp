// NumPy's element types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace swarmfit::formats {

// A plain array in C order, which a caller of the library owns.
struct MemoryArray {
  const char* bytes = nullptr;
  std::string type;
  std::vector<std::size_t> shape;
  // For an array on a GPU, whose bytes only this can read. Any thread may call it.
  std::function<void(const char* from, std::span<char> into)> download = nullptr;

  // A copy of some of its bytes.
  [[nodiscard]] std::string read(std::size_t place, std::size_t count) const {
    if (!download) return {bytes + place, count};
    std::string copy(count, '\0');
    download(bytes + place, copy);
    return copy;
  }
};

class NpyType {
 public:
  // From a code such as <f4. Nothing if its size is unknown, as for Python objects.
  static std::optional<NpyType> parse(std::string_view code);

  [[nodiscard]] const std::string& code() const { return code_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] char kind() const { return kind_; }
  [[nodiscard]] bool is_swapped() const { return swapped_; }
  [[nodiscard]] bool is_number() const { return widen_ != nullptr || is_time(); }
  // A datetime64 or a timedelta64, whose units are all equally long.
  [[nodiscard]] bool is_time() const { return ticks_per_second_ > 0; }
  [[nodiscard]] bool is_text() const { return kind_ == 'S' || kind_ == 'U'; }

  // Widens `count` consecutive numbers into every `stride`th double. Times become seconds.
  void widen(const char* bytes, std::size_t count, double* into, std::size_t stride) const;
  // Makes times count from the earliest of these and of those before.
  void include_in_origin(std::string_view bytes);
  // A text in UTF-8, or a number with all its digits.
  [[nodiscard]] std::string text(const char* bytes) const;

 private:
  using Widen = void (*)(const char*, bool, std::size_t, double*, std::size_t);
  using Print = std::string (*)(const char*, bool);

  // Takes the conversions of the type that has this size, if the kind is its own.
  template <class Number, class... Others>
  void adopt(char kind);

  std::string code_;
  char kind_ = 0;
  bool swapped_ = false;
  std::size_t size_ = 0;
  double ticks_per_second_ = 0;
  std::optional<std::int64_t> origin_;
  Widen widen_ = nullptr;
  Print print_ = nullptr;
};

}  // namespace swarmfit::formats
