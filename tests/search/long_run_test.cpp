// However a run is cut up, by resumes or among ranks, it gives the same bits.
#include <gtest/gtest.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <utility>

#include "base/bytes.hpp"
#include "job/job.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

// Between them they pass through every stage of a search and every kind of task.
const std::vector<std::vector<std::string>>& long_jobs() {
  const std::string faces = "pose={landmarks: example, camera: {width: 640, height: 480}}";
  const std::string curves =
      "fit={data: example, formula: a*exp(-t/tau) + c, y: counts, by: sample,"
      " parameters: {a: [1, 1e4], tau: [0.1, 100], c: [0, 200]}}";
  static const std::vector<std::vector<std::string>> jobs{
      {"minimize={function: rastrigin, dimensions: 5}", "polish=false", "stop.stall=off",
       "swarm={strategy: plain, iterations: 20}"},
      {"minimize={function: ackley, dimensions: 7}", "precision=float32",
       "swarm={strategy: plain, iterations: 9, restarts: 6, rule: competitive, particles: 19}"},
      {"minimize={function: rastrigin, dimensions: 3}", "stop.evaluations=6000"},
      {"minimize={formula: 'sum(abs(x - 1)) + sin(9*x[0])', constraints: 'sum(x) == 2',"
       " parameters: {x: {min: -5, max: 5, size: 3}}}",
       "swarm={restarts: 5, iterations: 40}"},
      {faces, "swarm={strategy: plain, restarts: 2, iterations: 6}"},
      {faces, "pose.track=true", "swarm.iterations=4"},
      {curves, "swarm={restarts: 20, iterations: 5}"},
      {curves, "fit.by=t", "fit.formula=a + sqrt(tau) + 0*c", "fit.parameters.a=5",
       "fit.parameters.c=1", "swarm={restarts: 3, iterations: 5}"}};
  return jobs;
}

std::unique_ptr<search::Solver> solver_for(const std::vector<std::string>& keys,
                                           DeviceKind device) {
  std::vector<job::Override> overrides(keys.size());
  std::ranges::transform(keys, overrides.begin(), job::parse_assignment);
  job::Job job = job::make_job(overrides);
  job.settings.device.kind = device;
  job.settings.threads = 1;
  return job::open_job(job, [](const std::string&) {});
}

std::string bits_of(const Solved& solved) {
  std::string bits;
  for (const auto& [name, cells] : solved.numbers) bits += to_bytes(cells);
  for (const auto& [name, cells] : solved.texts) bits += to_bytes(cells);
  return bits;
}

// Takes every save that is offered, and asks for an interrupt after some that differ.
class MemoryStore final : public checkpoint::CheckpointStore {
 public:
  Solved run(search::Solver& solver, int most_saves) {
    std::atomic<bool> signal = false;
    signal_ = &signal;
    last_save_ = saves + most_saves;
    read_ = 0;
    earlier_ = pieces_.size();
    checkpoint::Checkpoint checkpoint(*this, &signal);
    runtime::Observer observer;
    observer.interrupt = &checkpoint.interrupt();
    observer.trace = [](const runtime::Step&) {};  // for slices of one iteration
    return solve(solver, {observer, &checkpoint});
  }

  // As if a release with other methods had written it.
  checkpoint::Snapshot change_revision() {
    checkpoint::Snapshot saved;
    from_bytes(work_, saved);
    saved.scratch_tag = "another";
    saved.scratch = "unreadable";
    work_ = to_bytes(saved);
    return saved;
  }

  void upgrade(const Conversion& /*of_piece*/, const Conversion& /*of_snapshot*/) override {}
  std::optional<std::string> next_piece() override {
    return read_ < earlier_ ? std::optional(pieces_[read_++]) : std::nullopt;
  }
  std::string snapshot() override { return work_; }
  void add_piece(std::string bytes) override { pieces_.push_back(std::move(bytes)); }
  [[nodiscard]] bool is_due(bool /*has_snapshot*/) const override { return true; }
  void save(const std::function<std::string()>& work) override {
    const std::string before = std::exchange(work_, work());
    const bool has_more_pieces = std::exchange(saved_pieces_, pieces_.size()) < pieces_.size();
    if ((before != work_ || has_more_pieces) && ++saves >= last_save_) *signal_ = true;
  }

  int saves = 0;

 private:
  std::atomic<bool>* signal_ = nullptr;
  int last_save_ = 0;
  std::vector<std::string> pieces_;
  std::size_t read_ = 0;
  std::size_t earlier_ = 0;
  std::size_t saved_pieces_ = 0;
  std::string work_;
};

class Mailboxes {
 public:
  void post(int from, int to, std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    boxes_[{from, to}].emplace_back(bytes);
    results += to == 0 ? 1 : 0;
    posted_.notify_all();
  }

  std::string take(int from, int to) {
    std::unique_lock lock(mutex_);
    std::deque<std::string>& box = boxes_[{from, to}];
    posted_.wait(lock, [&] { return !box.empty(); });
    std::string bytes = std::move(box.front());
    box.pop_front();
    return bytes;
  }

  bool has_mail(int from, int to) {
    const std::scoped_lock lock(mutex_);
    return !boxes_[{from, to}].empty();
  }

  int results = 0;

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::map<std::pair<int, int>, std::deque<std::string>> boxes_;
};

class ThreadCommunicator final : public runtime::Communicator {
 public:
  ThreadCommunicator(Mailboxes& mail, int rank, int size) : mail_(mail), rank_(rank), size_(size) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  void send(int to, std::string_view bytes) override { mail_.post(rank_, to, bytes); }
  std::optional<std::string> receive(int from, const std::stop_token& /*stop*/) override {
    return mail_.take(from, rank_);
  }
  bool has_message(int from) override { return mail_.has_mail(from, rank_); }
  void finalize() override {
    for (int rank = 1; rank < size_; ++rank) send(rank, "");
  }

 private:
  Mailboxes& mail_;
  int rank_;
  int size_;
};

SWARMFIT_ON_EACH_DEVICE(LongRun);

TEST_P(LongRun, ResumesToTheSameBitsFromAnywhere) {
  for (const auto& keys : long_jobs()) {
    SCOPED_TRACE(keys.front() + " " + keys.back());
    const std::string unbroken = bits_of(solve(*solver_for(keys, GetParam())));
    MemoryStore whole;
    EXPECT_TRUE(bits_of(whole.run(*solver_for(keys, GetParam()), 1 << 30)) == unbroken);
    EXPECT_TRUE(bits_of(whole.run(*solver_for(keys, GetParam()), 1 << 30)) == unbroken);

    MemoryStore store;
    Solved solved;
    int runs = 0;
    do {
      solved = store.run(*solver_for(keys, GetParam()), whole.saves / 24 + 1);
    } while (solved.outcome.interrupted && ++runs < 50);
    EXPECT_FALSE(solved.outcome.interrupted) << "each run must get further";
    EXPECT_TRUE(runs > 0 || whole.saves <= 1);
    EXPECT_TRUE(bits_of(solved) == unbroken);
  }
}

TEST_P(LongRun, AnotherRevisionKeepsEveryBestPointAndCount) {
  const std::vector<std::string>& keys = long_jobs()[2];
  for (const int saves : {2, 30, 90, 200}) {
    MemoryStore store;
    const Solved cut = store.run(*solver_for(keys, GetParam()), saves);
    ASSERT_TRUE(cut.outcome.interrupted);
    const checkpoint::Snapshot saved = store.change_revision();
    const Solved resumed = store.run(*solver_for(keys, GetParam()), 1);
    EXPECT_LE(resumed.number("cost"), cut.number("cost"));
    EXPECT_GE(resumed.number("evaluations"), cut.number("evaluations"));
    EXPECT_GE(resumed.number("iterations"), cut.number("iterations"));
    EXPECT_EQ(resumed.warnings.size(), saved.leads.empty() && saved.flights.empty() ? 0 : 1);
    const Solved finished = store.run(*solver_for(keys, GetParam()), 1 << 30);
    EXPECT_LE(finished.number("cost"), cut.number("cost"));
    EXPECT_LE(finished.number("evaluations"), 6000);
  }
}

TEST_P(LongRun, AnotherRevisionGoesOnWithAPlainSwarmExactly) {
  std::vector<std::string> keys = long_jobs()[1];
  keys.emplace_back("polish=false");
  const std::string unbroken = bits_of(solve(*solver_for(keys, GetParam())));
  std::size_t flights = 0;
  for (int saves = 10; saves < 22; ++saves) {
    MemoryStore store;
    ASSERT_TRUE(store.run(*solver_for(keys, GetParam()), saves).outcome.interrupted);
    flights += store.change_revision().flights.size();
    EXPECT_TRUE(bits_of(store.run(*solver_for(keys, GetParam()), 1 << 30)) == unbroken) << saves;
  }
  EXPECT_GT(flights, 6);
}

TEST_P(LongRun, GivesTheSameBitsOnAnyNumberOfRanks) {
  int shared_jobs = 0;
  for (const auto& keys : long_jobs()) {
    SCOPED_TRACE(keys.front() + " " + keys.back());
    const std::string alone = bits_of(solve(*solver_for(keys, GetParam())));
    for (const int size : {2, 5}) {
      Mailboxes mail;
      std::vector<std::future<void>> others;
      for (int rank = 1; rank < size; ++rank) {
        others.push_back(std::async(std::launch::async, [&, rank] {
          ThreadCommunicator communicator(mail, rank, size);
          solver_for(keys, GetParam())->assist(communicator);
        }));
      }
      ThreadCommunicator communicator(mail, 0, size);
      const runtime::Context context{{}, nullptr, &communicator};
      EXPECT_TRUE(bits_of(solve(*solver_for(keys, GetParam()), context)) == alone) << size;
      communicator.finalize();
      for (std::future<void>& other : others) other.get();
      shared_jobs += size == 5 && mail.results > 0 ? 1 : 0;
    }
  }
  EXPECT_EQ(shared_jobs, long_jobs().size() - 2) << "all but the lone swarm and the short clip";
}

}  // namespace
}  // namespace swarmfit::test
