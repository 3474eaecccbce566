#pragma once

#include <unistd.h>

#include "common/os/clock.h"
#include "common/rpc/data_roots.h"
#include "common/rpc/protocol.h"
#include "common/text/printable.h"
#include "server/rpc/calls/calls.h"
#include "server/runs/upkeep.h"
#include "server/store/run_table.h"

namespace reprise {

// The calls that look after the store, and describe the server.
class UpkeepCalls : public virtual Calls {
 public:
  using Calls::Calls;

  Status PinSnapshot(ServerContext* context, const v1::PinSnapshotRequest* request,
                     v1::PinSnapshotResponse* response) override {
    return Answer(*context, *request, *response, reprise::PinSnapshot);
  }

  Status CollectGarbage(ServerContext* context, const v1::CollectGarbageRequest* request,
                        v1::CollectGarbageResponse* response) override {
    return Serve(*context, *request, [&] { *response = reprise::CollectGarbage(store); });
  }

  Status BackUpStore(ServerContext* context, const v1::BackUpStoreRequest* request,
                     v1::BackUpStoreResponse* response) override {
    return Answer(*context, *request, *response, reprise::BackUpStore);
  }

  Status CheckStore(ServerContext* context, const v1::CheckStoreRequest* request,
                    v1::CheckStoreResponse* response) override {
    return Answer(*context, *request, *response, reprise::CheckStore);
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
  const int64_t start_time_ms_ = NowMs();
};

}  // namespace reprise
