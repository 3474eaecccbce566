#include "server/query/column.h"

#include <absl/strings/strip.h>

#include <array>

#include "common/os/clock.h"
#include "common/text/run_state.h"
#include "core/base/text.h"
#include "server/query/answers.h"
#include "server/runs/page.h"
#include "server/store/run_table.h"

namespace reprise {
namespace {

constexpr std::string_view kSettingPrefix = "params.";
constexpr std::string_view kSpellingPrefix = "spelling.";
constexpr std::string_view kTagPrefix = "tags.";
// A metric's bare name, for where a setting or a run's own key has it too.
constexpr std::string_view kMetricPrefix = "metrics.";
constexpr const char* kBestOrLast = "coalesce(best, last)";

struct OwnKey {
  std::string name;
  std::string expression;  // Over `runs`, with the present time as ?1.
  KeyColumn::Type type = KeyColumn::kNumber;
  v1::Key::Unit unit = v1::Key::UNIT_UNSPECIFIED;
};

std::string StateExpression() {
  std::string sql = "CASE state";
  for (int state = 1; state <= v1::RunState_MAX; ++state) {
    sql += fmt::format(" WHEN {} THEN '{}'", state, StateName(static_cast<v1::RunState>(state)));
  }
  return sql + " END";
}

const std::vector<OwnKey>& OwnKeys() {
  static const std::vector<OwnKey> kKeys = {
      {"id", "id"},
      {"name", "name", KeyColumn::kText},
      {"experiment", "experiment", KeyColumn::kText},
      {"state", StateExpression(), KeyColumn::kText},
      {"tag", "(SELECT group_concat(tag, ', ') FROM tags WHERE run_id = id)", KeyColumn::kText},
      {"notes", "notes", KeyColumn::kText},
      {"step", "step"},
      {"epoch", "iif(outside, NULL, coalesce(step / steps_per_epoch, 0))"},
      {"created", "create_time", KeyColumn::kNumber, v1::Key::UNIT_UNIX_MS},
      {"started", "start_time", KeyColumn::kNumber, v1::Key::UNIT_UNIX_MS},
      {"ended", "end_time", KeyColumn::kNumber, v1::Key::UNIT_UNIX_MS},
      {"duration", "(coalesce(end_time, ?1) - start_time) / 1e3", KeyColumn::kNumber,
       v1::Key::UNIT_SECONDS},
      {"quiet_since", QuietSinceExpression(), KeyColumn::kNumber, v1::Key::UNIT_UNIX_MS},
      {"parent", "parent"},
      {"priority", "priority"},
      {"sweep", "sweep"},
      {"outside", "iif(outside, 'true', 'false')", KeyColumn::kText}};
  return kKeys;
}

KeyColumn NewColumn(const std::string& name, v1::Key::Kind kind, KeyColumn::Type type,
                    std::string values, int64_t argument) {
  KeyColumn column{.type = type, .values = std::move(values), .argument = argument};
  column.key.set_name(name);
  column.key.set_kind(kind);
  return column;
}

std::optional<KeyColumn> FindOwn(const std::string& name) {
  const auto own = std::ranges::find(OwnKeys(), name == "tags" ? "tag" : name, &OwnKey::name);
  if (own == OwnKeys().end()) return std::nullopt;
  KeyColumn column =
      NewColumn(own->name, v1::Key::KIND_RUN, own->type,
                fmt::format("SELECT id, {} AS value FROM runs WHERE ?1", own->expression), NowMs());
  column.key.set_unit(own->unit);
  if (own->name == "tag") column.members = "SELECT run_id AS id, tag AS value FROM tags";
  return column;
}

// The id of a name in the table `names`, if some run has a row for it in the table `rows`.
std::optional<int64_t> IdInUse(Connection& db, const char* names, const char* rows,
                               std::string_view name) {
  return db.Integer(
      fmt::format(
          "SELECT id FROM {} WHERE name = ? AND EXISTS (SELECT 1 FROM {} WHERE name_id = id)",
          names, rows),
      name);
}

std::optional<KeyColumn> FindSetting(Connection& db, const std::string& key,
                                     std::string_view name) {
  const auto id = IdInUse(db, "setting_names", "settings", name);
  if (!id) return std::nullopt;
  return NewColumn(key, v1::Key::KIND_SETTING, KeyColumn::kEither,
                   "SELECT run_id AS id, value FROM settings WHERE name_id = ?1", *id);
}

std::optional<KeyColumn> FindSpelling(Connection& db, const std::string& key,
                                      std::string_view name) {
  const std::optional<KeyColumn> setting = FindSetting(db, key, name);
  if (!setting) return std::nullopt;
  return NewColumn(
      key, v1::Key::KIND_SETTING, KeyColumn::kText,
      "SELECT run_id AS id, coalesce(spelling, value) AS value FROM settings WHERE name_id = ?1",
      setting->argument);
}

std::optional<KeyColumn> FindKeyedTag(Connection& db, const std::string& key,
                                      std::string_view name) {
  const auto id = IdInUse(db, "setting_names", "keyed_tags", name);
  if (!id) return std::nullopt;
  return NewColumn(key, v1::Key::KIND_TAG, KeyColumn::kText,
                   "SELECT run_id AS id, value FROM keyed_tags WHERE name_id = ?1", *id);
}

std::optional<KeyColumn> FindMetric(Connection& db, const std::string& key, std::string_view name,
                                    std::string_view figure) {
  const auto id = IdInUse(db, "metric_names", "series", name);
  if (!id) return std::nullopt;
  return NewColumn(
      key, v1::Key::KIND_METRIC, KeyColumn::kNumber,
      fmt::format("SELECT run_id AS id, {} AS value FROM series WHERE name_id = ?1", figure), *id);
}

// Splits `min.val/loss` into `min.` and `val/loss`.
std::pair<std::string, std::string> SplitPrefix(const std::string& key) {
  for (const std::string_view prefix :
       std::array<std::string_view, 8>{kSettingPrefix, kSpellingPrefix, kTagPrefix, kMetricPrefix,
                                       "best.", "last.", "min.", "max."}) {
    if (key.starts_with(prefix)) return {std::string(prefix), key.substr(prefix.size())};
  }
  return {"", key};
}

struct KnownName {
  std::string name;
  v1::Key::Kind kind;
};

// Of what some run has: its own keys, then the settings, the metrics and the keyed tags.
std::vector<KnownName> KnownNames(Connection& db) {
  std::vector<KnownName> known;
  for (const OwnKey& own : OwnKeys()) known.push_back({own.name, v1::Key::KIND_RUN});
  for (Rows rows =
           db.Query("SELECT name, ?1 FROM setting_names WHERE EXISTS (SELECT 1 FROM "
                    "settings WHERE name_id = id)"
                    " UNION ALL"
                    " SELECT name, ?2 FROM metric_names WHERE EXISTS (SELECT 1 FROM series "
                    "WHERE name_id = id)"
                    " UNION ALL SELECT ?4 || name, ?3 FROM setting_names WHERE EXISTS"
                    " (SELECT 1 FROM keyed_tags WHERE name_id = id AND value != '')"
                    " ORDER BY 2, 1",
                    v1::Key::KIND_SETTING, v1::Key::KIND_METRIC, v1::Key::KIND_TAG, kTagPrefix);
       rows.Next();) {
    known.push_back({rows.Text(0), static_cast<v1::Key::Kind>(rows.Integer(1))});
  }
  return known;
}

// By the bare name where that reaches it.
KeyColumn ColumnOfKind(Connection& db, const std::string& name, v1::Key::Kind kind) {
  if (auto bare = FindColumn(db, name); bare && bare->key.kind() == kind) return std::move(*bare);
  return RequireColumn(
      db, std::string(kind == v1::Key::KIND_SETTING ? kSettingPrefix : kMetricPrefix) + name);
}

}  // namespace

std::optional<KeyColumn> FindExactColumn(Connection& db, const std::string& name) {
  const auto [prefix, rest] = SplitPrefix(name);
  if (prefix.empty()) return FindOwn(name);
  if (prefix == kSettingPrefix) return FindSetting(db, name, rest);
  if (prefix == kSpellingPrefix) return FindSpelling(db, name, rest);
  if (prefix == kTagPrefix) return FindKeyedTag(db, name, rest);
  return FindMetric(db, name, rest,
                    prefix == kMetricPrefix ? kBestOrLast : absl::StripSuffix(prefix, "."));
}

std::optional<KeyColumn> FindColumn(Connection& db, const std::string& name) {
  if (auto column = FindExactColumn(db, name)) return column;
  if (auto setting = FindSetting(db, name, name)) return setting;
  return FindMetric(db, name, name, kBestOrLast);
}

KeyColumn RequireColumn(Connection& db, const std::string& name) {
  if (auto column = FindColumn(db, name)) return std::move(*column);
  const std::string prefix = SplitPrefix(name).first;
  auto kind = v1::Key::KIND_METRIC;
  if (prefix == kSettingPrefix || prefix == kSpellingPrefix) kind = v1::Key::KIND_SETTING;
  if (prefix == kTagPrefix) kind = v1::Key::KIND_TAG;
  std::vector<std::string> candidates;
  std::string longer;  // `train.batch_size` for `batch_size`, which no count of edits would find.
  for (const KnownName& known : KnownNames(db)) {
    // A tag's name has its prefix already.
    if (prefix.empty() || known.kind == kind)
      candidates.push_back((prefix == kTagPrefix ? "" : prefix) + known.name);
    if (known.name.ends_with("." + name) || known.name.ends_with("/" + name)) longer = known.name;
  }
  throw Invalid("no run has the key {}{}", Quoted(name),
                longer.empty() ? Suggestion(name, candidates) : Suggestion(longer, {&longer, 1}));
}

KeyColumn SettingColumn(Connection& db, const std::string& name) {
  return ColumnOfKind(db, name, v1::Key::KIND_SETTING);
}

KeyColumn MetricColumn(Connection& db, const std::string& name) {
  return ColumnOfKind(db, name, v1::Key::KIND_METRIC);
}

v1::ListKeysResponse ListKeys(Connection& db, const v1::ListKeysRequest& request) {
  v1::ListKeysResponse response;
  response.set_next_page_token(
      FillPageByPosition(KnownNames(db), request, [&](const KnownName& known) {
        return (*response.add_keys() = ColumnOfKind(db, known.name, known.kind).key).ByteSizeLong();
      }));
  return response;
}

}  // namespace reprise
