#include "formats/times.hpp"

#include <algorithm>

#include "formats/cells.hpp"

namespace swarmfit::formats {
namespace {

constexpr int kMinute = 60;
constexpr int kHour = 3600;

// Takes the parts of a time from the start of a text. Any failure is remembered.
class TimeText {
 public:
  explicit TimeText(std::string_view cell)
      : rest_(cell.size() > 1 && cell.front() == '"' && cell.back() == '"'
                  ? trim(cell.substr(1, cell.size() - 2))
                  : cell) {}

  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }
  [[nodiscard]] bool is_whole() const { return is_good_ && is_at_end(); }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  void expect(std::string_view word) { is_good_ = take(word) && is_good_; }

  int number(std::size_t fewest_digits, std::size_t most_digits, int limit) {
    const std::size_t digits = std::min(count_digits(0), most_digits);
    const int value = parse_integer<int>(rest_.substr(0, digits)).value_or(limit);
    rest_.remove_prefix(digits);
    is_good_ = is_good_ && digits >= fewest_digits && value < limit;
    return value;
  }

  double seconds() {
    const int whole = number(2, 2, kMinute + 1);  // a leap second is the 60th
    if (!rest_.starts_with('.') && !rest_.starts_with(',')) return whole;
    const std::string_view fraction = rest_.substr(0, 1 + count_digits(1));
    rest_.remove_prefix(fraction.size());
    return whole + cell_number(fraction, fraction.front()).value_or(0);
  }

 private:
  [[nodiscard]] std::size_t count_digits(std::size_t from) const {
    return std::find_if_not(rest_.begin() + from, rest_.end(), is_digit) - rest_.begin() - from;
  }

  std::string_view rest_;
  bool is_good_ = true;
};

}  // namespace

std::optional<double> clock_seconds(std::string_view cell) {
  constexpr int kMostHours = 100'000;
  constexpr int kNoon = 12;
  TimeText text(cell);
  const int sign = text.take("-") ? -1 : 1;
  int hours = text.number(1, 5, kMostHours);
  text.expect(":");
  const int minutes = text.number(2, 2, kMinute);
  text.expect(":");
  const double seconds = text.seconds();
  if (hours <= kNoon && (text.take(" AM") || text.take(" am"))) hours %= kNoon;
  if (hours <= kNoon && (text.take(" PM") || text.take(" pm"))) hours = hours % kNoon + kNoon;
  if (!text.is_whole()) return std::nullopt;
  return sign * (hours * kHour + minutes * kMinute + seconds);
}

std::optional<Instant> iso_instant(std::string_view cell) {
  TimeText text(cell);
  const std::chrono::year year(text.number(4, 4, 10'000));
  text.expect("-");
  const int month = text.number(2, 2, 13);
  text.expect("-");
  const std::chrono::year_month_day date = year / month / text.number(2, 2, 32);
  double seconds = 0;
  if (text.take("T") || text.take(" ")) {
    seconds = text.number(2, 2, 25) * kHour;
    text.expect(":");
    seconds += text.number(2, 2, kMinute) * kMinute;
    if (text.take(":")) seconds += text.seconds();
    text.take(" ");
    if (const bool is_ahead = text.take("+"); is_ahead || text.take("-")) {
      int offset = text.number(2, 2, 24) * kHour;
      if (text.take(":") || !text.is_at_end()) offset += text.number(2, 2, kMinute) * kMinute;
      seconds -= is_ahead ? offset : -offset;
    } else if (!text.take("Z")) {
      text.take("UTC");
    }
  }
  if (!text.is_whole() || !date.ok()) return std::nullopt;
  return Instant{date, seconds};
}

}  // namespace swarmfit::formats
