import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { act, browserTests, drag, eventually, openTab, press, sees } from "./support/browser.ts";
import { example } from "./support/sandbox.ts";

const test = browserTests();

/** The ends of a chart's steps and values, as it tells them to a screen reader. */
async function extentOf(chart: Locator) {
  const label = (await chart.getByRole("img").getAttribute("aria-label")) ?? "";
  const [from = NaN, to = NaN, low = NaN, high = NaN] = [...label.matchAll(/-?\d[\d,.]*/g)].map(
    ([text]) => Number(text.replaceAll(",", "")),
  );
  return { from, to, low, high };
}

/** Counts the pixels of the first line's blue and the crosses' red, in the canvas's top third. */
const inkAtTop = (chart: Locator) =>
  chart.locator("canvas").evaluate((canvas: HTMLCanvasElement) => {
    const { data = [] } =
      canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height / 3) ?? {};
    const ink = { blue: 0, red: 0 };
    for (let i = 0; i < data.length; i += 4) {
      const [red = 0, , blue = 0, alpha = 0] = data.slice(i, i + 4);
      if (alpha > 30 && blue > red + 60) ink.blue++;
      if (alpha > 30 && red > blue + 60) ink.red++;
    }
    return ink;
  });

test("a live run is followed, stopped, resumed and forked", async ({ sandbox, page }) => {
  await sandbox.cli(
    "submit",
    example("quickstart"),
    "train.steps=1e9",
    "data.generator.spirals.rows=2000",
  );
  await page.getByRole("link", { name: "quickstart" }).click();
  await page.getByLabel("Find a metric").fill("train/loss");
  const chart = page.getByRole("figure", { name: "train/loss" });
  const early = await extentOf(chart);
  await eventually(async () => assert((await extentOf(chart)).to > early.to));

  const heading = page.getByRole("heading", { level: 1 });
  await act(page, "Stop");
  await sees(heading, "stopped");
  const step = Number((await sandbox.api.getRun({ run: "1" })).run?.step);
  await eventually(async () => assert.equal((await extentOf(chart)).to, step));
  assert.equal(await page.getByRole("progressbar").getAttribute("value"), String(step));

  await act(page, "Resume", { Changes: "optimizer.lr=1" });
  await sees(page.getByRole("dialog").getByRole("alert"), "a resume can change only");
  await press(page, "Cancel");
  await act(page, "Resume", { Changes: "checkpoint.keep=3" });
  await sees(chart, "resumed");
  await act(page, "Stop");
  await sees(heading, "stopped");

  await openTab(page, "Spec");
  await sees(page, "keep: 3");
  const spec = await page.getByRole("tabpanel").locator("pre").textContent();
  assert.equal(spec?.trim(), await sandbox.cli("show", "1", "--spec"));
  await openTab(page, "Log");
  await sees(page.getByRole("log"), `snapshot at step ${step}`);
  await openTab(page, "Attempts");
  await sees(page, new RegExp(`^${step.toLocaleString("en-US")} to`));
  await openTab(page, "Snapshots");
  await press(page.getByRole("row", { name: "latest" }), "Pin");
  await sees(page.getByRole("row", { name: "latest" }), "pinned");

  await act(page, "Edit", { Name: "parent", Tags: "baseline" });
  await sees(heading, "parent");
  await act(page, "Fork", { Changes: "train.steps=5\noptimizer.lr=1e-4" });
  await sees(heading, "parent-fork");
  await sees(heading, "succeeded");
  const { run: fork } = await sandbox.api.getRun({ run: "2" });
  assert.deepEqual([fork?.parent?.runId, fork?.spec?.optimizer?.lr, fork?.step], [1n, 1e-4, 5n]);
  assert.deepEqual((await sandbox.api.getRun({ run: "1" })).run?.tags, ["baseline"]);
});

test("one spike and one NaN among a million points show at every zoom", async (stage) => {
  const { sandbox, page } = stage;
  const loss = Array.from({ length: 1_000_000 }, (_, i) => 1 + (i % 7) / 100);
  loss[500_000] = 1000;
  loss[500_010] = NaN;
  await sandbox.record({ name: "long", metrics: { loss } });
  await page.goto("/runs/1?metric=loss");
  const chart = page.getByRole("figure");
  const showsBoth = (narrowerThan: number) =>
    eventually(async () => {
      const { from, to, high } = await extentOf(chart);
      const { blue, red } = await inkAtTop(chart);
      assert(to - from < narrowerThan);
      assert.equal(high, 1000);
      assert(blue > 30 && red > 10, JSON.stringify({ blue, red }));
      assert.match(await chart.innerText(), /1 NaN or infinite/);
    });
  await showsBoth(1e6);
  await page.getByLabel("Smoothing").fill("0.99");
  await page.getByLabel("Log scale").check();
  await showsBoth(1e6);
  await drag(chart.locator(".u-over"), [0.4, 0.5], [0.6, 0.5]);
  await showsBoth(250_000);
  for (const reach of [20_000, 1000, 20]) {
    await page.goto(`/runs/1?metric=loss&steps=${500_000 - reach}_${500_000 + reach}`);
    await showsBoth(2 * reach + 1);
  }

  await page.goto("/runs/1?metric=loss&steps=1_1000");
  await eventually(async () => assert.equal((await extentOf(chart)).high, 1.06));
  assert.equal((await inkAtTop(chart)).red, 0);
  await chart.locator(".u-over").dblclick();
  await showsBoth(1e6);
});

test("a metric without steps is drawn in the order of logging", async ({ sandbox, page }) => {
  const values = [5, 4, 3, 2, 1];
  const points = {
    names: ["loss"],
    nameIndexes: values.map(() => 0),
    steps: values.map(() => 0n),
    values,
  };
  await sandbox.api.openRun({ log: { points, unordered: true } });
  await page.goto("/runs/1");
  const chart = page.getByRole("figure");
  await sees(chart, "in the order of logging");
  assert.deepEqual(await extentOf(chart), { from: 0, to: 4, low: 1, high: 5 });
  await page.goto("/runs/1?steps=2_3");
  assert.deepEqual(await extentOf(chart), { from: 2, to: 3, low: 2, high: 3 });
});

test("a language model's samples are shown as text", async ({ sandbox, page }) => {
  const text = join(sandbox.home, "text.txt");
  writeFileSync(text, "<b>to be</b>, or not to be\n".repeat(200));
  const run = await sandbox.cli(
    ...["submit", example("shakespeare-lstm"), `data.train=${text}`, "data.window=8"],
    ...[
      "train.batch_size=8",
      "train.epochs=1",
      "model.trunk=[{lstm: 8}]",
      "train.samples.length=20",
      "resources.threads=1",
    ],
  );
  await page.goto(`/runs/${run}?tab=samples`);
  const shown = await page.getByRole("article").locator("pre").textContent();
  const { events } = await sandbox.api.listEvents({ run });
  const reports = events.flatMap(({ kind }) => (kind.case === "report" ? kind.value.text : []));
  assert.deepEqual([shown], reports);
});

test("MLflow's links open a run, whose files download", async ({ sandbox, page }) => {
  const log = { keyedTags: { team: "vision" } };
  await sandbox.api.openRun({ name: "script", experiment: 'a "b"', startTimeMs: 1000n, log });
  await sandbox.record({ name: "unrelated" });
  await page.goto("/#/experiments/1");
  await sees(page, "script");
  assert.equal(await page.getByText("unrelated").count(), 0);
  await page.goto("/#/experiments/1/runs/1");
  await sees(page, "quiet since 19");
  await openTab(page, "Tags");
  await sees(page, "vision");
  const data = Buffer.from("<script>alert(1)</script>");
  await sandbox.api.writeFile({ run: "1", path: "out/a #1.html", uploadId: "u", data, last: true });
  await openTab(page, "Files");
  await press(page, "Open");
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  assert.equal(saved.suggestedFilename(), "a #1.html");
  assert.deepEqual(readFileSync(await saved.path()), data);
});

test("the page outlasts the server, and says what to do", async ({ sandbox, ui, page }) => {
  await sees(page, "No runs yet");
  await sandbox.cli("server", "stop");
  await page.reload();
  await sees(page.getByRole("alert"), "reprise server start");
  await assert.rejects(sandbox.cli("server", "status"));
  await sandbox.cli("server", "start");
  await sees(page, "No runs yet");

  await ui.close();
  await sandbox.ui(["--new-token"]);
  await sees(page.getByRole("alert"), "out of date");
  await page.reload();
  await sees(page, "This dashboard needs its link");
});

test("the theme follows the system until another is chosen", async ({ page }) => {
  const isDark = () =>
    page.evaluate(() => /\(\d\d,/.test(getComputedStyle(document.documentElement).backgroundColor));
  assert(!(await isDark()));
  await page.emulateMedia({ colorScheme: "dark" });
  await eventually(async () => assert(await isDark()));
  await press(page, "Light theme");
  await page.reload();
  assert(!(await isDark()));
});
