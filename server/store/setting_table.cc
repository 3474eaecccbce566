#include "server/store/setting_table.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>

#include "common/text/tags.h"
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

int64_t SettingNameId(Connection& db, const std::string& name) {
  if (const auto id = db.Integer("SELECT id FROM setting_names WHERE name = ?", name)) return *id;
  return db.Insert("INSERT INTO setting_names (name) VALUES (?)", name);
}

void SaveSetting(Connection& db, int64_t run_id, const std::string& name, const std::string& text,
                 bool may_be_number) {
  db.Execute("INSERT INTO settings VALUES (?1, ?2, ?3, iif(typeof(?3) != 'text', ?4))",
             SettingNameId(db, name), run_id, may_be_number ? NumberOrText(text) : text, text);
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
  SaveSetting(db, run_id, key, text, section.front().is_number());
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
    if (const std::string kind = KindOf(section); !kind.empty())
      SaveSetting(db, run_id, key, kind, /*may_be_number=*/false);
  });
}

void IndexParameter(Connection& db, int64_t run_id, const std::string& name,
                    const std::string& text) {
  SaveSetting(db, run_id, name, text, /*may_be_number=*/true);
}

google::protobuf::Map<std::string, std::string> LoadSettingTexts(Connection& db, int64_t run_id) {
  google::protobuf::Map<std::string, std::string> texts;
  Rows rows = db.Query(
      "SELECT name, coalesce(spelling, value) FROM settings JOIN setting_names ON id = name_id"
      " WHERE run_id = ? ORDER BY name_id LIMIT 5000",
      run_id);
  while (rows.Next()) texts[rows.Text(0)] = rows.Text(1);
  return texts;
}

void IndexTags(Connection& db, const v1::Run& run) {
  db.Execute("DELETE FROM tags WHERE run_id = ?", run.id());
  db.Execute("DELETE FROM keyed_tags WHERE run_id = ?", run.id());
  const auto index = [&](const std::string& key, const std::string& value) {
    db.Execute("INSERT OR IGNORE INTO keyed_tags VALUES (?, ?, ?)", SettingNameId(db, key),
               run.id(), value);
  };
  for (const auto& [key, value] : run.keyed_tags()) index(key, value);
  for (const std::string& tag : run.tags()) index(tag, "");
  for (const std::string& tag : ShownTags(run))
    db.Execute("INSERT OR IGNORE INTO tags VALUES (?, ?)", run.id(), tag);
}

}  // namespace reprise
