#include <unistd.h>

#include <cmath>

#include "common/os/clock.h"
#include "common/rpc/data_roots.h"
#include "common/rpc/protocol.h"
#include "common/text/printable.h"
#include "common/text/run_state.h"
#include "reprise/v1/service.grpc.pb.h"
#include "server/query/answers.h"
#include "server/rpc/edge.h"
#include "server/rpc/services.h"
#include "server/rpc/sweep_calls.h"
#include "server/runs/control.h"
#include "server/runs/describe.h"
#include "server/runs/experiments.h"
#include "server/runs/files.h"
#include "server/runs/held_snapshot.h"
#include "server/runs/history.h"
#include "server/runs/labels.h"
#include "server/runs/outside.h"
#include "server/runs/resume.h"
#include "server/runs/submit.h"
#include "server/runs/tasks.h"
#include "server/runs/upkeep.h"

namespace reprise {
namespace {

using grpc::ServerContext;
using grpc::ServerWriter;
using grpc::Status;

void AwaitChange(Changes::Subscription& subscription, const ServerContext& context) {
  while (!subscription.Wait(std::chrono::milliseconds(500))) {
    if (context.IsCancelled()) throw Error(Code::kCancelled, "the client has gone");
  }
}

worker::v1::Generation GenerationOf(const v1::GenerateTextRequest& request) {
  constexpr int64_t kLongest = 500'000;
  if (request.length() < 1 || request.length() > kLongest) {
    throw Invalid("the length must be from 1 to {}", kLongest);
  }
  if (!std::isfinite(request.temperature()) || request.temperature() < 0) {
    throw Invalid("the temperature must be 0 or more");
  }
  worker::v1::Generation generation;
  generation.set_prompt(request.prompt());
  generation.set_length(request.length());
  generation.set_temperature(request.temperature());
  generation.set_seed(request.seed());
  return generation;
}

void ParseOutput(const std::string& output, google::protobuf::Message& result) {
  if (!result.ParseFromString(output))
    throw Error(Code::kInternal, "a worker's result is malformed");
}

class PublicService final : public SweepCalls {
 public:
  using SweepCalls::SweepCalls;

  Status SubmitRun(ServerContext* context, const v1::SubmitRunRequest* request,
                   v1::SubmitRunResponse* response) override {
    return Serve(*context, *request, [&] {
      *response->mutable_run() = Queued(Submit(store, *request, dispatcher.capacity()));
    });
  }

  Status ForkRun(ServerContext* context, const v1::ForkRunRequest* request,
                 v1::ForkRunResponse* response) override {
    return Serve(*context, *request, [&] {
      *response->mutable_run() = Queued(Fork(store, *request, dispatcher.capacity()));
    });
  }

  Status ResumeRun(ServerContext* context, const v1::ResumeRunRequest* request,
                   v1::ResumeRunResponse* response) override {
    return Serve(*context, *request, [&] {
      *response = Resume(store, *request, dispatcher.capacity());
      dispatcher.Wake();
    });
  }

  Status StopRun(ServerContext* context, const v1::StopRunRequest* request,
                 v1::StopRunResponse* response) override {
    return Serve(*context, *request, [&] {
      const v1::Run& run = *response->mutable_run() = Stop(store, request->run());
      if (run.state() == v1::RUN_STATE_STOPPING) dispatcher.Interrupt(run.id(), request->now());
      dispatcher.Wake();
    });
  }

  Status ListQueue(ServerContext* context, const v1::ListQueueRequest* request,
                   v1::ListQueueResponse* response) override {
    return Serve(*context, *request, [&] { *response = dispatcher.List(*request); });
  }

  Status DeleteRun(ServerContext* context, const v1::DeleteRunRequest* request,
                   v1::DeleteRunResponse* response) override {
    return Serve(*context, *request,
                 [&] { *response->mutable_run() = Delete(store, request->run()); });
  }

  Status RestoreRun(ServerContext* context, const v1::RestoreRunRequest* request,
                    v1::RestoreRunResponse* response) override {
    return Serve(*context, *request,
                 [&] { *response->mutable_run() = Restore(store, request->run()); });
  }

  Status CollectGarbage(ServerContext* context, const v1::CollectGarbageRequest* request,
                        v1::CollectGarbageResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::CollectGarbage(store); });
  }

  Status UpdateRun(ServerContext* context, const v1::UpdateRunRequest* request,
                   v1::UpdateRunResponse* response) override {
    return Serve(*context, *request, [&] {
      *response = reprise::UpdateRun(store, *request);
      if (request->has_priority()) dispatcher.Wake();
    });
  }

  Status PinSnapshot(ServerContext* context, const v1::PinSnapshotRequest* request,
                     v1::PinSnapshotResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::PinSnapshot(store, *request); });
  }

  Status BackUpStore(ServerContext* context, const v1::BackUpStoreRequest* request,
                     v1::BackUpStoreResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::BackUpStore(store, *request); });
  }

  Status CheckStore(ServerContext* context, const v1::CheckStoreRequest* request,
                    v1::CheckStoreResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::CheckStore(store, *request); });
  }

  Status OpenRun(ServerContext* context, const v1::OpenRunRequest* request,
                 v1::OpenRunResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::OpenRun(store, *request); });
  }

  Status LogRun(ServerContext* context, const v1::LogRunRequest* request,
                v1::LogRunResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::LogRun(store, *request); });
  }

  Status EndRun(ServerContext* context, const v1::EndRunRequest* request,
                v1::EndRunResponse* response) override {
    return Serve(*context, *request, [&] {
      *response = reprise::EndRun(store, *request);
      dispatcher.Wake();
    });
  }

  Status ImportRuns(ServerContext* context, const v1::ImportRunsRequest* request,
                    v1::ImportRunsResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::ImportRuns(store, *request); });
  }

  Status ReopenRun(ServerContext* context, const v1::ReopenRunRequest* request,
                   v1::ReopenRunResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::ReopenRun(store, *request); });
  }

  Status WriteFile(ServerContext* context, const v1::WriteFileRequest* request,
                   v1::WriteFileResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::WriteFile(store, *request); });
  }

  Status DeleteFiles(ServerContext* context, const v1::DeleteFilesRequest* request,
                     v1::DeleteFilesResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::DeleteFiles(store, *request); });
  }

  Status CreateExperiment(ServerContext* context, const v1::CreateExperimentRequest* request,
                          v1::CreateExperimentResponse* response) override {
    return Serve(*context, *request,
                 [&] { *response = reprise::CreateExperiment(store, *request); });
  }

  Status UpdateExperiment(ServerContext* context, const v1::UpdateExperimentRequest* request,
                          v1::UpdateExperimentResponse* response) override {
    return Serve(*context, *request,
                 [&] { *response = reprise::UpdateExperiment(store, *request); });
  }

  Status SearchRuns(ServerContext* context, const v1::SearchRunsRequest* request,
                    v1::SearchRunsResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::SearchRuns);
  }

  Status ReadFile(ServerContext* context, const v1::ReadFileRequest* request,
                  v1::ReadFileResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::ReadFile);
  }

  Status ListFiles(ServerContext* context, const v1::ListFilesRequest* request,
                   v1::ListFilesResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::ListFiles);
  }

  Status ListExperiments(ServerContext* context, const v1::ListExperimentsRequest* request,
                         v1::ListExperimentsResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::ListExperiments);
  }

  Status GetRun(ServerContext* context, const v1::GetRunRequest* request,
                v1::GetRunResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::GetRun);
  }

  Status ListRuns(ServerContext* context, const v1::ListRunsRequest* request,
                  v1::ListRunsResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::ListRuns);
  }

  Status ListKeys(ServerContext* context, const v1::ListKeysRequest* request,
                  v1::ListKeysResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::ListKeys);
  }

  Status CompareRuns(ServerContext* context, const v1::CompareRunsRequest* request,
                     v1::CompareRunsResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::CompareRuns);
  }

  Status ReadCurve(ServerContext* context, const v1::ReadCurveRequest* request,
                   v1::ReadCurveResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::ReadCurve);
  }

  Status ListEvents(ServerContext* context, const v1::ListEventsRequest* request,
                    v1::ListEventsResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::ListEvents);
  }

  Status ListSnapshots(ServerContext* context, const v1::ListSnapshotsRequest* request,
                       v1::ListSnapshotsResponse* response) override {
    return ServeRead(*context, *request, *response, reprise::ListSnapshots);
  }

  Status WatchRun(ServerContext* context, const v1::WatchRunRequest* request,
                  ServerWriter<v1::WatchRunResponse>* writer) override {
    return Serve(*context, *request, [&] {
      const int64_t id = IdOf(request->run());
      Changes::Subscription subscription(store.changes(), id);
      for (int64_t cursor = request->cursor();;) {
        const v1::WatchRunResponse next = store.Read(
            [&](Connection& db) { return ReadJournal(db, id, cursor, request->omit_points()); });
        Send(*writer, next);
        cursor = next.cursor();
        if (AtRest(next.run().state())) return;
        if (next.has_run()) AwaitChange(subscription, *context);
      }
    });
  }

  Status WaitRun(ServerContext* context, const v1::WaitRunRequest* request,
                 v1::WaitRunResponse* response) override {
    return Serve(*context, *request, [&] {
      const int64_t id = IdOf(request->run());
      Changes::Subscription subscription(store.changes(), id);
      for (;; AwaitChange(subscription, *context)) {
        store.Read([&](Connection& db) {
          if (AtRest(StateOf(db, id))) *response->mutable_run() = Describe(db, id);
        });
        if (response->has_run()) return;
      }
    });
  }

  Status ReadMetrics(ServerContext* context, const v1::ReadMetricsRequest* request,
                     ServerWriter<v1::ReadMetricsResponse>* writer) override {
    return Serve(*context, *request, [&] {
      reprise::ReadMetrics(store, *request,
                           [&](const v1::ReadMetricsResponse& part) { Send(*writer, part); });
    });
  }

  Status DownloadSnapshot(ServerContext* context, const v1::DownloadSnapshotRequest* request,
                          ServerWriter<v1::DownloadSnapshotResponse>* writer) override {
    return Serve(*context, *request, [&] {
      const HeldSnapshot snapshot =
          HoldSnapshot(store, IdOf(request->run()), request->checkpoint());
      v1::DownloadSnapshotResponse part;
      *part.mutable_snapshot() = snapshot.info;
      store.blobs().Read(snapshot.blob, [&](std::string chunk, int64_t /*size*/) {
        part.set_data(std::move(chunk));
        Send(*writer, part);
        part.Clear();
      });
    });
  }

  Status GenerateText(ServerContext* context, const v1::GenerateTextRequest* request,
                      v1::GenerateTextResponse* response) override {
    return Serve(*context, *request, [&] {
      Work work = WorkOnSnapshot(store, request->run(), request->checkpoint());
      *work.assignment.mutable_generation() = GenerationOf(*request);
      response->set_text(Await(std::move(work), *context));
    });
  }

  Status InferSpec(ServerContext* context, const v1::InferSpecRequest* request,
                   v1::InferSpecResponse* response) override {
    return Serve(*context, *request,
                 [&] { response->set_yaml(Await(InferenceWork(*request), *context)); });
  }

  Status DryRun(ServerContext* context, const v1::DryRunRequest* request,
                v1::DryRunResponse* response) override {
    return Serve(*context, *request, [&] {
      ParseOutput(Await(DryRunWork(store, *request, dispatcher.capacity()), *context),
                  *response->mutable_report());
    });
  }

  Status Predict(ServerContext* context, const v1::PredictRequest* request,
                 ServerWriter<v1::PredictResponse>* writer) override {
    return Serve(*context, *request, [&] {
      Work work = WorkOnFiles(store, request->subject());
      work.assignment.mutable_prediction();
      const auto send = [&](const std::string& part) {
        v1::PredictResponse response;
        ParseOutput(part, *response.mutable_predictions());
        Send(*writer, response);
      };
      tasks.Run(std::move(work), send, [&] { return context->IsCancelled(); });
    });
  }

  Status Evaluate(ServerContext* context, const v1::EvaluateRequest* request,
                  v1::EvaluateResponse* response) override {
    return Serve(*context, *request, [&] {
      Work work = WorkOnFiles(store, request->subject());
      work.assignment.mutable_evaluation();
      ParseOutput(Await(std::move(work), *context), *response->mutable_evaluation());
    });
  }

  Status GetServer(ServerContext* context, const v1::GetServerRequest* request,
                   v1::GetServerResponse* response) override {
    return Serve(*context, *request, [&] {
      response->set_version(Version());
      response->set_process_id(getpid());
      response->set_home(Printable(home.folder().string()));
      response->set_socket(Printable(home.socket().string()));
      if (dispatcher.capacity().cores != kUnlimited)
        response->set_cores(dispatcher.capacity().cores);
      response->set_start_time_ms(start_time_ms_);
      InheritRoots(*response);
      store.Read([&](Connection& db) {
        response->set_queued_runs(CountRuns(db, v1::RUN_STATE_QUEUED));
        response->set_running_runs(CountRuns(db, v1::RUN_STATE_RUNNING) +
                                   CountRuns(db, v1::RUN_STATE_STOPPING));
      });
    });
  }

 private:
  template <class Request, class Response>
  Status ServeRead(ServerContext& context, const Request& request, Response& response,
                   Response (*answer)(Connection&, const Request&)) {
    return Serve(context, request,
                 [&] { store.Read([&](Connection& db) { response = answer(db, request); }); });
  }

  int64_t IdOf(const std::string& reference) {
    return store.Read([&](Connection& db) { return FindRun(db, reference); });
  }

  v1::Run Queued(int64_t id) {
    dispatcher.Wake();
    return store.Read([&](Connection& db) { return Describe(db, id); });
  }

  // All of a task's output.
  std::string Await(Work work, const ServerContext& context) {
    std::string output;
    tasks.Run(
        std::move(work), [&](const std::string& part) { output += part; },
        [&] { return context.IsCancelled(); });
    return output;
  }

  const int64_t start_time_ms_ = NowMs();
};

}  // namespace

std::unique_ptr<grpc::Service> MakePublicService(Backend backend) {
  return std::make_unique<PublicService>(backend);
}

}  // namespace reprise
