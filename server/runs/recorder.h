#pragma once

#include <string>
#include <utility>
#include <vector>

#include "reprise/worker/v1/worker.pb.h"
#include "server/store/attempt_table.h"
#include "server/store/store.h"

namespace reprise {

// Stores what one attempt's worker reports, in order. Every write checks the token in its own
// transaction, so an attempt that has been replaced can change nothing.
class Recorder {
 public:
  Recorder(Store& store, std::string token) : store_(store), token_(std::move(token)) {}

  // Where the disk is full, stops the run and throws.
  void Take(const worker::v1::ReportWorkRequest& report);

 private:
  void Dispatch(const worker::v1::ReportWorkRequest& report);
  void Write(Commit commit, absl::FunctionRef<void(Connection&, AttemptId)> body);
  void TakeChunk(const worker::v1::SnapshotChunk& chunk);
  void Publish(Connection& db, AttemptId attempt) const;

  Store& store_;
  std::string token_;
  BlobHold upload_;
  std::vector<std::pair<v1::SnapshotSummary, BlobHold>> unpublished_;
};

}  // namespace reprise
