#include <algorithm>
#include <limits>

#include "client/gateway/mlflow/calls.h"
#include "client/gateway/mlflow/paging.h"
#include "client/gateway/mlflow/terms.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

struct Sample {
  int64_t time_ms;
  int64_t step;
  double value;
};

}  // namespace

Json LogMetric(Client& client, const Json& request) {
  client.Log(Logging(RunOf(request), {}, {&request, 1}));
  LogModelMetrics(client, {&request, 1});
  return {};
}

Json LogParam(Client& client, const Json& request) {
  client.Log(Logging(RunOf(request), {request}, {}));
  return {};
}

Json LogBatch(Client& client, const Json& request) {
  const Json::array_t& metrics = List(request, "metrics");
  const Json::array_t& parameters = List(request, "params");
  v1::LogRunRequest log = Logging(RunOf(request), parameters, metrics);
  v1::UpdateRunRequest edit = Tagging(log.run(), Pairs(request, "tags"));
  // Tags alone are an edit, which a run that is trained here takes too.
  if (!metrics.empty() || !parameters.empty()) {
    log.mutable_log()->mutable_keyed_tags()->swap(*edit.mutable_set_keyed_tags());
    client.Log(log);
    LogModelMetrics(client, metrics);
  }
  if (edit.has_name() || edit.has_notes() || !edit.set_keyed_tags().empty()) client.Update(edit);
  return {};
}

Json SetTag(Client& client, const Json& request) {
  client.Update(Tagging(RunOf(request), Pair(request)));
  return {};
}

Json DeleteTag(Client& client, const Json& request) {
  const std::string key = RequiredText(request, "key");
  if (key == kNameTag) throw Invalid("a run keeps its name; set the tag to change it");
  v1::UpdateRunRequest edit;
  edit.set_run(RunOf(request));
  const v1::Run run = client.Get(edit.run());
  if (key == kNotesTag && !run.notes().empty()) {
    edit.set_notes("");
  } else if (run.keyed_tags().contains(key) || std::ranges::count(run.tags(), key) > 0) {
    edit.add_remove_tags(key);
  } else {
    throw Error(Code::kNotFound, "run {} has no tag {}", run.id(), Quoted(key));
  }
  client.Update(edit);
  return {};
}

std::string GetMetricHistory(Client& client, const Json& request) {
  constexpr int64_t kMostPoints = std::numeric_limits<int32_t>::max();
  const std::string name = RequiredText(request, "metric_key");
  v1::ReadMetricsRequest read;
  read.set_run(RunOf(request));
  if (!client.Get(read.run()).metrics().contains(name)) return "{}";
  read.add_names(name);
  read.set_cursor(NumericPageToken(request));
  read.set_limit(MaxResults(request, kMostPoints, kMostPoints));
  std::vector<Sample> samples;
  int64_t cursor = 0;
  client.ReadMetrics(read, [&](const v1::Series& series) {
    for (int i = 0; i < series.steps_size(); ++i)
      samples.push_back({series.times_ms(i), series.steps(i), series.values(i)});
    cursor = series.cursor();
  });
  std::ranges::stable_sort(
      samples, {}, [](const Sample& sample) { return std::pair(sample.time_ms, sample.step); });
  const std::string key = Dump(name);
  std::string reply = R"({"metrics":[)";
  for (const Sample& sample : samples) {
    if (!reply.ends_with('[')) reply += ',';
    fmt::format_to(std::back_inserter(reply), R"({{"key":{},"step":{},"timestamp":{},"value":{}}})",
                   key, sample.step, sample.time_ms, Dump(RealJson(sample.value)));
  }
  return EndPage(std::move(reply),
                 std::ssize(samples) == read.limit() ? std::to_string(cursor) : "");
}

}  // namespace reprise::mlflow
