#include "client/api/client.h"

#include <algorithm>
#include <limits>

#include "client/api/session.h"
#include "common/os/process.h"
#include "common/rpc/protocol.h"

namespace reprise {
namespace {

using Stub = v1::RepriseService::Stub;

template <class Request>
Request About(const std::string& run) {
  Request request;
  request.set_run(run);
  return request;
}

}  // namespace

ClientOptions ClientOptions::FromEnvironment() {
  if (const auto address = Variable(kServerVariable)) {
    return {.address = *address, .token = Variable("REPRISE_TOKEN").value_or("")};
  }
  return {.home = Home::DefaultFolder()};
}

Client::Client(ClientOptions options) : session_(std::make_unique<Session>(std::move(options))) {}

Client::~Client() = default;

v1::Run Client::Submit(v1::SubmitRunRequest request) {
  MakeRepeatable(request);
  return session_->Call(&Stub::SubmitRun, request).run();
}

v1::Run Client::Fork(v1::ForkRunRequest request) {
  MakeRepeatable(request);
  return session_->Call(&Stub::ForkRun, request).run();
}

v1::Run Client::Get(const std::string& run) {
  return session_->Call(&Stub::GetRun, About<v1::GetRunRequest>(run)).run();
}

v1::Run Client::Wait(const std::string& run) {
  return session_->Call(&Stub::WaitRun, About<v1::WaitRunRequest>(run), Patience::kEndless).run();
}

v1::Run Client::Stop(const std::string& run, bool now) {
  auto request = About<v1::StopRunRequest>(run);
  request.set_now(now);
  return session_->Call(&Stub::StopRun, request).run();
}

v1::ResumeRunResponse Client::Resume(const v1::ResumeRunRequest& request) {
  return session_->Call(&Stub::ResumeRun, request);
}

v1::Run Client::Delete(const std::string& run) {
  return session_->Call(&Stub::DeleteRun, About<v1::DeleteRunRequest>(run)).run();
}

v1::Run Client::Restore(const std::string& run) {
  return session_->Call(&Stub::RestoreRun, About<v1::RestoreRunRequest>(run)).run();
}

v1::CollectGarbageResponse Client::CollectGarbage() {
  return session_->Call(&Stub::CollectGarbage, v1::CollectGarbageRequest());
}

std::string Client::GenerateText(const v1::GenerateTextRequest& request) {
  return session_->Call(&Stub::GenerateText, request).text();
}

std::string Client::InferSpec(const v1::InferSpecRequest& request) {
  return session_->Call(&Stub::InferSpec, request).yaml();
}

v1::DryRunReport Client::DryRun(const v1::JobSpec& spec) {
  v1::DryRunRequest request;
  *request.mutable_spec() = spec;
  return session_->Call(&Stub::DryRun, request).report();
}

void Client::Predict(const v1::ModelAndFiles& subject, Sink<v1::Predictions> take) {
  v1::PredictRequest request;
  *request.mutable_subject() = subject;
  session_->Stream(&Stub::Predict, request, Patience::kBrief,
                   [&](const v1::PredictResponse& part) { take(part.predictions()); });
}

v1::Evaluation Client::Evaluate(const v1::ModelAndFiles& subject) {
  v1::EvaluateRequest request;
  *request.mutable_subject() = subject;
  return session_->Call(&Stub::Evaluate, request).evaluation();
}

v1::GetServerResponse Client::GetServer() {
  return session_->Call(&Stub::GetServer, v1::GetServerRequest());
}

v1::Run Client::Update(const v1::UpdateRunRequest& request) {
  return session_->Call(&Stub::UpdateRun, request).run();
}

v1::SnapshotInfo Client::Pin(const v1::PinSnapshotRequest& request) {
  return session_->Call(&Stub::PinSnapshot, request).snapshot();
}

v1::BackUpStoreResponse Client::BackUp(const std::filesystem::path& file) {
  v1::BackUpStoreRequest request;
  request.set_path(std::filesystem::absolute(file).string());
  return session_->Call(&Stub::BackUpStore, request);
}

v1::CheckStoreResponse Client::Check() {
  return session_->Call(&Stub::CheckStore, v1::CheckStoreRequest());
}

v1::CompareRunsResponse Client::Compare(const v1::CompareRunsRequest& request) {
  return session_->Call(&Stub::CompareRuns, request);
}

v1::ReadCurveResponse Client::ReadCurve(const v1::ReadCurveRequest& request) {
  return session_->Call(&Stub::ReadCurve, request);
}

v1::Run Client::Open(v1::OpenRunRequest request) {
  MakeRepeatable(request);
  return session_->Call(&Stub::OpenRun, request).run();
}

void Client::Log(const v1::LogRunRequest& request) {
  session_->Call(
      &Stub::LogRun, request,
      request.sequence() != 0 || request.log().unordered() ? Patience::kBrief : Patience::kNone);
}

v1::Run Client::End(const std::string& run, const v1::Outcome& outcome, bool amend) {
  auto request = About<v1::EndRunRequest>(run);
  *request.mutable_outcome() = outcome;
  request.set_amend(amend);
  return session_->Call(&Stub::EndRun, request).run();
}

v1::Run Client::Reopen(const std::string& run) {
  return session_->Call(&Stub::ReopenRun, About<v1::ReopenRunRequest>(run)).run();
}

v1::SearchRunsResponse Client::Search(const v1::SearchRunsRequest& request) {
  return session_->Call(&Stub::SearchRuns, request);
}

std::vector<v1::Experiment> Client::ListExperiments(v1::ListExperimentsRequest request) {
  std::vector<v1::Experiment> experiments;
  session_->ForEachPage(&Stub::ListExperiments, std::move(request), [&](const auto& page) {
    experiments.insert(experiments.end(), page.experiments().begin(), page.experiments().end());
  });
  return experiments;
}

v1::Experiment Client::CreateExperiment(const v1::CreateExperimentRequest& request) {
  return session_->Call(&Stub::CreateExperiment, request).experiment();
}

v1::Experiment Client::UpdateExperiment(const v1::UpdateExperimentRequest& request) {
  return session_->Call(&Stub::UpdateExperiment, request).experiment();
}

v1::ImportRunsResponse Client::Import(v1::ImportRunsRequest request) {
  for (auto& entry : *request.mutable_runs()) MakeRepeatable(*entry.mutable_open());
  return session_->Call(&Stub::ImportRuns, request);
}

v1::Run Client::Watch(v1::WatchRunRequest request, Sink<v1::WatchRunResponse> take) {
  // By the time of a reconnect, the name may belong to several runs.
  request.set_run(std::to_string(Get(request.run()).id()));
  v1::Run run;
  session_->Stream(&Stub::WatchRun, request, Patience::kEndless,
                   [&](const v1::WatchRunResponse& response) {
                     request.set_cursor(response.cursor());
                     if (response.has_run()) run = response.run();
                     take(response);
                   });
  return run;
}

void Client::ListPages(v1::ListRunsRequest request, int64_t limit,
                       Sink<v1::ListRunsResponse> take) {
  int64_t left = limit == 0 ? std::numeric_limits<int64_t>::max() : limit;
  do {
    request.set_page_size(static_cast<int>(std::min<int64_t>(left, kRowsAPage)));
    const v1::ListRunsResponse page = session_->Call(&Stub::ListRuns, request);
    take(page);
    left -= page.runs_size() + page.rows_size();
    request.set_page_token(page.next_page_token());
    request.clear_skip();
    // The usual columns depend on the runs of a page.
    request.clear_columns();
    for (const v1::Key& key : page.columns()) request.add_columns(key.name());
  } while (left > 0 && !request.page_token().empty());
}

void Client::ListRuns(v1::ListRunsRequest request, int64_t limit, Sink<v1::Run> take) {
  ListPages(std::move(request), limit,
            [&](const v1::ListRunsResponse& page) { std::ranges::for_each(page.runs(), take); });
}

std::vector<v1::Key> Client::ListKeys() {
  std::vector<v1::Key> keys;
  session_->ForEachPage(&Stub::ListKeys, v1::ListKeysRequest(), [&](const auto& page) {
    keys.insert(keys.end(), page.keys().begin(), page.keys().end());
  });
  return keys;
}

void Client::ListEvents(v1::ListEventsRequest request, Sink<v1::Event> take) {
  session_->ForEachPage(&Stub::ListEvents, std::move(request),
                        [&](const auto& page) { std::ranges::for_each(page.events(), take); });
}

std::vector<v1::SnapshotInfo> Client::ListSnapshots(const std::string& run) {
  std::vector<v1::SnapshotInfo> snapshots;
  session_->ForEachPage(
      &Stub::ListSnapshots, About<v1::ListSnapshotsRequest>(run), [&](const auto& page) {
        snapshots.insert(snapshots.end(), page.snapshots().begin(), page.snapshots().end());
      });
  return snapshots;
}

void Client::ReadMetrics(const v1::ReadMetricsRequest& request, Sink<v1::Series> take) {
  session_->Stream(&Stub::ReadMetrics, request, Patience::kBrief,
                   [&](const v1::ReadMetricsResponse& part) { take(part.series()); });
}

Client::Download Client::DownloadSnapshot(const std::string& run, const std::string& checkpoint) {
  auto request = About<v1::DownloadSnapshotRequest>(run);
  request.set_checkpoint(checkpoint);
  Download download;
  session_->Stream(&Stub::DownloadSnapshot, request, Patience::kBrief,
                   [&](const v1::DownloadSnapshotResponse& part) {
                     if (part.has_snapshot()) {
                       download.snapshot = part.snapshot();
                       download.bytes.reserve(download.snapshot.size());
                     }
                     download.bytes += part.data();
                   });
  return download;
}

}  // namespace reprise
