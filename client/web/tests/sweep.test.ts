import assert from "node:assert/strict";
import { act, browserTests, openTab, sees, showsNames } from "./support/browser.ts";
import { example } from "./support/sandbox.ts";

const test = browserTests();

const small = [example("quickstart"), "data.generator.spirals.rows=2000"];

test("a sweep's page ranks its trials, and keeps their values as text", async ({
  sandbox,
  page,
}) => {
  await page.getByRole("link", { name: "Sweeps" }).click();
  await sees(page, "No sweeps yet");
  const varied = [
    "optimizer.lr=choice(1e-9,1e30,1e-2)",
    "experiment=choice(<script>alert(1)</script>)",
  ];
  await sandbox.cli("sweep", ...small, ...varied, "train.epochs=3", "--asha", "-f");
  await page.getByRole("link", { name: "quickstart" }).click();
  await showsNames(page, ["trial 3", "trial 1", "trial 2"]);
  assert.deepEqual(await page.getByRole("table").locator(".state").allTextContents(), [
    "succeeded",
    "paused",
    "failed",
  ]);
  await sees(page.getByRole("table"), "<script>alert(1)</script>");
  await openTab(page, "Best curves");
  await page.getByRole("figure", { name: "val/loss" }).waitFor();
  await openTab(page, "Parallel coordinates");
  await sees(page.getByRole("status"), "3 runs");
  await page.getByRole("link", { name: "trial 3" }).click();
  await page.getByRole("link", { name: "sweep #1" }).click();
  await page.getByRole("link", { name: "Show as runs" }).click();
  await showsNames(page, ["quickstart-3", "quickstart-2", "quickstart-1"]);
});

test("a live sweep is stopped and resumed", async ({ sandbox, page }) => {
  await sandbox.cli("sweep", ...small, "seed=range(0,3)", "train.steps=1e9", "resources.threads=2");
  await page.goto("/sweeps/1");
  await sees(page, "1 running, 2 queued");
  await act(page, "Stop");
  await sees(page, "3 stopped");
  await act(page, "Resume");
  await sees(page, "1 running, 2 queued");
  await page.goto("/sweeps/7");
  await sees(page, "there is no sweep 7");
});
