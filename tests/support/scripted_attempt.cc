#include "tests/support/scripted_attempt.h"

#include <spdlog/spdlog.h>

#include <cstring>
#include <random>

#include "common/os/clock.h"
#include "common/rpc/protocol.h"
#include "core/spec/load.h"
#include "core/spec/resolve.h"
#include "server/runs/submit.h"
#include "tests/support/specs.h"

namespace reprise {

using worker::v1::ReportWorkRequest;

int64_t SubmitSpirals(Store& store, const std::vector<std::string>& overrides) {
  spdlog::set_level(spdlog::level::warn);
  static const v1::JobSpec plain = ParseSpec(kSpiralsSpec);
  v1::SubmitRunRequest request;
  *request.mutable_spec() = overrides.empty() ? plain : ParseSpec(kSpiralsSpec, overrides);
  return Submit(store, request, {.cores = 2});
}

std::string NoiseBytes(size_t size, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string bytes(size, '\0');
  for (size_t i = 0; i < size; i += 64) {
    const uint64_t word = random();
    std::memcpy(&bytes[i], &word, std::min(sizeof(word), size - i));
  }
  return bytes;
}

void DamageSnapshot(Connection& db, int64_t run_id, int64_t step) {
  int64_t id = 0;
  std::string bytes;
  {
    Rows row = db.Query(
        "SELECT chunks.id, bytes FROM snapshots JOIN blob_chunks USING (blob_id)"
        " JOIN chunks ON chunks.id = chunk_id WHERE run_id = ? AND step = ? ORDER BY start DESC",
        run_id, step);
    if (!row.Next()) throw Error(Code::kNotFound, "no snapshot at step {}", step);
    id = row.Integer(0);
    bytes = row.Text(1);
  }
  bytes[bytes.size() / 2] ^= 1;
  db.Execute("UPDATE chunks SET bytes = ? WHERE id = ?", Bytes{bytes}, id);
}

ScriptedAttempt::ScriptedAttempt(Store& store, int64_t run_id)
    : store_(store),
      token_(BeginAttempt(store, run_id).value_or("the run is not queued")),
      work_(PrepareAttempt(store, token_, {})),
      recorder_(store, token_),
      step_(start_step()) {}

void ScriptedAttempt::Start(const std::string& platform) {
  ReportWorkRequest report;
  report.mutable_started()->set_start_step(start_step());
  report.mutable_started()->set_steps_per_epoch(10);
  report.mutable_started()->set_total_steps(TotalSteps(work_.assignment.spec().train(), 10));
  report.mutable_started()->set_platform(platform);
  recorder_.Take(report);
}

void ScriptedAttempt::Log(const std::vector<double>& values, const std::string& name) {
  ReportWorkRequest report;
  v1::PointBatch& batch = *report.mutable_points();
  batch.add_names(name);
  const int64_t now = NowMs();
  for (const double value : values) {
    batch.add_name_indexes(0);
    batch.add_steps(++step_);
    batch.add_values(value);
    batch.add_times_ms(now);
    figures_[name] = value;
  }
  recorder_.Take(report);
}

void ScriptedAttempt::Report(const std::string& text) {
  ReportWorkRequest report;
  report.mutable_report()->set_step(step_);
  report.mutable_report()->set_text(text);
  recorder_.Take(report);
}

void ScriptedAttempt::Snapshot(int64_t best_step, const std::string& bytes) {
  const std::string fallback = fmt::format("step {} of {}", step_, token_);
  std::string_view left = bytes.empty() ? fallback : bytes;
  while (!left.empty()) {
    ReportWorkRequest report;
    worker::v1::SnapshotChunk& chunk = *report.mutable_chunk();
    chunk.set_data(left.substr(0, kPayloadBytes));
    left.remove_prefix(chunk.data().size());
    if (left.empty()) {
      chunk.mutable_summary()->set_step(step_);
      chunk.mutable_summary()->set_steps_per_epoch(10);
      chunk.mutable_summary()->set_best_step(best_step);
      chunk.mutable_summary()->mutable_metrics()->insert(figures_.begin(), figures_.end());
      chunk.set_publish(true);
    }
    recorder_.Take(report);
  }
}

}  // namespace reprise
