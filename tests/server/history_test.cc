#include <algorithm>
#include <cmath>
#include <map>

#include "server/store/metric_table.h"
#include "tests/server/store_fixture.h"

namespace reprise {
namespace {

using HistoryTest = StoreTest;

// The model is the plainest one: a snapshot is a copy of the history, and a resume puts it back.
TEST_F(HistoryTest, EqualsAModelUnderAnyCrashesAndResumes) {
  EXPECT_TRUE(Holds(15, [&] {
    const int64_t id = SubmitSpirals(store_, {"checkpoint.keep=100", "train.steps=1e9"});
    std::vector<double> all;
    std::vector<double> visible;
    std::map<std::string, std::vector<double>> snapshots;  // By step.
    std::vector<double> resumed;
    for (int round = 0; round < 5; ++round) {
      ScriptedAttempt attempt(store_, id);
      attempt.Start();
      visible = resumed;
      RC_ASSERT(attempt.start_step() == std::ssize(visible));
      for (int part = *rc::gen::inRange(1, 4); part > 0; --part) {
        const std::vector<double> values =
            Counting(*rc::gen::element(1, 7, 2047, 2048, 3000), static_cast<double>(all.size()));
        attempt.Log(values);
        all.insert(all.end(), values.begin(), values.end());
        visible.insert(visible.end(), values.begin(), values.end());
        const std::string step = std::to_string(attempt.step());
        if (*rc::gen::arbitrary<bool>() && !snapshots.contains(step)) {
          attempt.Snapshot();
          snapshots[step] = resumed = visible;
        }
      }
      attempt.End(AttemptEnd::kFailed);

      RC_ASSERT(Values(store_, id) == visible);
      RC_ASSERT(Values(store_, id, /*include_superseded=*/true) == all);
      const ValueSummary summary =
          store_.Read([&](Connection& db) { return LoadSeries(db, id).at(0).visible; });
      RC_ASSERT(summary.count == std::ssize(visible));
      RC_ASSERT(summary.min.value_or(-1) == std::ranges::min(visible));
      RC_ASSERT(summary.max.value_or(-1) == std::ranges::max(visible));
      RC_ASSERT(summary.last == visible.back());
      RC_ASSERT(RunNow(id).step() == std::ssize(visible));

      // Any snapshot that is still kept will do, superseded ones too.
      std::vector<std::string> choices = {""};
      for (const int64_t step : store_.Read([&](Connection& db) {
             return db.Integers("SELECT step FROM snapshots WHERE run_id = ?", id);
           })) {
        choices.push_back(std::to_string(step));
      }
      const std::string from = *rc::gen::elementOf(choices);
      if (!from.empty()) resumed = snapshots.at(from);
      ResumeFrom(id, from);
    }
  }));
}

TEST_F(HistoryTest, TheJournalGoesOnFromAnyCursorWithNoGapOrRepeat) {
  const int64_t id = SubmitSpirals(store_);
  ScriptedAttempt attempt(store_, id);
  attempt.Start();
  for (int round = 0; round < 3; ++round) {
    attempt.Log(Counting(round == 1 ? 40'000 : 5, static_cast<double>(attempt.step())), "a");
    attempt.Log(Counting(3, static_cast<double>(attempt.step())), "b");
    attempt.Snapshot();
  }
  attempt.End(AttemptEnd::kFinished);
  // Each point as its step, and each event as minus its position.
  const auto replay = [&](int64_t cursor, bool omit_points = false) {
    std::vector<int64_t> entries;
    for (bool more = true; more;) {
      const v1::WatchRunResponse page =
          store_.Read([&](Connection& db) { return ReadJournal(db, id, cursor, omit_points); });
      entries.insert(entries.end(), page.points().steps().begin(), page.points().steps().end());
      for (const v1::Event& event : page.events()) entries.push_back(-event.position());
      cursor = page.cursor();
      more = !page.has_run();
    }
    return entries;
  };
  const std::vector<int64_t> whole = replay(0);
  std::vector<int64_t> steps;
  std::vector<int64_t> events;
  for (const int64_t entry : whole) (entry > 0 ? steps : events).push_back(entry);
  EXPECT_TRUE(std::ranges::equal(steps, Counting(attempt.step(), 1)));
  EXPECT_EQ(replay(0, /*omit_points=*/true), events);
  for (const int64_t cursor : {1L, 3L, 4L, 9L, 12L, 2061L, 40'012L, std::ssize(whole)}) {
    EXPECT_TRUE(std::ranges::equal(replay(cursor), std::span(whole).subspan(cursor))) << cursor;
  }
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "cursor", [&] { replay(std::ssize(whole) + 1); }));
}

TEST_F(HistoryTest, StepsMayRepeatOrGoBack) {
  const int64_t id = SubmitSpirals(store_);
  v1::PointBatch batch;
  batch.add_names("loss");
  for (const int64_t step : {5, 5, 0, 9, 2}) {
    batch.add_name_indexes(0);
    batch.add_steps(step);
    batch.add_values(batch.values_size());
    batch.add_times_ms(0);
  }
  store_.Write(Commit::kBulk, [&](Connection& db) { AppendPoints(db, {id, 0}, batch); });
  EXPECT_THAT(Values(store_, id), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_EQ(RunNow(id).step(), 9);

  batch.add_steps(1);
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "each point", [&] {
    store_.Write(Commit::kBulk, [&](Connection& db) { AppendPoints(db, {id, 0}, batch); });
  }));
}

TEST_F(HistoryTest, ALastValueThatIsNaNStaysNaN) {
  const int64_t id = SubmitSpirals(store_);
  ScriptedAttempt attempt(store_, id);
  attempt.Start();
  attempt.Log({1, INFINITY, NAN});
  EXPECT_TRUE(std::isnan(RunNow(id).metrics().at("loss")));
  EXPECT_THAT(Values(store_, id), ElementsAre(1, INFINITY, testing::IsNan()));
}

TEST_F(HistoryTest, AResumeSupersedesLaterReports) {
  const int64_t id = SubmitSpirals(store_);
  ScriptedAttempt first(store_, id);
  first.Start();
  first.Log({1});
  first.Report("kept");
  first.Snapshot();
  first.Log({2});
  first.Report("lost");
  first.End(AttemptEnd::kCrashed);
  ScriptedAttempt(store_, id).Start();

  const auto reports = [&](bool include_superseded) {
    v1::ListEventsRequest request;
    request.set_run(std::to_string(id));
    request.set_page_size(2);
    request.set_include_superseded(include_superseded);
    std::vector<std::string> texts;
    do {
      const auto page = store_.Read([&](Connection& db) { return ListEvents(db, request); });
      for (const v1::Event& event : page.events()) {
        if (event.has_report()) texts.push_back(event.report().text());
      }
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return texts;
  };
  EXPECT_THAT(reports(false), ElementsAre("kept"));
  EXPECT_THAT(reports(true), ElementsAre("kept", "lost"));
}

}  // namespace
}  // namespace reprise
