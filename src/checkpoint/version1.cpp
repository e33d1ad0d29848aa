#include "checkpoint/version1.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "base/bytes.hpp"
#include "methods/lbfgs.hpp"

namespace swarmfit::checkpoint {
namespace {

using Numbers = std::vector<double>;

// Each running loop was a layer of two strings: its name followed by what it worked on, and its
// variables. The layers go from the outermost loop to the innermost.
class Layers {
 public:
  explicit Layers(std::string bytes) { from_bytes(std::move(bytes), parts_); }

  // Whether the next layer has that name. If so, it reads the first of its variables, and moves on.
  bool read(std::string_view name, auto&& place, auto&... variables) {
    if (next_ == parts_.size() || !parts_[next_].starts_with(name)) return false;
    from_bytes(parts_[next_].substr(name.size()), place);
    from_bytes(std::move(parts_[next_ + 1]), variables...);
    next_ += 2;
    return true;
  }

 private:
  std::vector<std::string> parts_;
  std::size_t next_ = 0;
};

// Values that mean nothing to later versions.
template <std::size_t kBytes>
using Skip = std::array<char, kBytes>;

// A point with the fitness that a swarm gave it.
struct Found {
  Numbers x;
  double fitness = infinity<double>();

  [[nodiscard]] Solution solution() const { return Solution::unconstrained(x, fitness); }
  void serialize(auto& archive) { archive(x, fitness); }
};

struct SwarmEffort {
  Effort effort;

  void serialize(auto& archive) {
    bool took_part = false;
    archive(effort.iterations, effort.evaluations, effort.stop, effort.is_settled, took_part);
  }
};

struct CurveEffort {
  Effort effort;

  void serialize(auto& archive) { archive(effort.searches, effort.agreeing, effort.evaluations); }
};

struct CurveSearch {
  std::size_t curve = 0;
  int number = 0;

  void serialize(auto& archive) { archive(curve, number); }
};

// What one kind of search for a minimum has spent.
struct Account {
  double work = 0;

  void serialize(auto& archive) {
    int searches = 0;
    bool has_best = false;
    archive(searches, work, has_best);
  }
};

struct Frame {
  Status status = Status::bad_row;
  Numbers record;

  void serialize(auto& archive) {
    std::size_t row = 0;
    archive(row, status, record);
  }
};

// The "flight" layer has a swarm for each row of a batch, and `row_of` gives that one's draws.
void read_flights(Layers& layers, Snapshot& snapshot, const auto& row_of) {
  Seed seed = 0;
  int iterations = 0;
  std::vector<backends::SwarmState> states;
  std::vector<Progress<double>> progress;
  if (!layers.read("flight", seed, iterations, states, progress)) return;
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (progress[i].limit < 0) continue;
    snapshot.flights.push_back({{seed, static_cast<Uint32>(row_of(i))}, states[i], progress[i]});
  }
}

void read_faces(Layers& layers, Snapshot& snapshot) {
  std::array<std::size_t, 2> first_and_count{};
  if (!layers.read("faces", first_and_count, snapshot.records)) return;
  int restart = 0;
  std::vector<SwarmEffort> faces(first_and_count[1]);
  layers.read("restarts", Skip<8>(), restart, faces);
  for (auto& [effort] : faces) {
    effort.searches = effort.planned = restart;
    snapshot.efforts.push_back(effort);
  }
  read_flights(layers, snapshot, [&](std::size_t i) { return first_and_count[0] + i; });
}

void read_curves(Layers& layers, Snapshot& snapshot) {
  std::size_t first = 0;
  std::vector<CurveEffort> curves;
  std::vector<std::size_t> open;
  std::vector<CurveSearch> round;
  std::size_t done = 0;
  if (!layers.read("curves", first, curves, snapshot.records, open, round, done)) return;
  for (auto& [effort] : curves) {
    // The record of a curve that had no search yet was left unwritten.
    const std::size_t place = snapshot.efforts.size() * (snapshot.records.size() / curves.size());
    if (effort.searches == 0) snapshot.records[place] = not_a_number();
    effort.planned = effort.searches;
    snapshot.efforts.push_back(effort);
  }
  for (const auto& [curve, number] : round) snapshot.efforts.at(curve - first).planned = number + 1;
  int restart = 0;
  layers.read("restarts", Skip<8>(), restart);
  read_flights(layers, snapshot, [&](std::size_t i) {
    const CurveSearch& search = round.at(done + i);
    return search.curve + 0x9E3779B9ULL * search.number;
  });
}

// A black box's polish kept only the answers that it got, which were costs and gradients. Giving
// them to L-BFGS again finds the points that they belong to.
void replay_polish(const Found& start, int limit, std::span<const double> answers, const Plan& plan,
                   Lead& lead) {
  const std::vector<Range> box(plan.problem.axes.begin(), plan.problem.axes.end());
  Numbers units(box.size());
  std::ranges::transform(box, units.begin(), &Range::width);
  Solution best = start.solution();
  for (Lbfgs lbfgs(box, units, start.x, limit); lbfgs.need() != Lbfgs::Need::nothing;) {
    if (lbfgs.need() == Lbfgs::Need::gradient) {
      if (answers.size() < box.size()) break;
      lbfgs.tell_gradient({answers.data(), answers.data() + box.size()});
      answers = answers.subspan(box.size());
    } else if (lbfgs.ask() == best.x) {
      lbfgs.tell_cost(best.cost);
    } else {
      if (answers.empty()) break;
      best.keep_better(Solution::unconstrained(lbfgs.ask(), answers[0]));
      lbfgs.tell_cost(answers[0]);
      answers = answers.subspan(1);
    }
  }
  lead.best.keep_better(std::move(best));
}

// The layers of the swarms that ran on the host. Returns the fittest point in them.
Solution read_methods(Layers& layers, Lead& lead) {
  Skip<16> allowance{};
  Found fittest;
  Skip<29> stop_and_draws{};
  Solution polished;
  // A "sweep" layer may follow this one, but has no point that is better than these.
  layers.read("sweeps", 0, allowance, fittest, stop_and_draws, polished);
  layers.read("shaped", 0, allowance, fittest);
  lead.best.keep_better(std::move(polished));
  return fittest.solution();
}

// The search that was running, or the polish of kinks. Its evaluations include all earlier ones.
Lead read_search(Layers& layers, const Version1Job& job, std::int64_t earlier_evaluations) {
  Lead lead{.best = {}, .unpolished = {}, .evaluations = earlier_evaluations};
  Skip<32> counts{};
  Found guess;
  Found leader;
  bool has_landed = false;
  std::vector<Found> unpolished;
  layers.read("search", Skip<1>(), lead.evaluations, lead.iterations, lead.best, counts, lead.stop,
              guess, leader, has_landed, unpolished);
  layers.read("kinks", Skip<1>(), lead.evaluations, leader);
  Solution fittest = read_methods(layers, lead);
  for (const Found& found : {leader, guess}) fittest.keep_better(found.solution());
  for (const Found& found : unpolished) lead.unpolished.push_back(found.solution());
  if (!has_landed && !fittest.x.empty()) lead.unpolished = {fittest};

  Found start;
  std::int64_t before_polish = 0;
  std::int64_t limit = 0;
  Numbers answers;
  if (layers.read("polish", start, before_polish, limit, answers)) {
    replay_polish(start, static_cast<int>(limit), answers, job.plan, lead);
    // A plain search must end as it would have, and so repeats its polish from the beginning.
    if (job.is_plain) {
      lead.evaluations = before_polish;
    } else if (!lead.unpolished.empty()) {
      lead.unpolished.back().keep_better(lead.best);
    }
  }
  lead.evaluations -= earlier_evaluations;
  return lead;
}

void read_minimum(Layers& layers, const Version1Job& job, Snapshot& snapshot) {
  Effort effort;
  std::array<Account, 3> accounts;
  double scale = 0;
  Solution best;
  Skip<10> looseness_and_kinks{};
  if (!layers.read("searches", 0, accounts, effort.searches, effort.agreeing, effort.work_to_best,
                   scale, best, effort.evaluations, effort.iterations, looseness_and_kinks,
                   effort.stop)) {
    return;
  }
  effort.planned = effort.searches;
  for (const Account& account : accounts) effort.work += account.work;
  snapshot.efforts = {effort};
  snapshot.records = {best.cost, best.violation, scale};
  snapshot.records.insert(snapshot.records.end(), best.x.begin(), best.x.end());

  Lead lead = read_search(layers, job, effort.evaluations);
  read_flights(layers, snapshot, [](std::size_t) { return 0; });
  // A plain search whose swarm is in flight starts as before, and then finds that swarm saved.
  const bool starts_again = job.is_plain && !snapshot.flights.empty();
  if (!starts_again && !lead.unpolished.empty()) snapshot.leads.push_back(std::move(lead));
}

// Row after row, the cells of the text columns and those of all others.
void fill_columns(const std::vector<std::string>& texts, const Numbers& numbers,
                  const Table& columns, Table& table) {
  const auto fill = [&](const auto& cells, std::size_t& column, const auto& add_column) {
    const std::size_t width = cells.size() / table.rows();
    if (column == width) return;
    const auto added = add_column();
    for (std::size_t row = 0; row < table.rows(); ++row) added[row] = cells[row * width + column];
    ++column;
  };
  std::size_t text = 0;
  std::size_t number = 0;
  for (const Column& column : columns.columns()) {
    if (column.kind == ColumnKind::text) {
      fill(texts, text, [&] { return table.add_texts(column.name); });
    } else {
      fill(numbers, number, [&] { return table.add_numbers(column.name, column.kind); });
    }
  }
}

}  // namespace

Piece import_piece(std::string bytes, const Version1Job& job) {
  Piece piece;
  if (job.is_clip) {
    std::vector<Frame> frames;
    from_bytes(std::move(bytes), frames);
    for (const auto& [status, record] : frames) {
      piece.statuses.push_back(status);
      piece.records.insert(piece.records.end(), record.begin(), record.end());
      piece.records.resize(piece.size() * job.plan.problem.record_size());
    }
    return piece;
  }
  std::size_t count = 0;
  std::vector<std::string> texts;
  Numbers numbers;
  // Only fits have records. For faces, these zeros read as an empty list of them.
  bytes.append(sizeof(std::size_t), '\0');
  from_bytes(std::move(bytes), count, texts, numbers, piece.statuses, piece.records);
  piece.rows = Table(count);
  fill_columns(texts, numbers, job.columns, piece.rows);
  return piece;
}

Snapshot import_work(std::string bytes, const Version1Job& job) {
  Layers layers(std::move(bytes));
  Snapshot snapshot;
  read_faces(layers, snapshot);
  read_curves(layers, snapshot);
  read_minimum(layers, job, snapshot);
  return snapshot;
}

}  // namespace swarmfit::checkpoint
