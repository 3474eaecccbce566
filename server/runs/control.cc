#include "server/runs/control.h"

#include "common/os/clock.h"
#include "common/text/run_state.h"
#include "server/runs/describe.h"
#include "server/runs/transitions.h"
#include "server/store/event_table.h"

namespace reprise {

v1::Run ChangeRun(Store& store, const std::string& reference, bool deleted,
                  absl::FunctionRef<void(Connection&, RunRecord&)> change) {
  return store.Write(Commit::kDurable, [&](Connection& db) {
    RunRecord record = LoadRun(db, FindRun(db, reference, deleted));
    change(db, record);
    return Describe(db, record.run.id());
  });
}

void RequestStop(Connection& db, RunRecord& record) {
  RequireTrainedHere(record.run, "stopped");
  if (record.run.state() == v1::RUN_STATE_QUEUED) {
    Transition(db, record, v1::RUN_STATE_STOPPED, "on request, while queued");
  } else if (record.run.state() == v1::RUN_STATE_RUNNING) {
    Transition(db, record, v1::RUN_STATE_STOPPING, "on request");
  } else if (record.run.trial().paused()) {
    record.run.mutable_trial()->clear_paused();
    record.run.set_reason("on request, while paused");
    SaveRun(db, record);
    AppendLog(db, record.run.id(), "stopped on request, so its sweep will not promote it");
  }
}

v1::Run Stop(Store& store, const std::string& reference) {
  return ChangeRun(store, reference, /*deleted=*/false, RequestStop);
}

void MarkDeleted(Connection& db, RunRecord& record) {
  // Its script may have died, and nothing here could ever stop it.
  if (record.run.outside() && !AtRest(record.run.state())) {
    Transition(db, record, v1::RUN_STATE_STOPPED, "deleted while it was open");
  }
  RequireAtRest(record.run, "deleted");
  record.run.set_delete_time_ms(NowMs());
  SaveRun(db, record);
  AppendLog(db, record.run.id(), "deleted");
  db.NoteRest(record.run.id());
}

void MarkRestored(Connection& db, RunRecord& record) {
  record.run.clear_delete_time_ms();
  SaveRun(db, record);
  AppendLog(db, record.run.id(), "restored");
}

v1::Run Delete(Store& store, const std::string& reference) {
  return ChangeRun(store, reference, /*deleted=*/false, MarkDeleted);
}

v1::Run Restore(Store& store, const std::string& reference) {
  return ChangeRun(store, reference, /*deleted=*/true, MarkRestored);
}

}  // namespace reprise
