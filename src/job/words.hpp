// The words that jobs and results use for the choices in the common settings.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "portable/methods/choices.hpp"
#include "problem/settings.hpp"

namespace swarmfit::job {

template <class Choice>
struct Word {
  std::string_view text;
  Choice choice;
};

template <class Choice, std::size_t kCount>
std::string word_for(Choice choice, const std::array<Word<Choice>, kCount>& words) {
  const auto word = std::ranges::find(words, choice, &Word<Choice>::choice);
  return std::string(word == words.end() ? "" : word->text);
}

template <class Choice>
inline constexpr auto kWords = nullptr;

// NOLINTBEGIN(modernize-use-designated-initializers): these read as tables
template <>
inline constexpr auto kWords<DeviceKind> =
    std::to_array<Word<DeviceKind>>({{"auto", DeviceKind::automatic},
                                     {"reference", DeviceKind::reference},
                                     {"cpu", DeviceKind::cpu},
                                     {"cuda", DeviceKind::cuda}});
template <>
inline constexpr auto kWords<Precision> =
    std::to_array<Word<Precision>>({{"auto", Precision::automatic},
                                    {"float32", Precision::float32},
                                    {"float64", Precision::float64}});
template <>
inline constexpr auto kWords<Strategy> =
    std::to_array<Word<Strategy>>({{"auto", Strategy::automatic}, {"plain", Strategy::plain}});
template <>
inline constexpr auto kWords<Rule> =
    std::to_array<Word<Rule>>({{"inertia", Rule::inertia},
                               {"constriction", Rule::constriction},
                               {"fully_informed", Rule::fully_informed},
                               {"comprehensive", Rule::comprehensive},
                               {"competitive", Rule::competitive}});
template <>
inline constexpr auto kWords<Topology> =
    std::to_array<Word<Topology>>({{"global", Topology::global},
                                   {"ring", Topology::ring},
                                   {"von_neumann", Topology::von_neumann},
                                   {"random", Topology::random}});
template <>
inline constexpr auto kWords<Boundary> = std::to_array<Word<Boundary>>(
    {{"clamp", Boundary::clamp}, {"reflect", Boundary::reflect}, {"wrap", Boundary::wrap}});
// NOLINTEND(modernize-use-designated-initializers)

template <class Choice>
concept HasWords = requires { kWords<Choice>.size(); };

template <HasWords Choice>
std::string to_string(Choice choice) {
  return word_for(choice, kWords<Choice>);
}

inline std::string to_string(Device device) {
  const bool numbered = device.kind == DeviceKind::cuda && device.index != 0;
  const std::string kind = to_string(device.kind);
  return numbered ? kind + ':' + std::to_string(device.index) : kind;
}

}  // namespace swarmfit::job
