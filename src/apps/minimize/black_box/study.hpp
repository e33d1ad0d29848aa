// A black box's run as plain state: it asks for calls, and takes their replies in any order. It
// stands between the searches and the calls, and answers a point that is known without paying
// again.
#pragma once

#include <cereal/types/set.hpp>
#include <deque>
#include <set>
#include <span>
#include <variant>
#include <vector>

#include "apps/minimize/black_box/front_searches.hpp"
#include "apps/minimize/black_box/portfolio.hpp"
#include "apps/minimize/black_box/repeats.hpp"
#include "apps/minimize/black_box/setup.hpp"
#include "checkpoint/records.hpp"
#include "problem/doubt.hpp"

namespace swarmfit::black_box {

class Study {
 public:
  explicit Study(const Setup& setup);

  // Opens up to `count` calls, or else those that its job asks for at a time. It gives fewer only
  // if the searches that the job allows, or the points, run out.
  void ask(std::optional<std::size_t> count, double calls_left);
  // The first of the calls that have no reply.
  void list_open(std::vector<Call>& calls, std::size_t most) const;
  [[nodiscard]] std::size_t unanswered() const { return open_.size() - answered_; }
  // Puts it in the history, and among the `records` if those are not null. A reply that does not
  // suit the job becomes a failure.
  void answer(Reply& reply, std::vector<Record>* records = nullptr);
  // Passes the replies so far to the searches, in the order of the calls.
  void tell();

  // The share of a budget that is spent, which some steps wait for.
  void note_budget(double share);
  // Allows as many searches again, if the job limits them.
  void extend() { portfolio().extend(); }

  // It has no values if no call had a cost.
  [[nodiscard]] Finding best();
  [[nodiscard]] Effort effort() const;
  [[nodiscard]] const Searches& searches() const { return searches_; }
  // For a job with objectives.
  [[nodiscard]] const pareto::FrontSwarm& front() const {
    return std::get<FrontSearches>(either_).swarm();
  }
  // One for each call in memory, told or not.
  std::vector<Trial> all_trials();
  [[nodiscard]] const Scoring& scoring() const { return scoring_; }
  [[nodiscard]] const History& history() const { return history_; }
  // The calls that have been opened, those of a resumed run too.
  [[nodiscard]] std::int64_t asked() const {
    return evaluations_ + static_cast<std::int64_t>(unanswered());
  }
  [[nodiscard]] bool has_only_failures() const;
  // What ends the run, budgets aside. Else `running`.
  [[nodiscard]] Stop stop();
  [[nodiscard]] Doubt doubt(Stop stop) const;

  // Takes over the calls of another run, but none that it has. Returns how many of the rows do not
  // suit the job. With `are_own`, they count against the budget. Throws InputError.
  std::size_t take_earlier(const Table& table, const std::string& origin, bool are_own);
  [[nodiscard]] checkpoint::Snapshot snapshot();
  // False if the searches must start again from the best point, because the methods have changed.
  bool resume(checkpoint::Snapshot saved);

 private:
  struct Open {
    [[nodiscard]] std::span<const double> values() const {
      return own_values.empty() ? x : own_values;
    }

    std::int64_t number = 0;
    Point x;
    std::vector<double> own_values;  // empty if they are x
    std::optional<Ticket> ticket;
    std::vector<Ticket> twins;         // that have asked for the same values since
    std::optional<std::size_t> guess;  // if it is a repeat
    std::optional<Finding> reply;      // without its point and its values

    void serialize(auto& archive) { archive(number, x, own_values, ticket, twins, guess, reply); }
  };

  // For a job with one cost.
  Portfolio& portfolio() { return std::get<Portfolio>(either_); }
  // Null if no such call is open.
  Open* find_open(std::int64_t number);
  void index_open();
  [[nodiscard]] bool is_exhausted() const;
  bool ask_one(bool may_switch, double calls_left);
  bool ask_again();
  bool ask_unseen();
  // Returns false if it needs no call.
  bool request(Open wanted);
  bool is_known(Open& wanted, std::uint64_t hash);
  void deliver(Open& call, bool is_paid);
  Finding finding_of(Record record, std::span<const double> values);
  // Gives the reply its point and its values.
  static Finding whole_reply(const Open& call);
  void keep_if_best(const Open& call);
  void adopt_earlier();
  void take_repeats(std::size_t first);
  void import_work(checkpoint::Snapshot& saved);

  const Setup& setup_;
  Scoring scoring_;
  History history_;
  std::variant<Portfolio, FrontSearches> either_;
  Searches& searches_;
  Repeats repeats_;

  std::deque<Open> open_;     // by their numbers
  HashIndex open_by_values_;  // it may still have calls that have closed
  std::size_t answered_ = 0;  // of the open calls
  std::int64_t next_number_ = 1;
  std::int64_t evaluations_ = 0;
  Finding best_;
  bool has_reply_ = false;  // some call has not failed
  double share_spent_ = 0;

  // Places in the history of earlier calls that no search has asked for yet.
  std::set<std::size_t> unclaimed_;
  bool has_adopted_ = true;
  // Points in a row that needed no call, and how far all points have been gone through.
  std::int64_t known_in_a_row_ = 0;
  std::int64_t enumerated_ = 0;
  double distinct_ = 0;
};

}  // namespace swarmfit::black_box
