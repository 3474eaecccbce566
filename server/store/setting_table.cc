#include "server/store/setting_table.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/spec/fields.h"
#include "core/spec/print.h"

namespace reprise {
namespace {

using Json = nlohmann::ordered_json;

// A whole number with more digits than a double holds, such as a seed, stays text and so exact.
Value NumberOrText(const std::string& text) {
  const std::optional<double> number = ParseNumber(text);
  const bool whole = text.find_first_of(".eE") == std::string::npos;
  if (!number || (whole && std::abs(*number) >= 0x1p53)) return text;
  return *number;
}

void SaveSetting(Connection& db, int64_t run_id, const std::string& name, const Value& value) {
  auto name_id = db.Integer("SELECT id FROM setting_names WHERE name = ?", name);
  if (!name_id) name_id = db.Insert("INSERT INTO setting_names (name) VALUES (?)", name);
  db.Execute("INSERT INTO settings VALUES (?, ?, ?)", name_id, run_id, value);
}

void SaveSection(Connection& db, int64_t run_id, const std::string& key, const Json& section) {
  if (section.is_object() || !std::ranges::all_of(section, &Json::is_primitive)) {
    for (const auto& [part, item] : section.items())
      SaveSection(db, run_id, Subkey(key, part), item);
    return;
  }
  // A plain value iterates as a list of itself.
  const std::string text = absl::StrJoin(section, ", ", [](std::string* out, const Json& item) {
    *out += item.is_string() ? item.get<std::string>() : item.dump();
  });
  SaveSetting(db, run_id, key, section.front().is_number() ? NumberOrText(text) : text);
}

}  // namespace

void IndexSpec(Connection& db, int64_t run_id, v1::JobSpec spec) {
  db.Execute("DELETE FROM settings WHERE run_id = ?", run_id);
  // These are the run's own keys, and can be changed.
  spec.clear_name();
  spec.clear_experiment();
  spec.clear_tags();
  SaveSection(db, run_id, "", SpecToJson(spec));
  ForEachSection(spec, "", [&](const Message& section, const std::string& key) {
    if (std::string kind = KindOf(section); !kind.empty())
      SaveSetting(db, run_id, key, std::move(kind));
  });
}

void IndexParameter(Connection& db, int64_t run_id, const std::string& name,
                    const std::string& text) {
  SaveSetting(db, run_id, name, NumberOrText(text));
}

void IndexTags(Connection& db, const v1::Run& run) {
  db.Execute("DELETE FROM tags WHERE run_id = ?", run.id());
  for (const std::string& tag : run.tags())
    db.Execute("INSERT INTO tags VALUES (?, ?)", run.id(), tag);
}

}  // namespace reprise
