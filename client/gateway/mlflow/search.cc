// Runs are searched by the server, so this only puts MLflow's filters and orders into its language.

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <map>

#include "client/gateway/mlflow/calls.h"
#include "client/gateway/mlflow/filter.h"
#include "client/gateway/mlflow/paging.h"
#include "client/gateway/mlflow/terms.h"
#include "common/text/run_state.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

constexpr const char* kNoRun = "id = 0";

std::string InQuotes(const std::string& text) {
  return '"' + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}}) + '"';
}

// MLflow's parameters are text. Only a comparison with a number reads them as numbers.
std::string KeyOf(const Field& field, bool as_number = false) {
  if (field.kind == Field::kMetric) return "last." + field.name;
  if (field.kind == Field::kParameter) return (as_number ? "params." : "spelling.") + field.name;
  if (field.kind == Field::kTag) {
    if (field.name == kNameTag) return "name";
    return field.name == kNotesTag ? "notes" : "tags." + field.name;
  }
  static const std::map<std::string, std::string> kAttributes = {
      {"run_id", "id"},          {"run_name", "name"},
      {"run name", "name"},      {"status", "state"},
      {"start_time", "started"}, {"created", "started"},
      {"end_time", "ended"},     {"user_id", std::string("tags.") + kUserTag}};
  const auto found = kAttributes.find(absl::AsciiStrToLower(field.name));
  if (found != kAttributes.end()) return found->second;
  throw Invalid(
      "runs cannot be searched by {}; give metrics.KEY, params.KEY, tags.KEY, run_id, run_name, "
      "status, user_id, start_time or end_time",
      Quoted(field.name));
}

std::string Literal(const std::string& key, const Json& value) {
  const bool time = key == "started" || key == "ended";
  if (value.is_number()) return fmt::format("{}", value.get<double>() / (time ? 1000 : 1));
  const auto& text = value.get_ref<const std::string&>();
  if (time || key.starts_with("last."))
    throw Invalid("metrics and times compare with numbers, not with {}", Quoted(text));
  if (int64_t id = 0; key == "id") return absl::SimpleAtoi(text, &id) ? std::to_string(id) : "0";
  return InQuotes(text);
}

std::string StatesThatPass(const Clause& clause) {
  std::string any = kNoRun;
  for (int number = 1; number <= v1::RunState_MAX; ++number) {
    const auto state = static_cast<v1::RunState>(number);
    if (clause.Holds(StatusOf(state))) any += " or state = " + StateName(state);
  }
  return "(" + any + ")";
}

std::string Translated(const Clause& clause) {
  const std::string key =
      KeyOf(clause.field, !clause.values.empty() && clause.values[0].is_number());
  const std::string& comparator = clause.comparator;
  if (key == "state") return StatesThatPass(clause);
  const std::string subject = InQuotes(key);
  if (comparator.starts_with("IS"))
    return subject + (comparator == "IS NULL" ? " = null" : " != null");
  if (comparator.ends_with("LIKE")) return subject + " ~ " + InQuotes(clause.Glob());
  const std::string values =
      absl::StrJoin(clause.values, ", ",
                    [&](std::string* out, const Json& value) { *out += Literal(key, value); });
  const std::string comparison = fmt::format(
      "{} {} {}", subject, comparator, comparator.ends_with("IN") ? "(" + values + ")" : values);
  // Here, unlike there, a negation also holds for a run that has no value.
  const bool negated = comparator == "!=" || comparator == "NOT IN";
  return negated ? fmt::format("{} and {} != null", comparison, subject) : comparison;
}

v1::SearchRunsRequest SearchOf(const Json& request) {
  v1::SearchRunsRequest search;
  search.set_filter(
      absl::StrJoin(ParseClauses(Text(request, "filter")), " and ",
                    [](std::string* out, const Clause& clause) { *out += Translated(clause); }));
  std::vector<std::string> order = Texts(request, "order_by");
  order.emplace_back("start_time DESC");
  for (const std::string& clause : order) {
    const Ordering ordering = ParseOrdering(clause);
    v1::SearchRunsRequest::Order& added = *search.add_order();
    added.set_key(KeyOf(ordering.field));
    added.set_descending(ordering.descending);
  }
  for (const std::string& text : Texts(request, "experiment_ids")) {
    if (int64_t id = 0; absl::SimpleAtoi(text, &id)) search.add_experiment_ids(id);
  }
  if (const auto deleted = WantsDeleted(request, "run_view_type")) search.set_deleted(*deleted);
  search.set_page_token(Text(request, "page_token"));
  return search;
}

}  // namespace

std::string SearchRuns(Client& client, const Json& request) {
  v1::SearchRunsRequest search = SearchOf(request);
  int64_t left = MaxResults(request, 1000, 50'000);
  if (search.experiment_ids().empty()) return "{}";
  std::string reply = R"({"runs":[)";
  do {
    search.set_page_size(static_cast<int>(left));
    const v1::SearchRunsResponse page = client.Search(search);
    for (const v1::FlatRun& run : page.runs()) {
      if (!reply.ends_with('[')) reply += ',';
      reply += Dump(RunJson(client, run));
    }
    left -= page.runs_size();
    search.set_page_token(page.next_page_token());
  } while (left > 0 && !search.page_token().empty());
  return EndPage(std::move(reply), search.page_token());
}

}  // namespace reprise::mlflow
