#include <fmt/ranges.h>
#include <fnmatch.h>

#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "core/base/text.h"
#include "server/query/answers.h"
#include "server/runs/outside.h"
#include "server/runs/upkeep.h"
#include "tests/server/store_fixture.h"

namespace reprise {
namespace {

class Query : public StoreTest {
 protected:
  int64_t Add(const std::string& name, const std::map<std::string, std::string>& parameters,
              const std::vector<double>& losses = {}, const std::vector<std::string>& tags = {},
              int64_t start_time_ms = 0) {
    v1::ImportRunsRequest request;
    v1::OpenRunRequest& open = *request.add_runs()->mutable_open();
    open.set_name(name);
    open.set_start_time_ms(start_time_ms);
    open.mutable_log()->mutable_parameters()->insert(parameters.begin(), parameters.end());
    open.mutable_log()->mutable_tags()->Add(tags.begin(), tags.end());
    v1::PointBatch& points = *open.mutable_log()->mutable_points();
    points.add_names("val/loss");
    for (const double loss : losses) {
      points.add_name_indexes(0);
      points.add_steps(points.values_size());
      points.add_values(loss);
    }
    return ImportRuns(store_, request).ids(0);
  }

  v1::ListRunsResponse List(const v1::ListRunsRequest& request) {
    return store_.Read([&](Connection& db) { return ListRuns(db, request); });
  }

  // Over all pages, each of which must give the same total.
  std::vector<int64_t> Ids(const std::string& filter, const std::string& order = "",
                           bool descending = false, int page_size = 100, int skip = 0) {
    v1::ListRunsRequest request;
    request.set_filter(filter);
    request.set_order_by(order);
    request.set_descending(descending);
    request.set_page_size(page_size);
    request.set_skip(skip);
    request.add_columns("id");
    std::vector<int64_t> ids;
    std::set<int64_t> totals;
    do {
      request.set_count(!request.count());
      const v1::ListRunsResponse page = List(request);
      for (const v1::Row& row : page.rows()) ids.push_back(row.id());
      if (request.count()) totals.insert(page.total_size());
      request.set_page_token(page.next_page_token());
      request.clear_skip();
    } while (!request.page_token().empty());
    if (skip == 0) {
      EXPECT_THAT(totals, ElementsAre(ids.size())) << filter;
    }
    return ids;
  }
};

// A run as the simple evaluator sees it: each key's values, as text.
using Facts = std::map<std::string, std::vector<std::string>>;

struct Expression {
  std::string text;
  int precedence = 2;  // `or` is 0, and `and` is 1.
  std::function<bool(Facts&)> holds;
};

template <class T>
T OneOf(const std::vector<T>& choices) {
  return choices[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, choices.size()))];
}

std::optional<double> NumberOf(const std::string& key, const std::string& text) {
  if (key == "name" || key == "tag") return std::nullopt;
  return key == "lr" ? ParseNumber(text) : std::stod(text);
}

bool Compares(const std::string& key, const std::string& have, const std::string& sign,
              const std::string& want) {
  const auto a = NumberOf(key, have);
  const auto b = NumberOf(key, want);
  if (sign == "~") return !a && fnmatch(want.c_str(), have.c_str(), 0) == 0;
  if (a.has_value() != b.has_value()) return false;
  const std::partial_ordering order = a ? *a <=> *b : have <=> want;
  if (sign == "=") return std::is_eq(order) || have == want;
  return (sign[0] == '<' ? std::is_lt(order) : std::is_gt(order)) ||
         (sign.size() == 2 && std::is_eq(order));
}

const std::vector<std::string>& ChoicesFor(const std::string& key) {
  static const std::map<std::string, std::vector<std::string>> kChoices = {
      {"name", {"a", "ab", "010", "10", "'; --", "é\"\\"}},
      {"tag", {"x", "y", "and"}},
      {"lr", {"1e-3", "0.001", "0.01", "10", "9", "-1", "auto"}},
      {"val/loss", {"0.5", "2", "-3", "inf", "-inf", "nan"}}};
  return kChoices.at(key);
}

Expression AnyComparison() {
  const auto key = OneOf<std::string>({"name", "tag", "lr", "val/loss"});
  std::string value = OneOf(ChoicesFor(key));
  auto sign = OneOf<std::string>({"=", "!=", "<", "<=", ">", ">=", "~", "!~", "null", "in"});
  if (sign == "null") return {key + " = null", 2, [=](Facts& run) { return run[key].empty(); }};
  if ((sign.back() == '~' && key == "val/loss") || value == "nan") sign = "=";
  if (sign.back() == '~') value = OneOf<std::string>({"a*", "*0", "?", "[xy]", "*"});
  const auto spelt = [&](const std::string& text) {
    return ParseNumber(text) && OneOf<int>({0, 1}) == 0 ? text : fmt::format("{:?}", text);
  };
  const bool negated = sign[0] == '!';
  std::vector values = {value};
  std::string text =
      fmt::format("{0}{1}{2}{1}{3}", key, OneOf<std::string>({"", " "}), sign, spelt(value));
  if (sign == "in") {
    values.push_back(OneOf(ChoicesFor(key)));
    text = fmt::format("`{}` in ({}, {})", key, spelt(values[0]), spelt(values[1]));
  }
  sign = sign == "in" ? "=" : sign.substr(negated ? 1 : 0);
  return {text, 2, [=](Facts& run) {
            bool any = false;
            for (const std::string& have : run[key]) {
              for (const std::string& want : values) any = any || Compares(key, have, sign, want);
            }
            return any != negated;
          }};
}

// With no more parentheses than it needs.
Expression AnyExpression(int depth) {
  const int precedence = depth == 0 ? 3 : OneOf<int>({0, 1, 2, 3});
  if (precedence == 3) return AnyComparison();
  const auto operand = [&] {
    Expression inner = AnyExpression(depth - 1);
    if (inner.precedence < precedence) inner.text = "(" + inner.text + ")";
    return inner;
  };
  const Expression a = operand();
  if (precedence == 2) return {"not " + a.text, 2, [=](Facts& run) { return !a.holds(run); }};
  const Expression b = operand();
  return {a.text + (precedence == 0 ? " OR " : " and ") + b.text, precedence, [=](Facts& run) {
            return precedence == 0 ? a.holds(run) || b.holds(run) : a.holds(run) && b.holds(run);
          }};
}

// Finite numbers, then text, then the rest.
std::tuple<int, double, std::string> RankOf(Facts& run, const std::string& key) {
  if (run[key].empty()) return {2, 0, ""};
  const auto number = NumberOf(key, run[key][0]);
  if (!number) return {1, 0, run[key][0]};
  return std::isfinite(*number) ? std::tuple(0, *number, "") : std::tuple(2, 0.0, "");
}

TEST_F(Query, RandomFiltersOrdersAndPagesAgreeWithASimpleEvaluator) {
  std::map<int64_t, Facts, std::greater<>> runs;
  for (size_t i = 0; i < 60; ++i) {
    Facts run = {{"name", {ChoicesFor("name")[i / 2 % 6]}}};
    if (i % 8 < 7) run["lr"] = {ChoicesFor("lr")[i % 8]};
    if (i % 7 < 6) run["val/loss"] = {ChoicesFor("val/loss")[i % 7]};
    run["tag"].assign(ChoicesFor("tag").begin() + i % 5 % 3, ChoicesFor("tag").end() - i % 2);
    std::map<std::string, std::string> parameters;
    for (const std::string& lr : run["lr"]) parameters["lr"] = lr;
    std::vector<double> losses;
    for (const std::string& loss : run["val/loss"]) losses = {1, std::stod(loss)};
    const int64_t id = Add(run["name"][0], parameters, losses, run["tag"]);
    if (i % 11 == 3) Delete(store_, std::to_string(id));
    if (i % 11 != 3) runs[id] = run;
    if (i == 30) CollectGarbage(store_);
  }
  EXPECT_TRUE(Holds(500, [&] {
    const Expression filter = AnyExpression(3);
    const auto order = OneOf<std::string>({"", "name", "lr", "val/loss"});
    const bool descending = OneOf<int>({0, 1}) == 1;
    std::vector<int64_t> expected;
    for (auto& [id, run] : runs) {
      if (filter.holds(run)) expected.push_back(id);
    }
    std::ranges::stable_sort(expected, [&](int64_t first, int64_t second) {
      const auto a = RankOf(runs[first], order);
      const auto b = RankOf(runs[second], order);
      return descending && std::get<0>(a) == std::get<0>(b) ? b < a : a < b;
    });
    const int skip = OneOf<int>({0, 0, 5, 45});
    expected.erase(expected.begin(),
                   expected.begin() + std::min<int64_t>(skip, std::ssize(expected)));
    RC_LOG() << filter.text << " by " << order;
    RC_ASSERT(Ids(filter.text, order, descending, OneOf<int>({7, 100}), skip) == expected);
  }));
}

TEST_F(Query, AnyJumbleIsAnsweredOrRefusedWithAPointer) {
  Add("a", {{"lr", "1"}}, {1});
  EXPECT_TRUE(Holds(1000, [&] {
    std::string filter;
    for (int n = OneOf<int>({1, 2, 3, 5, 8}); n > 0; --n) {
      filter += OneOf<std::string>({"lr",    "id",   "created", " ",  "(", ")",   "=",
                                    "<",     "~",    "!",       "\"", "`", "\\",  " in ",
                                    " not ", " or ", ",",       "1",  "é", "nan", "\n"});
    }
    try {
      Ids(filter);
    } catch (const Error& error) {
      RC_ASSERT(error.code() == Code::kInvalidArgument && std::string(error.what()).ends_with("^"));
    }
  }));
}

TEST_F(Query, AFaultIsPointedAtAndTheNearestKeySuggested) {
  SubmitSpirals(store_);
  Add("a", {}, {1});
  for (const auto& [filter, words] : std::map<std::string, std::string>{
           {"id > 1 and optimiser.lr < 1",
            "did you mean `optimizer.lr`?\n  id > 1 and optimiser.lr < 1\n             ^"},
           {"batch_size = 3", "did you mean `train.batch_size`?"},
           {"min.val/lsos < 1", "did you mean `min.val/loss`?"},
           {"state = faield", "did you mean `failed`?"},
           {"val/loss <", "expected a value, but the filter ends\n  val/loss <\n            ^"},
           {"val/loss < low", "takes a number"},
           {"created > soon", "takes a time"},
           {"(id = 1", "or `)`"},
           {"name = 'a", "never closed"},
           {std::string(1000, '('), "nests at most 64"},
           {std::string(20'000, ' '), "the limit is 16384"}}) {
    EXPECT_TRUE(Refuses(Code::kInvalidArgument, words, [&] { Ids(filter); })) << filter;
  }
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "`val/loss`", [&] { Ids("", "val/los"); }));
}

TEST_F(Query, ReachesEveryKindOfSpecKeyAndFollowsAResume) {
  SubmitSpirals(store_, {"optimizer.lr=1E-3", "seed=9007199254740993", "tags=[base]"});
  SubmitSpirals(store_, {"optimizer.algorithm=sgd", "seed=9007199254740992"});
  for (const char* filter : {"optimizer.lr = 0.001", "optimizer.algorithm = adamw",
                             "seed = 9007199254740993", "tag = base and train.shuffle = true",
                             "id < 2 and model.trunk.0.dense.units >= 32 and model.trunk.2 = relu",
                             "id = 1 and model.inputs.0.columns = 'x, y' and state = queued"}) {
    EXPECT_THAT(Ids(filter), ElementsAre(1)) << filter;
  }
  v1::ResumeRunRequest request;
  request.set_run("2");
  *request.mutable_spec() = Stop(store_, "2").spec();
  request.mutable_spec()->mutable_train()->set_epochs(77);
  Resume(store_, request, {.cores = 2});
  EXPECT_THAT(Ids("train.epochs = 77"), ElementsAre(2));
}

TEST_F(Query, AMetricIsItsValueAtTheBestSnapshotAndOtherwiseItsLast) {
  ScriptedAttempt first(store_, SubmitSpirals(store_, {"checkpoint.keep=9"}));
  first.Start();
  first.Log({5});
  EXPECT_THAT(Ids("loss = 5 and best.loss = null"), ElementsAre(1));
  first.Snapshot(1);
  first.Log({2});
  first.Snapshot(2);
  first.Log({9, 4});
  EXPECT_THAT(Ids("loss = 2 and last.loss = 4 and min.loss = 2 and max.loss = 9"), ElementsAre(1));
  first.End(AttemptEnd::kFailed);
  ResumeFrom(1, "1");
  ScriptedAttempt(store_, 1).Start();
  EXPECT_THAT(Ids("best.loss = 5 and max.loss = 5"), ElementsAre(1));
}

TEST_F(Query, ReadsTimesAndDurations) {
  Add("old", {}, {}, {}, 1'000'000'000'000);
  Add("new", {});
  for (const char* filter :
       {"created < 2001-09-11 and started > '2001-09-07 12:00'", "created < -2h",
        "created = 2001-09-09T01:46:40Z", "created = 1e9", "duration > 7d"}) {
    EXPECT_THAT(Ids(filter), ElementsAre(1)) << filter;
  }
  EXPECT_THAT(Ids("duration < 1h30m and ended = null"), ElementsAre(2));
}

TEST_F(Query, APageTokenOutlastsTheComingAndGoingOfRuns) {
  for (const double loss : {1, 2, 3, 4}) Add("a", {}, {loss});
  v1::ListRunsRequest request;
  request.set_order_by("val/loss");
  request.set_page_size(2);
  request.set_page_token(List(request).next_page_token());
  Delete(store_, "2");
  CollectGarbage(store_);
  Add("better", {}, {0});
  EXPECT_EQ(List(request).runs(0).id(), 3);
  request.set_page_token("?");
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "page token", [&] { List(request); }));
}

TEST_F(Query, AKeyThatAnotherHidesIsListedByItsPrefix) {
  Add("a", {{"name", "inner"}, {"val/loss", "mse"}}, {3});
  std::vector<std::string> names;
  const auto known = store_.Read([](Connection& db) { return ListKeys(db, {}); });
  for (const v1::Key& key : known.keys()) names.push_back(key.name());
  EXPECT_THAT(names,
              testing::IsSupersetOf({"name", "params.name", "val/loss", "metrics.val/loss"}));
  EXPECT_THAT(Ids("params.name = inner and metrics.val/loss = 3"), ElementsAre(1));
}

}  // namespace
}  // namespace reprise
