#include "server/runs/labels.h"

#include <absl/strings/numbers.h>

#include <algorithm>

#include "core/base/text.h"
#include "server/runs/control.h"
#include "server/runs/placement.h"
#include "server/store/event_table.h"
#include "server/store/setting_table.h"

namespace reprise {

void RequireLabel(const char* what, const std::string& text) {
  constexpr size_t kLongestLabel = 250;
  if (!text.empty() && text.size() <= kLongestLabel) return;
  throw Invalid("{} takes 1 to {} bytes, and {} has {}", what, kLongestLabel, Quoted(text),
                text.size());
}

void AddTags(v1::Run& run, const google::protobuf::RepeatedPtrField<std::string>& tags) {
  constexpr int kMostTags = 100;
  for (const std::string& tag : tags) {
    RequireLabel("a tag", tag);
    if (std::ranges::count(run.tags(), tag) == 0) run.add_tags(tag);
    if (run.tags_size() > kMostTags) throw Invalid("a run can have at most {} tags", kMostTags);
  }
}

v1::UpdateRunResponse UpdateRun(Store& store, const v1::UpdateRunRequest& request) {
  constexpr size_t kLongestNotes = 8 << 10;
  if (request.has_name()) RequireLabel("a name", request.name());
  if (request.has_experiment()) RequireLabel("an experiment's name", request.experiment());
  if (int64_t id = 0; absl::SimpleAtoi(request.name(), &id)) {
    throw Invalid("the name {} would be read as a run's id", Quoted(request.name()));
  }
  if (request.notes().size() > kLongestNotes) {
    throw Invalid("the notes take {} bytes; the limit is {}", request.notes().size(),
                  kLongestNotes);
  }
  const auto edit = [&](Connection& db, RunRecord& record) {
    v1::Run& run = record.run;
    if (request.has_name()) run.set_name(request.name());
    if (request.has_experiment()) run.set_experiment(request.experiment());
    if (request.has_notes()) run.set_notes(request.notes());
    if (request.has_priority()) ChangePriority(db, run, request.priority());
    const auto removed = std::ranges::remove_if(*run.mutable_tags(), [&](const std::string& tag) {
      return std::ranges::count(request.remove_tags(), tag) > 0;
    });
    run.mutable_tags()->erase(removed.begin(), removed.end());
    AddTags(run, request.add_tags());
    SaveRun(db, record);
    IndexTags(db, run);
    if (request.has_priority() && !request.has_name() && !request.has_experiment()) return;
    // A resume that has read the run sees by the journal that it has changed.
    AppendLog(
        db, run.id(),
        fmt::format("edited: it is {} in the experiment {}, with {} tag{}", Quoted(run.name()),
                    Quoted(run.experiment()), run.tags_size(), run.tags_size() == 1 ? "" : "s"));
  };
  v1::UpdateRunResponse response;
  *response.mutable_run() = ChangeRun(store, request.run(), /*deleted=*/false, edit);
  return response;
}

}  // namespace reprise
