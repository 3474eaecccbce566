#include "server/rpc/calls/history.h"
#include "server/rpc/calls/runs.h"
#include "server/rpc/calls/sweeps.h"
#include "server/rpc/calls/tasks.h"
#include "server/rpc/calls/tracking.h"
#include "server/rpc/calls/upkeep.h"

namespace reprise {
namespace {

template <class... Groups>
class Joined final : public Groups... {
 public:
  explicit Joined(Backend backend) : Calls(backend), Groups(backend)... {}
};

using PublicService =
    Joined<RunCalls, SweepCalls, HistoryCalls, TrackingCalls, TaskCalls, UpkeepCalls>;

}  // namespace

std::unique_ptr<grpc::Service> MakePublicService(Backend backend) {
  return std::make_unique<PublicService>(backend);
}

}  // namespace reprise
