#include <absl/cleanup/cleanup.h>

#include "reprise/worker/v1/worker.grpc.pb.h"
#include "server/rpc/edge.h"
#include "server/rpc/services.h"
#include "server/runs/attempts.h"
#include "server/runs/recorder.h"

namespace reprise {
namespace {

using worker::v1::FetchWorkResponse;
using worker::v1::ReportWorkRequest;

class WorkerService final : public worker::v1::WorkerService::Service, private Backend {
 public:
  explicit WorkerService(Backend backend) : Backend(backend) {}

  grpc::Status FetchWork(grpc::ServerContext* context, const worker::v1::FetchWorkRequest* request,
                         grpc::ServerWriter<FetchWorkResponse>* writer) override {
    return Serve(*context, *request, [&] {
      const std::string token = TokenOf(*context);
      dispatcher.NoteArrival(token);
      const std::shared_ptr<Task> task = tasks.Find(token);
      const Work work = task ? task->work() : PrepareAttempt(store, token, *request);
      FetchWorkResponse response;
      for (const auto& [name, blob] : work.inputs) {
        response.mutable_input()->set_name(name);
        store.blobs().Read(blob, [&](std::string chunk, int64_t size) {
          response.mutable_input()->set_size(size);
          response.mutable_input()->set_data(std::move(chunk));
          Send(*writer, response);
        });
      }
      *response.mutable_assignment() = work.assignment;
      Send(*writer, response);
    });
  }

  grpc::Status ReportWork(grpc::ServerContext* context,
                          grpc::ServerReader<ReportWorkRequest>* reader,
                          worker::v1::ReportWorkResponse* /*response*/) override {
    ReportWorkRequest report;
    return Serve(*context, report, [&] {
      const std::string token = TokenOf(*context);
      if (const std::shared_ptr<Task> task = tasks.Find(token)) {
        while (reader->Read(&report)) task->Take(report);
        return;
      }
      dispatcher.NoteArrival(token);
      const absl::Cleanup disconnect = [&] { dispatcher.NoteDisconnect(token); };
      store.Read([&](Connection& db) { RequireLiveAttempt(db, token); });
      for (Recorder recorder(store, token); reader->Read(&report);) {
        dispatcher.NoteProgress(token);
        recorder.Take(report);
      }
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeWorkerService(Backend backend) {
  return std::make_unique<WorkerService>(backend);
}

}  // namespace reprise
