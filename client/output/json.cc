#include "client/output/json.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "client/output/format.h"
#include "client/output/sweep_view.h"
#include "common/text/run_state.h"
#include "core/spec/print.h"

namespace reprise {
namespace {

using Json = nlohmann::ordered_json;

// ASCII alone, so that no control character reaches a terminal.
std::string Dump(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Json Number(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  return value;
}

Json Seconds(int64_t unix_ms) {
  return unix_ms == 0 ? Json() : Json(static_cast<double>(unix_ms) / 1000);
}

template <class Items>
Json ListJson(const Items& items) {
  return Json::array_t(items.begin(), items.end());
}

Json FiguresJson(const google::protobuf::Map<std::string, double>& figures) {
  Json json = Json::object();
  for (const auto& [name, value] : Sorted(figures)) json[name] = Number(value);
  return json;
}

Json CellJson(const v1::Key& key, const v1::Cell& cell) {
  if (!cell.has_number()) return cell.has_text() ? Json(cell.text()) : Json();
  const double number = cell.number();
  if (key.unit() == v1::Key::UNIT_UNIX_MS) return Seconds(std::llround(number));
  const bool whole = key.kind() != v1::Key::KIND_METRIC && std::abs(number) < 0x1p53 &&
                     number == std::trunc(number);
  return whole ? Json(std::llround(number)) : Number(number);
}

Json PlanJson(const v1::TrainingPlan& plan) {
  Json json = {{"total_steps", plan.total_steps()},
               {"steps_per_epoch", plan.steps_per_epoch()},
               {"parameter_count", plan.parameter_count()},
               {"train_rows", plan.train_rows()},
               {"validation_rows", plan.validation_rows()},
               {"test_rows", plan.test_rows()},
               {"files", Json::array()}};
  for (const v1::FileFingerprint& file : plan.files()) {
    json["files"].push_back({{"path", file.path()}, {"size", file.size()}, {"hash", file.hash()}});
  }
  return json;
}

Json AttemptJson(const v1::Attempt& attempt) {
  return {{"number", attempt.number()},
          {"start_step", attempt.has_plan() ? Json(attempt.plan().start_step()) : Json()},
          {"end_step", attempt.has_end_step() ? Json(attempt.end_step()) : Json()},
          {"start_time", Seconds(attempt.start_time_ms())},
          {"end_time", Seconds(attempt.end_time_ms())},
          {"host", attempt.host()},
          {"pid", attempt.process_id()},
          {"build", attempt.build()},
          {"platform", attempt.plan().platform()},
          {"outcome", attempt.outcome()}};
}

Json MatrixJson(const v1::ConfusionMatrix& matrix) {
  const size_t classes = matrix.classes_size();
  Json counts = Json::array();
  for (size_t actual = 0; actual < classes; ++actual)
    counts.push_back(ListJson(std::span(matrix.counts()).subspan(actual * classes, classes)));
  return {{"head", matrix.head()}, {"classes", ListJson(matrix.classes())}, {"counts", counts}};
}

Json TrialJson(const v1::SweepPlan& plan, const v1::Trial& trial) {
  Json json = {{"trial", trial.number()}, {"parameters", Json::object()}};
  for (int i = 0; i < trial.values_size(); ++i)
    json["parameters"][plan.parameters(i).key()] = CellJson({}, trial.values(i));
  if (!trial.has_run_id()) return json;
  json.update({{"id", trial.run_id()},
               {"rank", trial.has_rank() ? Json(trial.rank()) : Json()},
               {"state", TrialState(trial)},
               {"step", trial.step()},
               {"value", trial.has_value() ? Number(trial.value()) : Json()},
               {"rung_values", Json::array()}});
  for (const double value : trial.rung_values()) json["rung_values"].push_back(Number(value));
  return json;
}

Json SweepJson(const v1::Sweep& sweep) {
  const v1::SweepPlan& plan = sweep.plan();
  const v1::Sweep::Counts& counts = sweep.counts();
  Json json = {{"id", sweep.id()},
               {"name", sweep.name()},
               {"state", StateName(sweep.state())},
               {"metric", plan.metric()},
               {"parameters", Json::object()},
               {"seed", plan.seed()},
               {"asha", nullptr},
               {"counts",
                {{"queued", counts.queued()},
                 {"running", counts.running()},
                 {"paused", counts.paused()},
                 {"stopped", counts.stopped()},
                 {"succeeded", counts.succeeded()},
                 {"failed", counts.failed()}}},
               {"steps", sweep.steps()},
               {"saved_steps", sweep.saved_steps()},
               {"best", sweep.has_best() ? TrialJson(plan, sweep.best()) : Json()},
               {"create_time", Seconds(sweep.create_time_ms())}};
  for (const v1::SweepParameter& parameter : plan.parameters())
    json["parameters"][parameter.key()] = parameter.values();
  if (plan.has_asha())
    json["asha"] = {{"reduction", plan.asha().reduction()}, {"rungs", plan.asha().rungs()}};
  return json;
}

}  // namespace

std::string ToJson(const v1::Run& run) {
  Json json = {{"id", run.id()},
               {"name", run.name()},
               {"experiment", run.experiment()},
               {"tags", ListJson(run.tags())},
               {"state", StateName(run.state())},
               {"reason", run.reason()},
               {"step", run.step()},
               {"epoch", run.epoch()},
               {"metrics", FiguresJson(run.metrics())},
               {"best", FiguresJson(run.best())},
               {"best_step", run.has_best_step() ? Json(run.best_step()) : Json()},
               {"create_time", Seconds(run.create_time_ms())},
               {"start_time", Seconds(run.start_time_ms())},
               {"end_time", Seconds(run.end_time_ms())},
               {"inexact", run.inexact()},
               {"notes", run.notes()},
               {"outside", run.outside()},
               {"priority", run.priority()},
               {"after", ListJson(run.after())},
               {"spec", SpecToJson(run.spec())}};
  if (run.outside()) json["parameters"] = Sorted(run.parameters());
  if (!run.keyed_tags().empty()) json["keyed_tags"] = Sorted(run.keyed_tags());
  if (run.has_quiet_since_ms()) json["quiet_since"] = Seconds(run.quiet_since_ms());
  if (run.has_error()) json["error"] = run.error();
  if (run.has_delete_time_ms()) json["delete_time"] = Seconds(run.delete_time_ms());
  if (run.has_plan()) json["plan"] = PlanJson(run.plan());
  if (run.has_trial()) {
    json["sweep"] = {{"id", run.trial().sweep_id()},
                     {"trial", run.trial().number()},
                     {"paused", run.trial().paused()}};
  }
  if (run.has_parent()) {
    json["parent"] = {{"id", run.parent().run_id()},
                      {"step", run.parent().has_step() ? Json(run.parent().step()) : Json()},
                      {"keep_state", run.parent().keep_state()}};
  }
  for (const v1::Attempt& attempt : run.attempts())
    json["attempts"].push_back(AttemptJson(attempt));
  return Dump(json);
}

std::string ToJson(const v1::SnapshotInfo& snapshot) {
  return Dump({{"step", snapshot.summary().step()},
               {"epoch", snapshot.summary().epoch()},
               {"metrics", FiguresJson(snapshot.summary().metrics())},
               {"latest", snapshot.latest()},
               {"best", snapshot.best()},
               {"pinned", snapshot.pinned()},
               {"superseded", snapshot.superseded()},
               {"attempt", snapshot.attempt()},
               {"size", snapshot.size()},
               {"time", Seconds(snapshot.create_time_ms())}});
}

std::string ToJson(const v1::FileInfo& file) {
  return Dump(
      {{"path", file.path()}, {"size", file.size()}, {"time", Seconds(file.create_time_ms())}});
}

std::string ToJson(const v1::Event& event) {
  Json json;
  if (event.has_log()) {
    json = {{"type", "log"}, {"text", event.log()}};
  } else if (event.has_report()) {
    json = {{"type", "report"}, {"step", event.report().step()}, {"text", event.report().text()}};
  } else if (event.has_started()) {
    json = {{"type", "started"},
            {"step", event.started().plan().start_step()},
            {"attempt", event.started().number()}};
  } else {
    json = {{"type", "snapshot"}, {"step", event.snapshot_step()}};
  }
  json["time"] = Seconds(event.time_ms());
  return Dump(json);
}

std::string ToJson(const v1::GetServerResponse& server) {
  return Dump({{"running", true},
               {"pid", server.process_id()},
               {"version", server.version()},
               {"home", server.home()},
               {"socket", server.socket()},
               {"cores", server.cores()},
               {"running_runs", server.running_runs()},
               {"queued_runs", server.queued_runs()},
               {"start_time", Seconds(server.start_time_ms())}});
}

std::string ToJson(const v1::QueueEntry& entry) {
  return Dump({{"position", entry.has_position() ? Json(entry.position()) : Json()},
               {"id", entry.run_id()},
               {"name", entry.name()},
               {"state", StateName(entry.state())},
               {"priority", entry.priority()},
               {"threads", entry.needs().cores()},
               {"memory_gb", entry.needs().memory_gb()},
               {"gpus", entry.needs().gpus()},
               {"gpu", entry.has_gpu() ? Json(entry.gpu()) : Json()},
               {"reason", entry.reason()},
               {"queue_time", Seconds(entry.queue_time_ms())}});
}

std::string ToJson(const v1::Sweep& sweep) { return Dump(SweepJson(sweep)); }

std::string ToJson(const v1::GetSweepResponse& leaderboard) {
  Json json = SweepJson(leaderboard.sweep());
  Json& trials = json["trials"] = Json::array();
  for (const v1::Trial& trial : leaderboard.trials())
    trials.push_back(TrialJson(leaderboard.sweep().plan(), trial));
  return Dump(json);
}

std::string ToJson(const v1::SweepPlan& plan, const v1::Trial& trial) {
  return Dump(TrialJson(plan, trial));
}

std::string ToJson(const v1::Key& key) {
  return Dump({{"name", key.name()}, {"kind", KindName(key)}});
}

std::string ToJson(const v1::CheckStoreResponse& report) {
  return Dump({{"runs", report.runs()},
               {"points", report.points()},
               {"snapshots", report.snapshots()},
               {"files", report.files()},
               {"problems", ListJson(report.problems())}});
}

std::string ToJson(const v1::Evaluation& evaluation) {
  Json confusion = Json::array();
  for (const v1::ConfusionMatrix& matrix : evaluation.confusion())
    confusion.push_back(MatrixJson(matrix));
  return Dump({{"rows", evaluation.rows()},
               {"metrics", FiguresJson(evaluation.metrics())},
               {"confusion", confusion}});
}

std::string ToJson(const v1::DryRunReport& report) {
  const v1::TrainingPlan& plan = report.plan();
  return Dump({{"train_rows", plan.train_rows()},
               {"validation_rows", plan.validation_rows()},
               {"test_rows", plan.test_rows()},
               {"parameter_count", plan.parameter_count()},
               {"total_steps", plan.total_steps()},
               {"steps_per_epoch", plan.steps_per_epoch()},
               {"first_loss", Number(report.first_loss())},
               {"columns", ListJson(report.columns())},
               {"layers", ListJson(report.layers())},
               {"notes", ListJson(report.notes())}});
}

std::string ToJson(const google::protobuf::RepeatedPtrField<v1::Key>& columns, const v1::Row& row) {
  Json json = {{"id", row.id()}};
  for (int i = 0; i < columns.size(); ++i)
    json[columns[i].name()] = CellJson(columns[i], row.cells(i));
  return Dump(json);
}

std::string ToJson(const Curve& curve) {
  const v1::ReadCurveResponse& buckets = curve.buckets;
  Json json = {{"id", curve.run_id}, {"name", curve.metric}, {"buckets", Json::array()}};
  if (curve.numbered) json["numbered"] = true;
  for (int i = 0; i < buckets.counts_size(); ++i) {
    json["buckets"].push_back({{"first_step", buckets.first_steps(i)},
                               {"last_step", buckets.last_steps(i)},
                               {"count", buckets.counts(i)},
                               {"non_finite", buckets.non_finite(i)},
                               {"min", Number(buckets.min(i))},
                               {"max", Number(buckets.max(i))},
                               {"mean", Number(buckets.mean(i))}});
  }
  return Dump(json);
}

std::string JsonString(std::string_view text) { return Dump(text); }

std::string JsonNumber(double value) { return Dump(Number(value)); }

std::string JsonPointMembers(std::string_view name, int64_t step, double value, int64_t time_ms) {
  return fmt::format(R"("name":{},"step":{},"value":{},"time":{})", name, step,
                     std::isfinite(value) ? fmt::format("{}", value) : JsonNumber(value),
                     FormatSeconds(time_ms));
}

void JsonArrayPrinter::Add(std::string_view element) {
  fmt::print("{}\n{}", std::exchange(empty_, false) ? "[" : ",", element);
}

void JsonArrayPrinter::Finish() const { fmt::print("{}]\n", empty_ ? "[" : "\n"); }

}  // namespace reprise
