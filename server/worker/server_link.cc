#include "server/worker/server_link.h"

#include <unistd.h>

#include "common/os/process.h"
#include "common/rpc/calls.h"
#include "common/rpc/protocol.h"
#include "common/text/printable.h"
#include "core/base/error.h"
#include "core/base/hash.h"
#include "reprise/worker/v1/worker.grpc.pb.h"

namespace reprise {
namespace {

worker::v1::FetchWorkRequest Introduction() {
  worker::v1::FetchWorkRequest request;
  request.set_host(Printable(HostName()));
  request.set_process_id(getpid());
  request.set_build(fmt::format("{}+{:.12}", Version(), HashFile("/proc/self/exe")));
  return request;
}

}  // namespace

struct ServerLink::Calls {
  std::unique_ptr<worker::v1::WorkerService::Stub> stub;
  grpc::ClientContext context;
  worker::v1::ReportWorkResponse acknowledgement;
  std::unique_ptr<grpc::ClientWriter<worker::v1::ReportWorkRequest>> reports;
};

ServerLink::ServerLink(const std::string& address, std::string token)
    : calls_(std::make_unique<Calls>()), token_(std::move(token)) {
  const std::shared_ptr<grpc::Channel> channel = Dial(address, token_);
  // A moment's outage must not cost an allocation. Should it last, the first call says why.
  if (!address.starts_with("unix:")) AwaitConnection(*channel);
  calls_->stub = worker::v1::WorkerService::NewStub(channel);
  Identify(calls_->context, token_);
  calls_->reports = calls_->stub->ReportWork(&calls_->context, &calls_->acknowledgement);
}

ServerLink::~ServerLink() = default;

FetchedWork ServerLink::Fetch() {
  grpc::ClientContext context;
  Identify(context, token_);
  const auto reader = calls_->stub->FetchWork(&context, Introduction());
  FetchedWork work;
  for (worker::v1::FetchWorkResponse part; reader->Read(&part);) {
    if (part.has_input()) {
      std::string& bytes = work.inputs[part.input().name()];
      bytes.reserve(part.input().size());
      bytes += part.input().data();
    } else {
      work.assignment = part.assignment();
    }
  }
  ThrowIfFailed(reader->Finish());
  return work;
}

void ServerLink::Report(const worker::v1::ReportWorkRequest& report) {
  if (calls_->reports->Write(report)) return;
  ThrowIfFailed(calls_->reports->Finish());
  throw Error(Code::kUnavailable, "the server closed the stream");
}

void ServerLink::Finish(const worker::v1::Ending& ending) {
  worker::v1::ReportWorkRequest last;
  *last.mutable_ending() = ending;
  calls_->reports->WriteLast(last, grpc::WriteOptions());
  ThrowIfFailed(calls_->reports->Finish());
}

}  // namespace reprise
