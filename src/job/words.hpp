// What jobs and results call each choice.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "problem/settings.hpp"
#include "apps/fit/options.hpp"
#include "apps/pose/readers/landmark_file.hpp"
#include "apps/pose/readers/model_source.hpp"
#include "portable/methods/choices.hpp"
#include "apps/pose/options.hpp"

namespace swarmfit {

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
inline constexpr auto kWords<FitLoss> = std::to_array<Word<FitLoss>>(
    {{"squares", FitLoss::squares}, {"huber", FitLoss::huber}, {"poisson", FitLoss::poisson}});
template <>
inline constexpr auto kWords<Scale> =
    std::to_array<Word<Scale>>({{"linear", Scale::linear}, {"log", Scale::log}});
template <>
inline constexpr auto kWords<PoseSearch> =
    std::to_array<Word<PoseSearch>>({{"auto", PoseSearch::automatic}, {"all", PoseSearch::all}});
template <>
inline constexpr auto kWords<AngleConvention> =
    std::to_array<Word<AngleConvention>>({{"swarmfit", AngleConvention::swarmfit},
                                          {"aflw", AngleConvention::aflw},
                                          {"openface", AngleConvention::openface}});
template <>
inline constexpr auto kWords<Units> = std::to_array<Word<Units>>(
    {{"mm", Units::mm}, {"cm", Units::cm}, {"m", Units::m}, {"in", Units::inch}});
template <>
inline constexpr auto kWords<Axes> = std::to_array<Word<Axes>>(
    {{"y_down", Axes::y_down}, {"y_up", Axes::y_up}, {"z_up", Axes::z_up}});
template <>
inline constexpr auto kWords<LandmarkFormat> =
    std::to_array<Word<LandmarkFormat>>({{"auto", LandmarkFormat::automatic},
                                         {"csv", LandmarkFormat::csv},
                                         {"npy", LandmarkFormat::npy},
                                         {"pts", LandmarkFormat::pts},
                                         {"dlib", LandmarkFormat::dlib},
                                         {"openface", LandmarkFormat::openface},
                                         {"celeba", LandmarkFormat::celeba},
                                         {"wflw", LandmarkFormat::wflw},
                                         {"coco", LandmarkFormat::coco},
                                         {"openpose", LandmarkFormat::openpose},
                                         {"mediapipe", LandmarkFormat::mediapipe}});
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

}  // namespace swarmfit
