#pragma once

#include <algorithm>
#include <thread>

#include "common/rpc/protocol.h"
#include "common/text/run_state.h"
#include "server/rpc/calls/calls.h"
#include "server/store/sweep_table.h"
#include "server/sweeps/expand.h"
#include "server/sweeps/leaderboard.h"
#include "server/sweeps/sweeps.h"

namespace reprise {

// The calls on sweeps.
class SweepCalls : public virtual Calls {
 public:
  using Calls::Calls;

  Status CreateSweep(ServerContext* context, const v1::CreateSweepRequest* request,
                     v1::CreateSweepResponse* response) override {
    return Serve(*context, *request, [&] {
      *response->mutable_sweep() =
          Changed(reprise::CreateSweep(store, *request, dispatcher.capacity()));
    });
  }

  Status PreviewSweep(ServerContext* context, const v1::PreviewSweepRequest* request,
                      ServerWriter<v1::PreviewSweepResponse>* writer) override {
    return Serve(*context, *request, [&] {
      const Expansion sweep = Expand(request->plan(), dispatcher.capacity());
      v1::PreviewSweepResponse part;
      *part.mutable_plan() = sweep.plan;
      size_t bytes = 0;
      for (const v1::Trial& trial : sweep.trials) {
        bytes += (*part.add_trials() = trial).ByteSizeLong();
        if (bytes < kPayloadBytes && &trial != &sweep.trials.back()) continue;
        Send(*writer, std::exchange(part, {}));
        bytes = 0;
      }
    });
  }

  Status GetSweep(ServerContext* context, const v1::GetSweepRequest* request,
                  v1::GetSweepResponse* response) override {
    return Answer(*context, *request, *response, reprise::GetSweep);
  }

  Status WatchSweep(ServerContext* context, const v1::WatchSweepRequest* request,
                    ServerWriter<v1::WatchSweepResponse>* writer) override {
    using Clock = std::chrono::steady_clock;
    return Serve(*context, *request, [&] {
      v1::GetSweepRequest get;
      get.set_sweep(request->sweep());
      get.set_page_size(request->page_size());
      Changes::Subscription subscription(store.changes(),
                                         SweepTopic(std::max<int64_t>(0, request->sweep())));
      for (std::string sent; !context->IsCancelled();) {
        const Clock::time_point began = Clock::now();
        v1::WatchSweepResponse next;
        store.Read([&](Connection& db) { *next.mutable_now() = reprise::GetSweep(db, get); });
        // However long the leaderboard, a watcher takes little from the trials.
        const auto rest =
            std::max<Clock::duration>(10 * (Clock::now() - began), std::chrono::milliseconds(30));
        if (std::string bytes = next.SerializeAsString(); bytes != sent) {
          Send(*writer, next);
          sent = std::move(bytes);
        }
        if (AtRest(next.now().sweep().state())) return;
        std::this_thread::sleep_for(rest);
        // Steps and values move on without a word.
        subscription.Wait(std::chrono::milliseconds(500));
      }
    });
  }

  Status ListSweeps(ServerContext* context, const v1::ListSweepsRequest* request,
                    v1::ListSweepsResponse* response) override {
    return Answer(*context, *request, *response, reprise::ListSweeps);
  }

  Status StopSweep(ServerContext* context, const v1::StopSweepRequest* request,
                   v1::StopSweepResponse* response) override {
    return Serve(*context, *request, [&] {
      for (const int64_t run_id : reprise::StopSweep(store, request->sweep()))
        dispatcher.Interrupt(run_id, request->now());
      *response->mutable_sweep() = Changed(request->sweep());
    });
  }

  Status ResumeSweep(ServerContext* context, const v1::ResumeSweepRequest* request,
                     v1::ResumeSweepResponse* response) override {
    return Serve(*context, *request, [&] {
      reprise::ResumeSweep(store, request->sweep());
      *response->mutable_sweep() = Changed(request->sweep());
    });
  }

  Status UpdateSweep(ServerContext* context, const v1::UpdateSweepRequest* request,
                     v1::UpdateSweepResponse* response) override {
    return Serve(*context, *request, [&] {
      reprise::UpdateSweep(store, *request);
      *response->mutable_sweep() = Changed(request->sweep());
    });
  }

 private:
  v1::Sweep Changed(int64_t sweep_id) {
    dispatcher.Wake();
    return store.Read([&](Connection& db) { return DescribeSweep(db, sweep_id); });
  }
};

}  // namespace reprise
