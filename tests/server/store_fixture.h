#pragma once

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <string>
#include <vector>

#include "server/runs/control.h"
#include "server/runs/describe.h"
#include "server/runs/history.h"
#include "server/runs/resume.h"
#include "tests/core/support/scratch.h"
#include "tests/support/errors.h"
#include "tests/support/property.h"
#include "tests/support/scripted_attempt.h"

namespace reprise {

using testing::ElementsAre;
using testing::HasSubstr;

// A real store, without a server around it.
class StoreTest : public testing::Test {
 protected:
  v1::Run RunNow(int64_t id) {
    return store_.Read([&](Connection& db) { return Describe(db, id); });
  }

  int64_t Count(const std::string& table) {
    return store_.Read(
        [&](Connection& db) { return db.Integer("SELECT count(*) FROM " + table).value_or(-1); });
  }

  std::vector<double> Values(int64_t id, bool include_superseded = false) {
    v1::ReadMetricsRequest request;
    request.set_run(std::to_string(id));
    request.set_include_superseded(include_superseded);
    std::vector<double> values;
    ReadMetrics(store_, request, [&](const v1::ReadMetricsResponse& part) {
      values.insert(values.end(), part.series().values().begin(), part.series().values().end());
    });
    return values;
  }

  v1::ResumeRunResponse ResumeFrom(int64_t id, const std::string& checkpoint = "") {
    v1::ResumeRunRequest request;
    request.set_run(std::to_string(id));
    request.set_checkpoint(checkpoint);
    return Resume(store_, request, 2);
  }

  std::string BytesOf(const BlobHold& blob) {
    std::string bytes;
    store_.blobs().Read(blob, [&](const std::string& chunk, int64_t) { bytes += chunk; });
    return bytes;
  }

  void Damage(int64_t id, int64_t step) {
    store_.Write(Commit::kLazy, [&](Connection& db) { DamageSnapshot(db, id, step); });
  }

  test::Scratch folder_;
  Store store_{folder_.path() / "reprise.db"};
};

}  // namespace reprise
