#include "client/output/run_view.h"

#include <gmock/gmock.h>

namespace reprise {
namespace {

v1::WatchRunResponse OnePoint(const char* name, int64_t step, double value) {
  v1::WatchRunResponse response;
  v1::PointBatch& points = *response.mutable_points();
  points.add_names(name);
  points.add_name_indexes(0);
  points.add_steps(step);
  points.add_values(value);
  points.add_times_ms(0);
  return response;
}

TEST(RunView, PrintsOneLineForAnEvaluationThatComesInPieces) {
  v1::WatchRunResponse started;
  v1::TrainingPlan& plan = *started.add_events()->mutable_started()->mutable_plan();
  plan.set_start_step(2);
  plan.set_total_steps(20);
  plan.set_steps_per_epoch(2);
  plan.set_validation_rows(1);
  testing::internal::CaptureStdout();
  RunView view(stdout);
  for (const auto& response : {started, OnePoint("train/loss", 3, 1), OnePoint("train/loss", 4, 2),
                               OnePoint("val/loss", 4, 3), OnePoint("val/accuracy", 4, 0.5),
                               OnePoint("train/loss", 5, 9)}) {
    view.Show(response);
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "continuing from the snapshot at step 2 of 20\n"
            "epoch  2/10  step  4  train/loss 1.500  val/accuracy 0.5000  val/loss 3.000\n");
}

TEST(ProgressBar, ShowsRecentSpeedAndTimeLeftWithinTheWidth) {
  v1::Run run;
  run.set_state(v1::RUN_STATE_RUNNING);
  run.set_step(500);
  run.mutable_plan()->set_total_steps(1000);
  ProgressBar bar;
  EXPECT_EQ(bar.Render(run, 80), "starting");
  bar.NoteStep(1, 0);
  bar.NoteStep(300, 100'000);
  bar.NoteStep(400, 110'000);
  bar.NoteStep(500, 120'000);
  EXPECT_EQ(bar.Render(run, 52), "██░░  50%  step 500/1000  10.00 steps/s  50.0s left");
  EXPECT_EQ(bar.Render(run, 10), "  50%  st");
}

}  // namespace
}  // namespace reprise
