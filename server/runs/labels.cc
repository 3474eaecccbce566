#include "server/runs/labels.h"

#include <absl/strings/numbers.h>

#include <algorithm>

#include "common/text/counted.h"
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

void SetNotes(v1::Run& run, const std::string& notes) {
  constexpr size_t kLongestNotes = 8 << 10;
  if (notes.size() > kLongestNotes)
    throw Invalid("the notes take {} bytes; the limit is {}", notes.size(), kLongestNotes);
  run.set_notes(notes);
}

void SetKeyedTags(google::protobuf::Map<std::string, std::string>& tags,
                  const google::protobuf::Map<std::string, std::string>& changes) {
  constexpr size_t kMostTags = 1000;
  constexpr size_t kMostBytes = 128 << 10;
  for (const auto& [key, value] : changes) {
    RequireLabel("a tag's key", key);
    tags[key] = value;
  }
  size_t bytes = 0;
  for (const auto& [key, value] : tags) bytes += key.size() + value.size();
  if (tags.size() > kMostTags || bytes > kMostBytes)
    throw Invalid("there can be at most {} keyed tags, of {} bytes in all", kMostTags, kMostBytes);
}

v1::UpdateRunResponse UpdateRun(Store& store, const v1::UpdateRunRequest& request) {
  if (request.has_name()) RequireLabel("a name", request.name());
  if (request.has_experiment()) RequireLabel("an experiment's name", request.experiment());
  const auto edit = [&](Connection& db, RunRecord& record) {
    v1::Run& run = record.run;
    // A script may name its runs as it likes.
    if (int64_t id = 0; !run.outside() && absl::SimpleAtoi(request.name(), &id)) {
      throw Invalid("the name {} would be read as a run's id", Quoted(request.name()));
    }
    if (request.has_name()) run.set_name(request.name());
    if (request.has_experiment()) run.set_experiment(request.experiment());
    if (request.has_notes()) SetNotes(run, request.notes());
    if (request.has_priority()) ChangePriority(db, run, request.priority());
    const auto removed = std::ranges::remove_if(*run.mutable_tags(), [&](const std::string& tag) {
      return std::ranges::count(request.remove_tags(), tag) > 0;
    });
    run.mutable_tags()->erase(removed.begin(), removed.end());
    AddTags(run, request.add_tags());
    for (const std::string& key : request.remove_tags()) run.mutable_keyed_tags()->erase(key);
    SetKeyedTags(*run.mutable_keyed_tags(), request.set_keyed_tags());
    SaveRun(db, record);
    IndexTags(db, run);
    if (request.has_priority() && !request.has_name() && !request.has_experiment()) return;
    // Scripts set these all the time.
    if (run.outside() && !request.set_keyed_tags().empty()) return;
    // A resume that has read the run sees by the journal that it has changed.
    AppendLog(db, run.id(),
              fmt::format("edited: it is {} in the experiment {}, with {}", Quoted(run.name()),
                          Quoted(run.experiment()), Counted(run.tags_size(), "tag")));
  };
  v1::UpdateRunResponse response;
  *response.mutable_run() = ChangeRun(store, request.run(), /*deleted=*/false, edit);
  return response;
}

}  // namespace reprise
