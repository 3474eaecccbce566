#pragma once

#include "server/rpc/calls/calls.h"
#include "server/runs/control.h"
#include "server/runs/describe.h"
#include "server/runs/labels.h"
#include "server/runs/resume.h"
#include "server/runs/submit.h"

namespace reprise {

// The calls that queue, stop and edit runs.
class RunCalls : public virtual Calls {
 public:
  using Calls::Calls;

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

  Status UpdateRun(ServerContext* context, const v1::UpdateRunRequest* request,
                   v1::UpdateRunResponse* response) override {
    return Serve(*context, *request, [&] {
      *response = reprise::UpdateRun(store, *request);
      if (request->has_priority()) dispatcher.Wake();
    });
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

 private:
  v1::Run Queued(int64_t id) {
    dispatcher.Wake();
    return store.Read([&](Connection& db) { return Describe(db, id); });
  }
};

}  // namespace reprise
