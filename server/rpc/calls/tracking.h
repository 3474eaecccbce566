#pragma once

#include "server/rpc/calls/calls.h"
#include "server/runs/experiments.h"
#include "server/runs/files.h"
#include "server/runs/outside.h"

namespace reprise {

// The calls of a tracker: runs that are trained elsewhere, files and experiments.
class TrackingCalls : public virtual Calls {
 public:
  using Calls::Calls;

  Status OpenRun(ServerContext* context, const v1::OpenRunRequest* request,
                 v1::OpenRunResponse* response) override {
    return Answer(*context, *request, *response, reprise::OpenRun);
  }

  Status LogRun(ServerContext* context, const v1::LogRunRequest* request,
                v1::LogRunResponse* response) override {
    return Answer(*context, *request, *response, reprise::LogRun);
  }

  Status EndRun(ServerContext* context, const v1::EndRunRequest* request,
                v1::EndRunResponse* response) override {
    return Serve(*context, *request, [&] {
      *response = reprise::EndRun(store, *request);
      dispatcher.Wake();
    });
  }

  Status ReopenRun(ServerContext* context, const v1::ReopenRunRequest* request,
                   v1::ReopenRunResponse* response) override {
    return Answer(*context, *request, *response, reprise::ReopenRun);
  }

  Status ImportRuns(ServerContext* context, const v1::ImportRunsRequest* request,
                    v1::ImportRunsResponse* response) override {
    return Answer(*context, *request, *response, reprise::ImportRuns);
  }

  Status WriteFile(ServerContext* context, const v1::WriteFileRequest* request,
                   v1::WriteFileResponse* response) override {
    return Answer(*context, *request, *response, reprise::WriteFile);
  }

  Status ReadFile(ServerContext* context, const v1::ReadFileRequest* request,
                  v1::ReadFileResponse* response) override {
    return Answer(*context, *request, *response, reprise::ReadFile);
  }

  Status ListFiles(ServerContext* context, const v1::ListFilesRequest* request,
                   v1::ListFilesResponse* response) override {
    return Answer(*context, *request, *response, reprise::ListFiles);
  }

  Status DeleteFiles(ServerContext* context, const v1::DeleteFilesRequest* request,
                     v1::DeleteFilesResponse* response) override {
    return Answer(*context, *request, *response, reprise::DeleteFiles);
  }

  Status CreateExperiment(ServerContext* context, const v1::CreateExperimentRequest* request,
                          v1::CreateExperimentResponse* response) override {
    return Answer(*context, *request, *response, reprise::CreateExperiment);
  }

  Status UpdateExperiment(ServerContext* context, const v1::UpdateExperimentRequest* request,
                          v1::UpdateExperimentResponse* response) override {
    return Answer(*context, *request, *response, reprise::UpdateExperiment);
  }

  Status ListExperiments(ServerContext* context, const v1::ListExperimentsRequest* request,
                         v1::ListExperimentsResponse* response) override {
    return Answer(*context, *request, *response, reprise::ListExperiments);
  }
};

}  // namespace reprise
