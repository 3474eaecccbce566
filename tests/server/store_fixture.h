#pragma once

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <numeric>
#include <string>
#include <vector>

#include "server/runs/control.h"
#include "server/runs/describe.h"
#include "server/runs/history.h"
#include "server/runs/placement.h"
#include "server/runs/resume.h"
#include "server/sweeps/sweeps.h"
#include "tests/core/support/scratch.h"
#include "tests/support/errors.h"
#include "tests/support/property.h"
#include "tests/support/scripted_attempt.h"

namespace reprise {

using testing::ElementsAre;
using testing::HasSubstr;

inline std::vector<double> Counting(int64_t count, double from) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), from);
  return values;
}

inline std::vector<double> Values(Store& store, int64_t id, bool include_superseded = false) {
  v1::ReadMetricsRequest request;
  request.set_run(std::to_string(id));
  request.set_include_superseded(include_superseded);
  std::vector<double> values;
  ReadMetrics(store, request, [&](const v1::ReadMetricsResponse& part) {
    values.insert(values.end(), part.series().values().begin(), part.series().values().end());
  });
  return values;
}

inline std::string BytesOf(Store& store, const BlobHold& blob) {
  std::string bytes;
  store.blobs().Read(blob, [&](const std::string& chunk, int64_t) { bytes += chunk; });
  return bytes;
}

// A real store, without a server around it.
class StoreTest : public testing::Test {
 protected:
  StoreTest() {
    store_.AddFollowUp(SettleDependents);
    store_.AddFollowUp(SettleTrial);
  }

  v1::Run RunNow(int64_t id) {
    return store_.Read([&](Connection& db) { return Describe(db, id); });
  }

  int64_t Count(const std::string& table) {
    return store_.Read(
        [&](Connection& db) { return db.Integer("SELECT count(*) FROM " + table).value_or(-1); });
  }

  v1::ResumeRunResponse ResumeFrom(int64_t id, const std::string& checkpoint = "") {
    v1::ResumeRunRequest request;
    request.set_run(std::to_string(id));
    request.set_checkpoint(checkpoint);
    return Resume(store_, request, {.cores = 2});
  }

  void Damage(int64_t id, int64_t step) {
    store_.Write(Commit::kLazy, [&](Connection& db) { DamageSnapshot(db, id, step); });
  }

  test::Scratch folder_;
  Store store_{folder_.path() / "reprise.db"};
};

}  // namespace reprise
