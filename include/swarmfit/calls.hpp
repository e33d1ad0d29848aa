// What passes between swarmfit and a black box. swarmfit.hpp includes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "swarmfit/error.hpp"

namespace swarmfit {

// A point to evaluate.
struct Call {
  struct Parameter {
    std::string name;
    std::size_t first = 0;  // in `x`
    std::size_t size = 1;
    bool is_vector = false;
    bool is_whole = false;           // all its values are whole numbers
    std::vector<std::string> names;  // if its values are names
  };

  // These throw InputError if no parameter has the name.
  [[nodiscard]] double operator[](std::string_view name) const { return x[find(name).first]; }
  [[nodiscard]] std::span<const double> vector(std::string_view name) const {
    return std::span(x).subspan(find(name).first, find(name).size);
  }
  [[nodiscard]] const std::string& text(std::string_view name) const {
    return find(name).names.at(static_cast<std::size_t>((*this)[name]));
  }

  std::int64_t number = 0;  // from 1
  // The values, in the order of the parameters. A name's value is its index.
  std::vector<double> x;
  std::shared_ptr<const std::vector<Parameter>> parameters;

 private:
  [[nodiscard]] const Parameter& find(std::string_view name) const {
    for (const Parameter& parameter : *parameters) {
      if (parameter.name == name) return parameter;
    }
    throw InputError("no parameter is called " + std::string(name));
  }
};

// What a call gave: one number, or named outputs, as in {{"mass", 3.2}, {"stress", 180}}.
struct Reply {
  struct Output {
    Output() = default;
    Output(std::string name, double value) : name(std::move(name)), values{value} {}
    Output(std::string name, std::vector<double> values)
        : name(std::move(name)), values(std::move(values)), is_vector(true) {}

    std::string name;
    std::vector<double> values;
    bool is_vector = false;
  };
  // `on_error` applies to `failed`. A call that is `lost`, with its worker, never ends the run.
  enum class End : std::uint8_t { returned, failed, lost, timeout };

  Reply() = default;
  Reply(double cost) : cost(cost) {}  // NOLINT(google-explicit-constructor): to return a number
  Reply(std::initializer_list<Output> outputs) : outputs(outputs) {}

  double cost = std::numeric_limits<double>::quiet_NaN();
  std::vector<Output> outputs;

  // Only a `Caller` sets these.
  std::int64_t number = 0;
  double seconds = 0;
  End end = End::returned;
  std::string message;
};

// Makes calls elsewhere, such as in other processes. It gets the calls that are wanted now. It must
// start those that are new to it, and end those that are no longer among them. Then it waits for
// about `seconds` at most, until it can add a reply. The last time, no calls are wanted.
using Caller =
    std::function<void(std::span<const Call> wanted, double seconds, std::vector<Reply>& replies)>;

}  // namespace swarmfit
