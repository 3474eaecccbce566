#pragma once

#include <string>

#include "server/rpc/calls/calls.h"
#include "server/runs/tasks.h"

namespace reprise {

// The calls that a worker answers, at once and outside the queue.
class TaskCalls : public virtual Calls {
 public:
  using Calls::Calls;

  Status GenerateText(ServerContext* context, const v1::GenerateTextRequest* request,
                      v1::GenerateTextResponse* response) override {
    return Serve(*context, *request,
                 [&] { response->set_text(Await(GenerationWork(store, *request), *context)); });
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

 private:
  static void ParseOutput(const std::string& output, google::protobuf::Message& result) {
    if (!result.ParseFromString(output))
      throw Error(Code::kInternal, "a worker's result is malformed");
  }

  // All of a task's output.
  std::string Await(Work work, const ServerContext& context) {
    std::string output;
    tasks.Run(
        std::move(work), [&](const std::string& part) { output += part; },
        [&] { return context.IsCancelled(); });
    return output;
  }
};

}  // namespace reprise
