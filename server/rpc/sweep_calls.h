#pragma once

#include "reprise/v1/service.grpc.pb.h"
#include "server/rpc/services.h"

namespace reprise {

// The public service's calls on sweeps. The rest are in the class that derives from this one.
class SweepCalls : public v1::RepriseService::Service, protected Backend {
 public:
  explicit SweepCalls(Backend backend) : Backend(backend) {}

  grpc::Status CreateSweep(grpc::ServerContext* context, const v1::CreateSweepRequest* request,
                           v1::CreateSweepResponse* response) override;
  grpc::Status PreviewSweep(grpc::ServerContext* context, const v1::PreviewSweepRequest* request,
                            grpc::ServerWriter<v1::PreviewSweepResponse>* writer) override;
  grpc::Status GetSweep(grpc::ServerContext* context, const v1::GetSweepRequest* request,
                        v1::GetSweepResponse* response) override;
  grpc::Status WatchSweep(grpc::ServerContext* context, const v1::WatchSweepRequest* request,
                          grpc::ServerWriter<v1::WatchSweepResponse>* writer) override;
  grpc::Status ListSweeps(grpc::ServerContext* context, const v1::ListSweepsRequest* request,
                          v1::ListSweepsResponse* response) override;
  grpc::Status StopSweep(grpc::ServerContext* context, const v1::StopSweepRequest* request,
                         v1::StopSweepResponse* response) override;
  grpc::Status ResumeSweep(grpc::ServerContext* context, const v1::ResumeSweepRequest* request,
                           v1::ResumeSweepResponse* response) override;
  grpc::Status UpdateSweep(grpc::ServerContext* context, const v1::UpdateSweepRequest* request,
                           v1::UpdateSweepResponse* response) override;

 private:
  // Wakes the queue, and describes the sweep.
  v1::Sweep Changed(int64_t sweep_id);
};

}  // namespace reprise
