#include "apps/minimize/black_box/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace swarmfit::black_box {

void Runner::start(std::span<const Call> tasks) {
  waiting_ = tasks;
  replies_.clear();
}

// The calls that run are the first, since they are the oldest. After the deadline none starts, and
// those that run get a little longer.
std::size_t Runner::wanted_now() const {
  if (has_called_ && budget_.is_out_of_time()) {
    return budget_.is_overdue() ? 0 : std::min(started_ms_.size(), waiting_.size());
  }
  const auto workers = static_cast<std::size_t>(stated_.box.workers);
  return workers == 0 ? waiting_.size() : std::min(workers, waiting_.size());
}

// Returns how long the caller may wait.
double Runner::note_starts(std::span<const Call> calls, double slice_ms) {
  if (!budget_.is_out_of_time()) slice_ms = std::min(slice_ms, budget_.ms_left());
  // A caller that takes any number of calls makes them one after the other, and has none running.
  if (stated_.box.workers == 0) return slice_ms;
  const double now = budget_.elapsed_ms();
  for (const Call& call : calls) {
    const double started = started_ms_.try_emplace(call.number, now).first->second;
    if (stated_.timeout) slice_ms = std::min(slice_ms, started + *stated_.timeout * 1e3 - now);
  }
  return std::max(slice_ms, 0.0);
}

void Runner::end_late_calls() {
  const double now = budget_.elapsed_ms();
  for (auto at = started_ms_.begin(); stated_.timeout && at != started_ms_.end();) {
    const double seconds = (now - at->second) / 1e3;
    if (seconds < *stated_.timeout) {
      ++at;
      continue;
    }
    Reply& reply = replies_.emplace_back();
    reply.number = at->first;
    reply.seconds = seconds;
    reply.end = Reply::End::timeout;
    reply.message = fmt::format("it was ended after the timeout of {} s", *stated_.timeout);
    at = started_ms_.erase(at);
  }
}

bool Runner::advance(double slice_ms) {
  const std::span<const Call> wanted = waiting_.first(wanted_now());
  if (wanted.empty()) {
    // Among ranks, the next batch may be long in coming.
    if (!is_alone_) close();
    return false;
  }
  const std::size_t known = replies_.size();
  has_called_ = true;
  caller_(wanted, note_starts(wanted, slice_ms) / 1e3, replies_);
  for (const Reply& reply : std::span(replies_).subspan(known)) started_ms_.erase(reply.number);
  end_late_calls();
  if (is_alone_) return replies_.empty();
  std::vector<Call> rest;
  for (const Call& call : waiting_) {
    if (std::ranges::count(replies_, call.number, &Reply::number) == 0) rest.push_back(call);
  }
  waiting_ = rest_ = std::move(rest);
  return true;
}

void Runner::close() {
  Replies late;
  if (has_called_) caller_({}, 0, late);
}

}  // namespace swarmfit::black_box
