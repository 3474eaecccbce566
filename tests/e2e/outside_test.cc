#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/errors.h"
#include "tests/support/sandbox.h"

namespace reprise {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Outside : public Sandbox {
 protected:
  Outside() { Ok({"server", "start"}); }

  static v1::LogRunRequest Losses(const std::string& run, const std::vector<double>& values,
                                  const std::string& name = "loss") {
    v1::LogRunRequest request;
    request.set_run(run);
    v1::PointBatch& points = *request.mutable_log()->mutable_points();
    points.add_names(name);
    for (const double value : values) {
      points.add_name_indexes(0);
      points.add_values(value);
      points.add_steps(points.values_size());
    }
    return request;
  }

  std::string Open(const std::string& name, const std::string& lr = "0.1") {
    v1::OpenRunRequest request;
    request.set_name(name);
    request.mutable_log()->mutable_parameters()->insert({{"lr", lr}, {"depth", "3"}});
    return std::to_string(client_.Open(request).id());
  }
};

TEST_F(Outside, WhatWasAcknowledgedOutlivesTheServerAndARetryAddsNothing) {
  const std::string run = Open("script");
  v1::LogRunRequest request = Losses(run, {3, NAN, 1});
  request.set_sequence(1);
  request.mutable_log()->add_tags("mine");
  client_.Log(request);
  KillServer();
  Ok({"server", "start"});
  client_.Log(request);
  EXPECT_EQ(HistoryOf(run)["loss"].size(), 3U);
  EXPECT_THAT(Ok({"list"}), ContainsRegex("1  script  running +3 +1.000 .* mine"));
  for (const char* verb : {"stop", "resume", "fork"}) {
    EXPECT_THAT(Cli({verb, run}).err, HasSubstr("is trained elsewhere")) << verb;
  }

  const auto watcher = StartCli({"watch", run});
  v1::Outcome outcome;
  outcome.set_state(v1::RUN_STATE_FAILED);
  outcome.set_error("out of memory");
  EXPECT_EQ(client_.End(run, outcome).end_time_ms(), client_.End(run, outcome).end_time_ms());
  EXPECT_EQ(watcher->Wait().status, 1);
  const json shown = json::parse(Ok({"show", run, "--json"}));
  EXPECT_EQ(shown["error"], "out of memory");
  EXPECT_EQ(shown["parameters"]["lr"], "0.1");
  EXPECT_TRUE(
      Refuses(Code::kFailedPrecondition, "has ended", [&] { client_.Log(Losses(run, {1})); }));
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "cannot become", [&] { client_.End(run); }));
}

TEST_F(Outside, ABadRequestStoresNoneOfItsParts) {
  const std::string run = Open("script");
  v1::LogRunRequest request = Losses(run, {1, 2});
  request.mutable_log()->add_tags("lost");
  (*request.mutable_log()->mutable_parameters())["lr"] = "0.2";
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "cannot become", [&] { client_.Log(request); }));
  (*request.mutable_log()->mutable_parameters())["lr"] = "0.1";
  request.mutable_log()->mutable_points()->add_steps(9);
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "for each point", [&] { client_.Log(request); }));
  EXPECT_TRUE(Refuses(Code::kInvalidArgument, "1 to 250 bytes",
                      [&] { client_.Log(Losses(run, {1}, "")); }));
  EXPECT_TRUE(HistoryOf(run).empty() && client_.Get(run).tags().empty());
  EXPECT_TRUE(Refuses(Code::kFailedPrecondition, "trained here",
                      [&] { client_.Log(Losses(Submit(), {1})); }));
}

TEST_F(Outside, NanNeverRanksBestAndSurvivesEveryFormat) {
  client_.Log(Losses(Open("diverged", "10"), {1, NAN}));
  client_.Log(Losses(Open("good", "1e-3"), {1, 0.5}));
  client_.Log(Losses(Open("sunk", "9"), {1, -INFINITY}));
  EXPECT_EQ(Ok({"list", "--sort", "loss", "--columns", "name,loss,lr", "--csv"}),
            "name,loss,lr\ngood,0.5,0.001\nsunk,-inf,9\ndiverged,nan,10\n");
  EXPECT_EQ(json::parse(Ok({"list", "--sort", "loss", "--desc", "--json"}))[0]["name"], "good");
  EXPECT_EQ(
      json::parse(Ok({"list", "--where", "loss = nan", "--columns", "loss,parent", "--json"})),
      json::parse(R"([{"id": 1, "loss": "NaN", "parent": null}])"));
  EXPECT_EQ(Ok({"compare", "1", "2", "--csv"}),
            "id,1,2\nname,diverged,good\nstate,running,running\nlr,10,0.001\nloss,nan,0.5\n");
  const Finished wrong = Cli({"list", "--where", "lsos < 1"});
  EXPECT_EQ(wrong.status, 2);
  EXPECT_THAT(wrong.err, HasSubstr("did you mean `loss`?\n  lsos < 1\n  ^"));
}

TEST_F(Outside, APlotShowsOneSpikeAndOneNanHoweverSmoothed) {
  std::vector<double> values(100'000, 1);
  values[25'000] = 100;
  values[75'000] = NAN;
  client_.Log(Losses(Open("long"), values));
  EXPECT_THAT(Ok({"plot", "1", "--smooth", "0.99", "--log"}),
              ContainsRegex("\n {55,65}×\n100 ┤ {17,21}·\n"));
  const std::string file = folder_.path() / "plot.svg";
  Ok({"plot", "1", "-o", file});
  EXPECT_THAT(FileBytes(file), ContainsRegex(">100</text>.*class='non-finite'"));
  EXPECT_EQ(json::parse(Ok({"plot", "1", "--min-step", "25001", "--max-step", "25002",
                            "--json"}))[0]["buckets"][0]["max"],
            100);
  EXPECT_THAT(Cli({"plot", "1", "--metric", "los"}).err, HasSubstr("did you mean `loss`?"));
  EXPECT_THAT(Cli({"plot", "1", "--min-step", "200000"}).err, HasSubstr("no points"));
}

TEST_F(Outside, FilesAreListedAndFetched) {
  const std::string run = Open("script");
  std::string large(5'000'000, 'x');
  large[3'000'000] = '\0';
  std::istringstream content(large);
  client_.WriteFile(run, "out/deep/large.bin", content);
  Ok({"files", run, "out/spec.yaml", "--add", spec_});
  EXPECT_THAT(Ok({"files", run}), ContainsRegex("out/deep/large.bin +5.0 MB.*out/spec.yaml"));
  EXPECT_THAT(Ok({"show", run}), ContainsRegex("files +2 "));
  EXPECT_EQ(json::parse(Ok({"files", run, "out/deep", "--json"}))[0]["size"], large.size());
  EXPECT_EQ(Ok({"files", run, "out/spec.yaml", "-o", "-"}), FileBytes(spec_));
  Ok({"files", run, "out/", "-o", folder_.path() / "here"});
  EXPECT_TRUE(FileBytes(folder_.path() / "here/deep/large.bin") == large);
  const std::string longest(255, 'x');
  Ok({"files", run, longest, "--add", spec_});
  Ok({"files", run, "-o", folder_.path() / "all"});
  EXPECT_EQ(FileBytes(folder_.path() / "all" / longest), FileBytes(spec_));
  EXPECT_THAT(Cli({"files", run, "absent"}).err, HasSubstr("has nothing at"));
  EXPECT_EQ(Cli({"files", run, "../up", "--add", spec_}).status, 2);
  EXPECT_EQ(Cli({"files", run, "folder", "--add", folder_.path()}).status, 2);
}

TEST_F(Outside, AQuietRunShowsSinceWhenUntilItReports) {
  v1::OpenRunRequest request;
  request.set_start_time_ms(1'000'000'000'000);
  const std::string run = std::to_string(client_.Open(request).id());
  EXPECT_THAT(Ok({"list"}), ContainsRegex("quiet_since.*running +2001-09"));
  EXPECT_THAT(Ok({"show", run}), HasSubstr("quiet since 2001-09"));
  client_.Log(Losses(run, {3, 2, 0.5}));
  EXPECT_THAT(Ok({"list"}), Not(HasSubstr("quiet")));
  client_.End(run);
  EXPECT_THAT(Ok({"watch", run}), HasSubstr("step 1  loss 3.000\nstep 3  loss 0.5000\nsucceeded"));
}

TEST_F(Outside, UsersTextStaysText) {
  const std::string nasty = "=<script>'; --\x1b[2J";
  client_.Log(Losses(Open(nasty, nasty), {1, 2}, nasty));
  Open("other");
  Ok({"tag", "1", nasty});
  Ok({"note", "1", nasty});
  const std::string file = folder_.path() / "plot.svg";
  Ok({"plot", "1", "-o", file});
  EXPECT_THAT(FileBytes(file), Not(ContainsRegex("<script|\x1b")));
  for (const std::vector<std::string>& command :
       std::vector<std::vector<std::string>>{{"list"},
                                             {"keys"},
                                             {"show", "1"},
                                             {"compare", "1", "2"},
                                             {"plot", "1"},
                                             {"tag", "1"},
                                             {"note", "1"},
                                             {"logs", "1"}}) {
    EXPECT_THAT(Ok(command), testing::AllOf(HasSubstr("<script>"), Not(HasSubstr("\x1b"))))
        << command[0];
  }
  EXPECT_THAT(Ok({"compare", "1", "2", "--csv"}), Not(ContainsRegex("[,\n]=")));
  EXPECT_EQ(Ok({"list", "--where", "tag = \"" + nasty + "\"", "--columns", "id", "--csv"}),
            "id\n1\n");
}

TEST_F(Outside, BashCompletesVerbsOptionsRunsAndKeysAndRunsNoneOfThem) {
  client_.Log(Losses(Open("x$(echo run)"), {1}));
  const auto completed = [&](const std::string& words) {
    const std::string script =
        R"(source <("$0" completion bash); COMP_WORDS=("$0" )" + words +
        R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _reprise "$0"; echo "${COMPREPLY[*]}")";
    return Program({"bash", "-c", script, Built("reprise")}, variables_).Wait().out;
  };
  EXPECT_EQ(completed("comp"), "compare completion\n");
  EXPECT_EQ(completed("list --de"), "--desc --deleted\n");
  EXPECT_EQ(completed("list --sort l"), "lr loss\n");
  EXPECT_EQ(completed("metrics 1 ''"), "loss\n");
  EXPECT_EQ(completed("plot --log ''"), "1\n");
  EXPECT_EQ(completed("show x"), "x\\$\\(echo\\ run\\)\n");
  Ok({"server", "stop"});
  EXPECT_EQ(completed("show ''"), "\n");
  EXPECT_FALSE(home_.ServerProcess());
  EXPECT_THAT(Cli({"lsit"}).err, HasSubstr("did you mean `list`?"));
}

}  // namespace
}  // namespace reprise
