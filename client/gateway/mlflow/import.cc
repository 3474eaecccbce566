#include "client/gateway/mlflow/import.h"

#include <unistd.h>

#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "client/gateway/mlflow/terms.h"
#include "client/output/format.h"
#include "client/output/terminal.h"
#include "common/os/clock.h"
#include "common/text/printable.h"
#include "common/text/run_state.h"
#include "core/base/hash.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

constexpr const char* kSourceIdTag = "mlflow.imported.runId";
constexpr const char* kSourceFilesTag = "mlflow.imported.artifactUri";
constexpr int kPageSize = 1000;
constexpr size_t kPointsACall = 25'000;

// MLflow's databases hold the greatest double in place of an infinity.
void RestoreInfinities(v1::PointBatch& points) {
  for (double& value : *points.mutable_values()) {
    if (std::abs(value) == std::numeric_limits<double>::max())
      value = std::copysign(std::numeric_limits<double>::infinity(), value);
  }
}

// Changes whenever the run's info, or any of its last values, parameters or tags does.
std::string FingerprintOf(const Json& run) {
  std::string text = Dump(Member(run, "info"));
  for (const char* name : {"metrics", "params", "tags"}) {
    std::multiset<std::string> items;
    for (const Json& item : List(Member(run, "data"), name)) items.insert(Dump(item));
    for (const std::string& item : items) text += item;
  }
  return HashBytes(text);
}

class Importer {
 public:
  Importer(Source& source, Client& client) : source_(source), client_(client) {}

  bool Run() {
    std::vector<Json> experiments;
    source_.ReadPages("experiments/search",
                      {{"max_results", kPageSize}, {"view_type", "ACTIVE_ONLY"}},
                      [&](const Json& page) {
                        for (const Json& experiment : List(page, "experiments"))
                          experiments.push_back(experiment);
                      });
    std::ranges::stable_sort(experiments, {},
                             [](const Json& e) { return Integer(e, "creation_time"); });
    for (size_t i = 0; i < experiments.size(); ++i) {
      place_ = fmt::format("experiment {} of {}", i + 1, experiments.size());
      Guarded("experiment " + Quoted(Text(experiments[i], "name")),
              [&] { CopyExperiment(experiments[i]); });
    }
    NestRuns();
    ClearProgress();
    fmt::print(
        "imported {} runs with {} points; {} were here already, and {} could not be copied\n",
        FormatCount(copied_), FormatCount(points_), FormatCount(known_), FormatCount(failed_));
    return failed_ == 0;
  }

 private:
  struct Nesting {
    std::string run;
    std::string source_parent;
    std::string present_parent;
  };

  // What either side refuses of one part does not hold up the others.
  void Guarded(const std::string& part, absl::FunctionRef<void()> copy) try {
    copy();
  } catch (const Error& error) {
    if (error.code() != Code::kInvalidArgument) throw;
    ++failed_;
    ClearProgress();
    fmt::print(stderr, "cannot copy {}: {}\n", part, PrintableLines(error.what()));
  }

  v1::Experiment PlaceFor(const Json& experiment) {
    v1::CreateExperimentRequest create;
    create.set_name(OurExperimentName(RequiredText(experiment, "name")));
    try {
      return client_.CreateExperiment(create);
    } catch (const Error& error) {
      if (error.code() != Code::kAlreadyExists) throw;
      return ExperimentNamed(client_, create.name());
    }
  }

  void CopyExperiment(const Json& experiment) {
    const v1::Experiment ours = PlaceFor(experiment);
    v1::UpdateExperimentRequest edit;
    edit.set_id(ours.id());
    *edit.mutable_set_tags() = Pairs(experiment, "tags");
    if (!edit.set_tags().empty()) client_.UpdateExperiment(edit);
    const Json search = {{"experiment_ids", Json::array({Text(experiment, "experiment_id")})},
                         {"order_by", Json::array({"attributes.start_time ASC"})},
                         {"max_results", kPageSize}};
    int64_t runs = 0;
    source_.ReadPages("runs/search", search, [&](const Json& page) {
      for (const Json& run : List(page, "runs")) {
        Guarded("run " + Quoted(Text(Member(run, "info"), "run_id")), [&] { CopyRun(run, ours); });
        ++runs;
        ShowProgress();
      }
    });
    ClearProgress();
    fmt::print(stderr, "{}, {}: {} runs\n", place_, Quoted(ours.name()), FormatCount(runs));
  }

  void CopyRun(const Json& theirs, const v1::Experiment& experiment) {
    const Json& info = Member(theirs, "info");
    const Json& data = Member(theirs, "data");
    const std::string source_id = RequiredText(info, "run_id");
    TextMap tags = Pairs(data, "tags");
    tags.try_emplace(kNameTag, Text(info, "run_name"));
    // A copy of a copy is the same run.
    tags.try_emplace(kSourceIdTag, source_id);
    tags.try_emplace(kSourceFilesTag, Text(info, "artifact_uri"));

    v1::OpenRunRequest open;
    open.set_name(tags.at(kNameTag));
    open.set_experiment(experiment.name());
    open.set_start_time_ms(Integer(info, "start_time").value_or(0));
    open.set_request_id(fmt::format("mlflow/{}/{}", tags.at(kSourceIdTag), open.start_time_ms()));
    // So that a run which is never completed says where it came from.
    (*open.mutable_log()->mutable_keyed_tags())[kSourceIdTag] = tags.at(kSourceIdTag);
    const v1::Run ours = client_.Open(open);
    const std::string run = ids_[source_id] = std::to_string(ours.id());
    const auto tag_of_ours = [&](const std::string& key) {
      return ours.keyed_tags().contains(key) ? ours.keyed_tags().at(key) : "";
    };
    if (tags.contains(kParentTag) && !ours.has_delete_time_ms())
      nestings_.push_back({run, tags.at(kParentTag), tag_of_ours(kParentTag)});
    tags.erase(kParentTag);

    const std::string done_tag = std::string(kHiddenTags) + "imported";
    const std::string fingerprint = FingerprintOf(theirs);
    if (ours.has_delete_time_ms() || tag_of_ours(done_tag) == fingerprint) {
      ++known_;
      return;
    }
    v1::LogRunRequest parameters = Logging(run, List(data, "params"), {});
    parameters.set_time_ms(ours.start_time_ms());
    client_.Log(parameters);
    for (const Json& metric : List(data, "metrics"))
      CopyHistory(source_id, RequiredText(metric, "key"), run);
    if (std::optional<v1::Outcome> outcome = OutcomeOf(info)) {
      if (outcome->end_time_ms() == 0) outcome->set_end_time_ms(ours.start_time_ms());
      client_.End(run, *outcome, /*amend=*/true);
    } else if (AtRest(ours.state())) {
      client_.Reopen(run);
    }
    tags[done_tag] = fingerprint;
    client_.Update(Tagging(run, std::move(tags)));
    ++copied_;
  }

  void CopyHistory(const std::string& source_id, const std::string& metric,
                   const std::string& run) {
    const Json request = {
        {"run_id", source_id}, {"metric_key", metric}, {"max_results", kPointsACall}};
    source_.ReadPages("metrics/get-history", request, [&](const Json& page) {
      for (std::span<const Json> rest = List(page, "metrics"); !rest.empty();) {
        const std::span<const Json> some = rest.first(std::min(rest.size(), kPointsACall));
        rest = rest.subspan(some.size());
        v1::LogRunRequest log = Logging(run, {}, some);
        v1::PointBatch& points = *log.mutable_log()->mutable_points();
        RestoreInfinities(points);
        log.set_time_ms(std::clamp<int64_t>(std::ranges::max(points.times_ms()), 1, NowMs()));
        client_.Log(log);
        points_ += std::ssize(some);
        ShowProgress();
      }
    });
  }

  // Last, when every parent has its id. One that was never copied keeps the source's.
  void NestRuns() {
    for (const Nesting& nesting : nestings_) {
      const auto copied = ids_.find(nesting.source_parent);
      if (copied == ids_.end() && !nesting.present_parent.empty()) continue;
      TextMap tags;
      tags[kParentTag] = copied != ids_.end() ? copied->second : nesting.source_parent;
      if (tags.at(kParentTag) != nesting.present_parent)
        client_.Update(Tagging(nesting.run, std::move(tags)));
    }
  }

  // Drawn over and over on a terminal, and printed now and then elsewhere.
  void ShowProgress() {
    const int64_t now = NowMs();
    if (now - shown_ms_ < (redraws_ ? 100 : 10'000)) return;
    shown_ms_ = now;
    ClearProgress();
    fmt::print(stderr, "{}: {} runs and {} points so far{}", place_, FormatCount(copied_ + known_),
               FormatCount(points_), redraws_ ? "" : "\n");
  }

  void ClearProgress() const {
    if (redraws_) std::fputs("\r\x1b[K", stderr);
  }

  Source& source_;
  Client& client_;
  std::map<std::string, std::string> ids_;  // Ours, by the source's.
  std::vector<Nesting> nestings_;
  int64_t copied_ = 0;
  int64_t known_ = 0;
  int64_t failed_ = 0;
  int64_t points_ = 0;
  std::string place_;
  const bool redraws_ = TakesEscapes(STDERR_FILENO);
  int64_t shown_ms_ = NowMs();
};

}  // namespace

bool Import(Source& source, Client& client) { return Importer(source, client).Run(); }

}  // namespace reprise::mlflow
