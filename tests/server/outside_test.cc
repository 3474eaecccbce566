#include "server/runs/outside.h"

#include <map>

#include "server/runs/files.h"
#include "server/runs/upkeep.h"
#include "server/store/verify.h"
#include "tests/server/store_fixture.h"

namespace reprise {
namespace {

class OutsideRuns : public StoreTest {
 protected:
  std::string Open() { return std::to_string(OpenRun(store_, {}).run().id()); }

  void Part(const std::string& run, const std::string& path, const std::string& upload,
            int64_t offset, const std::string& data, bool last) {
    v1::WriteFileRequest request;
    request.set_run(run);
    request.set_path(path);
    request.set_upload_id(upload);
    request.set_offset(offset);
    request.set_data(data);
    request.set_last(last);
    WriteFile(store_, request);
  }

  std::string Content(const std::string& run, const std::string& path) {
    v1::ReadFileRequest request;
    request.set_run(run);
    request.set_path(path);
    for (std::string content;; request.set_offset(std::ssize(content))) {
      const auto part = store_.Read([&](Connection& db) { return ReadFile(db, request); });
      if (part.data().empty()) return content;
      content += part.data();
    }
  }

  // Read two at a time. A folder's path ends with `/`.
  std::vector<std::string> Listed(const std::string& run, const std::string& folder,
                                  bool recursive) {
    v1::ListFilesRequest request;
    request.set_run(run);
    request.set_path(folder);
    request.set_recursive(recursive);
    request.set_page_size(2);
    std::vector<std::string> paths;
    do {
      const auto page = store_.Read([&](Connection& db) { return ListFiles(db, request); });
      for (const auto& file : page.files())
        paths.push_back(file.path() + (file.folder() ? "/" : ""));
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return paths;
  }
};

TEST_F(OutsideRuns, AFileAppearsWholeHoweverOftenItsPartsAreRepeated) {
  const std::string run = Open();
  Part(run, "f", "old", 0, "earlier", true);
  for (int i = 0; i < 2; ++i) Part(run, "f", "new", 0, "one ", false);
  CollectGarbage(store_);
  EXPECT_EQ(Content(run, "f"), "earlier");
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "no part can start at 9",
                      [&] { Part(run, "f", "new", 9, "gap", true); }));
  for (int i = 0; i < 2; ++i) Part(run, "f", "new", 4, "two", true);
  EXPECT_EQ(Content(run, "f"), "one two");
  EXPECT_EQ(Count("chunks"), 2);
}

TEST_F(OutsideRuns, FilesShareChunksAreCheckedAndGoWithTheirRun) {
  const std::string first = Open();
  const std::string second = Open();
  for (const std::string& run : {first, second}) Part(run, "data/a", "u", 0, "same", true);
  Part(first, "own", "v", 0, "its own", true);
  Part(second, "never", "w", 0, "abandoned", false);
  EXPECT_EQ(Count("chunks"), 3);
  Delete(store_, first);
  store_.Write(Commit::kLazy,
               [](Connection& db) { db.Execute("UPDATE uploads SET update_time = 0"); });
  CollectGarbage(store_);
  EXPECT_EQ(Count("chunks"), 1);
  EXPECT_EQ(Content(second, "data/a"), "same");

  store_.Write(Commit::kLazy,
               [](Connection& db) { db.Execute("UPDATE chunks SET bytes = x'00000000'"); });
  EXPECT_THAT(Verify(store_).problems(), ElementsAre("run 2: the file data/a fails its checksum"));
  EXPECT_TRUE(Refuses(Code::kDataLoss, "data/a", [&] { Content(second, "data/a"); }));
}

TEST_F(OutsideRuns, TheNextFileClearsAwayAnAbandonedUpload) {
  const std::string run = Open();
  Part(run, "a", "abandoned", 0, "half", false);
  store_.Write(Commit::kLazy,
               [](Connection& db) { db.Execute("UPDATE uploads SET update_time = 0"); });
  Part(run, "b", "under way", 0, "one ", false);
  Part(run, "c", "whole", 0, "all", true);
  EXPECT_EQ(Count("chunks"), 2);
  Part(run, "b", "under way", 4, "two", true);
  EXPECT_EQ(Content(run, "b"), "one two");
}

TEST_F(OutsideRuns, FoldersListWhatTheyHoldAndNothingBesideThem) {
  const std::string run = Open();
  for (const char* path : {"a/b/c", "a/b/d", "a/b.txt", "a/b0", "a/é", "a.txt", "a0/x", "z"})
    Part(run, path, path, 0, "", true);
  EXPECT_THAT(Listed(run, "", false), ElementsAre("a.txt", "a/", "a0/", "z"));
  EXPECT_THAT(Listed(run, "a", false), ElementsAre("a/b.txt", "a/b/", "a/b0", "a/é"));
  EXPECT_THAT(Listed(run, "a/b", true), ElementsAre("a/b/c", "a/b/d"));
  v1::DeleteFilesRequest request;
  request.set_run(run);
  request.set_path("a");
  DeleteFiles(store_, request);
  EXPECT_THAT(Listed(run, "", true), ElementsAre("a.txt", "a0/x", "z"));
  for (const char* path : {"", "/etc", "../x", "a/./b", "a//b", "z/x", "a0", "a\nb"})
    EXPECT_THROW(Part(run, path, "bad", 0, "", true), Error) << path;
}

TEST_F(OutsideRuns, UnorderedPointsAreASetWhoseLastHasTheGreatestStep) {
  using Sent = std::tuple<int64_t, int64_t, double>;
  EXPECT_TRUE(Holds(40, [&] {
    const std::string run = Open();
    std::vector<Sent> kept;
    for (int batches = *rc::gen::inRange(1, 6); batches > 0; --batches) {
      v1::LogRunRequest request;
      request.set_run(run);
      request.mutable_log()->set_unordered(true);
      v1::PointBatch& points = *request.mutable_log()->mutable_points();
      points.add_names("m");
      const auto small = rc::gen::resize(100, rc::gen::inRange(0, 4));
      for (int count = *rc::gen::inRange(1, 30); count > 0; --count) {
        const Sent point(*small, *small, *small);
        points.add_name_indexes(0);
        points.add_steps(std::get<0>(point));
        points.add_times_ms(std::get<1>(point));
        points.add_values(std::get<2>(point));
        if (std::ranges::count(kept, point) == 0) kept.push_back(point);
      }
      LogRun(store_, request);
    }
    std::vector<double> values;
    values.reserve(kept.size());
    std::map<std::pair<int64_t, int64_t>, double> by_place;
    for (const auto& [step, time, value] : kept) values.push_back(by_place[{step, time}] = value);
    const int64_t id = std::stoll(run);
    RC_ASSERT(Values(store_, id) == values);
    RC_ASSERT(RunNow(id).metrics().at("m") == by_place.rbegin()->second);
    // The journal has no gap where a repeat was dropped.
    const auto journal = store_.Read([&](Connection& db) { return ReadJournal(db, id, 1, false); });
    RC_ASSERT(std::ranges::equal(journal.points().values(), values));
  }));
}

}  // namespace
}  // namespace reprise
