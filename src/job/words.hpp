// What jobs and results call each choice.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "apps/fit/options.hpp"
#include "apps/pose/options.hpp"
#include "apps/pose/readers/landmark_file.hpp"
#include "apps/pose/readers/model_source.hpp"
#include "portable/methods/choices.hpp"
#include "problem/settings.hpp"

namespace swarmfit::job {

template <class Choice>
struct Word {
  std::string_view text;
  Choice choice;
};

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
template <>
inline constexpr auto kWords<Loss> = std::to_array<Word<Loss>>(
    {{"cauchy", Loss::cauchy}, {"huber", Loss::huber}, {"squares", Loss::squares}});
template <>
inline constexpr auto kWords<fit::FitLoss> =
    std::to_array<Word<fit::FitLoss>>({{"squares", fit::FitLoss::squares},
                                       {"huber", fit::FitLoss::huber},
                                       {"poisson", fit::FitLoss::poisson}});
template <>
inline constexpr auto kWords<formula::Scale> = std::to_array<Word<formula::Scale>>(
    {{"linear", formula::Scale::linear}, {"log", formula::Scale::log}});
template <>
inline constexpr auto kWords<pose::PoseSearch> = std::to_array<Word<pose::PoseSearch>>(
    {{"auto", pose::PoseSearch::automatic}, {"all", pose::PoseSearch::all}});
template <>
inline constexpr auto kWords<pose::AngleConvention> =
    std::to_array<Word<pose::AngleConvention>>({{"swarmfit", pose::AngleConvention::swarmfit},
                                                {"aflw", pose::AngleConvention::aflw},
                                                {"openface", pose::AngleConvention::openface}});
template <>
inline constexpr auto kWords<pose::readers::Units> =
    std::to_array<Word<pose::readers::Units>>({{"mm", pose::readers::Units::mm},
                                               {"cm", pose::readers::Units::cm},
                                               {"m", pose::readers::Units::m},
                                               {"in", pose::readers::Units::inch}});
template <>
inline constexpr auto kWords<pose::readers::Axes> =
    std::to_array<Word<pose::readers::Axes>>({{"y_down", pose::readers::Axes::y_down},
                                              {"y_up", pose::readers::Axes::y_up},
                                              {"z_up", pose::readers::Axes::z_up}});
template <>
inline constexpr auto kWords<pose::readers::LandmarkFormat> =
    std::to_array<Word<pose::readers::LandmarkFormat>>(
        {{"auto", pose::readers::LandmarkFormat::automatic},
         {"csv", pose::readers::LandmarkFormat::csv},
         {"npy", pose::readers::LandmarkFormat::npy},
         {"pts", pose::readers::LandmarkFormat::pts},
         {"dlib", pose::readers::LandmarkFormat::dlib},
         {"openface", pose::readers::LandmarkFormat::openface},
         {"celeba", pose::readers::LandmarkFormat::celeba},
         {"wflw", pose::readers::LandmarkFormat::wflw},
         {"coco", pose::readers::LandmarkFormat::coco},
         {"openpose", pose::readers::LandmarkFormat::openpose},
         {"mediapipe", pose::readers::LandmarkFormat::mediapipe}});
// Only the test functions: a job cannot name the other objectives.
template <>
inline constexpr auto kWords<ObjectiveKind> =
    std::to_array<Word<ObjectiveKind>>({{"sphere", ObjectiveKind::sphere},
                                        {"rastrigin", ObjectiveKind::rastrigin},
                                        {"rosenbrock", ObjectiveKind::rosenbrock},
                                        {"ackley", ObjectiveKind::ackley},
                                        {"griewank", ObjectiveKind::griewank}});
// NOLINTEND(modernize-use-designated-initializers)

template <class Choice>
concept HasWords = requires { kWords<Choice>.size(); };

template <HasWords Choice>
std::string to_string(Choice choice) {
  const auto word = std::ranges::find(kWords<Choice>, choice, &Word<Choice>::choice);
  return std::string(word == kWords<Choice>.end() ? "" : word->text);
}

inline std::string to_string(Device device) {
  const bool numbered = device.kind == DeviceKind::cuda && device.index != 0;
  const std::string kind = to_string(device.kind);
  return numbered ? kind + ':' + std::to_string(device.index) : kind;
}

}  // namespace swarmfit::job
