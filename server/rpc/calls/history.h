#pragma once

#include <chrono>
#include <string>

#include "common/text/run_state.h"
#include "server/query/answers.h"
#include "server/rpc/calls/calls.h"
#include "server/runs/describe.h"
#include "server/runs/held_snapshot.h"
#include "server/runs/history.h"
#include "server/store/run_table.h"

namespace reprise {

// The calls that read what runs have recorded, or wait for more.
class HistoryCalls : public virtual Calls {
 public:
  using Calls::Calls;

  Status GetRun(ServerContext* context, const v1::GetRunRequest* request,
                v1::GetRunResponse* response) override {
    return Answer(*context, *request, *response, reprise::GetRun);
  }

  Status ListRuns(ServerContext* context, const v1::ListRunsRequest* request,
                  v1::ListRunsResponse* response) override {
    return Answer(*context, *request, *response, reprise::ListRuns);
  }

  Status SearchRuns(ServerContext* context, const v1::SearchRunsRequest* request,
                    v1::SearchRunsResponse* response) override {
    return Answer(*context, *request, *response, reprise::SearchRuns);
  }

  Status ListKeys(ServerContext* context, const v1::ListKeysRequest* request,
                  v1::ListKeysResponse* response) override {
    return Answer(*context, *request, *response, reprise::ListKeys);
  }

  Status CompareRuns(ServerContext* context, const v1::CompareRunsRequest* request,
                     v1::CompareRunsResponse* response) override {
    return Answer(*context, *request, *response, reprise::CompareRuns);
  }

  Status ReadCurve(ServerContext* context, const v1::ReadCurveRequest* request,
                   v1::ReadCurveResponse* response) override {
    return Answer(*context, *request, *response, reprise::ReadCurve);
  }

  Status ListEvents(ServerContext* context, const v1::ListEventsRequest* request,
                    v1::ListEventsResponse* response) override {
    return Answer(*context, *request, *response, reprise::ListEvents);
  }

  Status ListSnapshots(ServerContext* context, const v1::ListSnapshotsRequest* request,
                       v1::ListSnapshotsResponse* response) override {
    return Answer(*context, *request, *response, reprise::ListSnapshots);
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

 private:
  static void AwaitChange(Changes::Subscription& subscription, const ServerContext& context) {
    while (!subscription.Wait(std::chrono::milliseconds(500))) {
      if (context.IsCancelled()) throw Error(Code::kCancelled, "the client has gone");
    }
  }

  int64_t IdOf(const std::string& reference) {
    return store.Read([&](Connection& db) { return FindRun(db, reference); });
  }
};

}  // namespace reprise
