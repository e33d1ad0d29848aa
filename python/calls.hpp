// A black box's calls and replies as Python's values. swarmfit/_calls.py is the other side.
#pragma once

#include "python/values.hpp"

namespace swarmfit::python {

inline nb::list tuples_of(const std::vector<swarmfit::Call::Parameter>& parameters) {
  nb::list list;
  for (const auto& [name, first, size, is_vector, is_whole, names] : parameters) {
    list.append(nb::make_tuple(text_of(name), first, size, is_vector, is_whole, texts_of(names)));
  }
  return list;
}

inline nb::list numbers_of(std::span<const swarmfit::Call> calls) {
  nb::list list;
  for (const swarmfit::Call& call : calls) list.append(call.number);
  return list;
}

// A row for each call.
inline Numbers values_of(std::span<const swarmfit::Call> calls) {
  const std::array shape{calls.size(), calls.empty() ? 0 : calls[0].x.size()};
  std::vector<double> values;
  values.reserve(shape[0] * shape[1]);
  for (const swarmfit::Call& call : calls)
    values.insert(values.end(), call.x.begin(), call.x.end());
  return array_of(std::move(values), shape);
}

// From (number, seconds, answer). An answer is a cost, or (cost, outputs), or (message, is_lost).
inline Reply reply_of(nb::handle given) {
  Reply reply;
  reply.number = nb::cast<std::int64_t>(given[0]);
  reply.seconds = nb::cast<double>(given[1]);
  const nb::object answer = given[2];
  if (nb::try_cast(answer, reply.cost, false)) return reply;
  if (nb::try_cast(answer[0], reply.message)) {
    reply.end = nb::cast<bool>(answer[1]) ? Reply::End::lost : Reply::End::failed;
    return reply;
  }
  reply.cost = nb::cast<double>(answer[0]);
  for (const auto& [name, value] : nb::cast<nb::dict>(answer[1])) {
    reply.outputs.push_back(
        nb::isinstance<nb::list>(value)
            ? Reply::Output(nb::cast<std::string>(name), nb::cast<std::vector<double>>(value))
            : Reply::Output(nb::cast<std::string>(name), nb::cast<double>(value)));
  }
  return reply;
}

// In place of the number, None says that the answer is an array with a cost for each wanted call.
inline void add_reply(nb::handle given, std::span<const swarmfit::Call> wanted,
                      std::vector<Reply>& replies) {
  if (!given[0].is_none()) {
    replies.push_back(reply_of(given));
    return;
  }
  const auto costs = nb::cast<Costs>(given[2]);
  const auto seconds = nb::cast<double>(given[1]);
  for (std::size_t k = 0; k < std::min(wanted.size(), costs.size()); ++k) {
    Reply& reply = replies.emplace_back(costs(k));
    reply.number = wanted[k].number;
    reply.seconds = seconds;
  }
}

}  // namespace swarmfit::python
