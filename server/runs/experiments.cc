#include "server/runs/experiments.h"

#include "common/os/clock.h"
#include "server/runs/control.h"
#include "server/runs/labels.h"
#include "server/runs/page.h"
#include "server/store/event_table.h"
#include "server/store/experiment_table.h"

namespace reprise {
namespace {

void RequireFreeName(Connection& db, const std::string& name) {
  RequireLabel("an experiment's name", name);
  if (const auto id = FindExperiment(db, name)) {
    throw Error(Code::kAlreadyExists, "experiment {} is named {} already{}", *id, Quoted(name),
                LoadExperiment(db, *id).deleted()
                    ? "; it is deleted, so restore it, or remove it with `reprise gc`"
                    : "");
  }
}

void CarryOverToRun(Connection& db, int64_t run_id, const v1::UpdateExperimentRequest& request) {
  RunRecord record = LoadRun(db, run_id);
  const bool toggled =
      request.has_deleted() && request.deleted() != record.run.has_delete_time_ms();
  // In this order, the run is never live in an experiment that is deleted or gone.
  if (toggled && request.deleted()) MarkDeleted(db, record);
  if (request.has_name() && request.name() != record.run.experiment()) {
    record.run.set_experiment(request.name());
    SaveRun(db, record);
    AppendLog(db, run_id, "edited: its experiment is now named " + Quoted(request.name()));
  }
  if (toggled && !request.deleted()) MarkRestored(db, record);
}

}  // namespace

v1::ListExperimentsResponse ListExperiments(Connection& db,
                                            const v1::ListExperimentsRequest& request) {
  const Page page = PageOf(request);
  std::vector<int64_t> ids = {request.id()};
  if (request.has_name()) {
    const auto id = FindExperiment(db, request.name());
    if (!id) throw Error(Code::kNotFound, "no experiment is named {}", Quoted(request.name()));
    ids = {*id};
  } else if (!request.has_id()) {
    ids = ExperimentsFrom(db, page.key, page.size + 1);
  }
  v1::ListExperimentsResponse response;
  const size_t sent = FillPage(ids, page.size, [&](int64_t id) {
    return (*response.add_experiments() = LoadExperiment(db, id)).ByteSizeLong();
  });
  if (sent < ids.size()) response.set_next_page_token(std::to_string(ids[sent]));
  return response;
}

v1::CreateExperimentResponse CreateExperiment(Store& store,
                                              const v1::CreateExperimentRequest& request) {
  v1::CreateExperimentResponse response;
  store.Write(Commit::kDurable, [&](Connection& db) {
    RequireFreeName(db, request.name());
    v1::Experiment experiment = LoadExperiment(db, InsertExperiment(db, request.name()));
    SetKeyedTags(*experiment.mutable_keyed_tags(), request.keyed_tags());
    SaveExperiment(db, experiment);
    *response.mutable_experiment() = experiment;
  });
  return response;
}

v1::UpdateExperimentResponse UpdateExperiment(Store& store,
                                              const v1::UpdateExperimentRequest& request) {
  if (!request.has_id()) throw Invalid("give the experiment's id");
  if (request.id() == 0 && request.deleted())
    throw Error(Code::kFailedPrecondition, "the default experiment cannot be deleted");
  v1::UpdateExperimentResponse response;
  store.Write(Commit::kDurable, [&](Connection& db) {
    v1::Experiment experiment = LoadExperiment(db, request.id());
    const bool renamed = request.has_name() && request.name() != experiment.name();
    const bool toggled = request.has_deleted() && request.deleted() != experiment.deleted();
    const std::vector<int64_t> runs =
        renamed || toggled ? RunsOfExperiment(db, request.id()) : std::vector<int64_t>();
    if (renamed) {
      RequireFreeName(db, request.name());
      experiment.set_name(request.name());
    }
    if (toggled) experiment.set_deleted(request.deleted());
    for (const std::string& key : request.remove_tags())
      experiment.mutable_keyed_tags()->erase(key);
    SetKeyedTags(*experiment.mutable_keyed_tags(), request.set_tags());
    experiment.set_update_time_ms(NowMs());
    SaveExperiment(db, experiment);
    *response.mutable_experiment() = experiment;
    for (const int64_t run_id : runs) CarryOverToRun(db, run_id, request);
  });
  return response;
}

}  // namespace reprise
