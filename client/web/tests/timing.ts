// Times the dashboard in Chromium on a large store: `npm run bench`.

import { drag, filterBy, launch, press } from "./support/browser.ts";
import { example, Sandbox } from "./support/sandbox.ts";

const RUNS = 100_000;
const POINTS = 10_000_000;
const TRIALS = 10_000;
const REPEATS = 5;

await using sandbox = new Sandbox();
const { link } = await sandbox.ui();
await sandbox.recordTrials(RUNS, (i) =>
  Object.fromEntries(Array.from({ length: 48 }, (_, k) => [`p${k}`, String((i * (k + 7)) % 101)])),
);
const loss = Array.from({ length: POINTS }, (_, i) => 1 / Math.sqrt(i + 1) + (i % 97) / 1000);
const long = await sandbox.record({ name: "long", metrics: { loss } });

await using browser = await launch();
const page = await browser.newPage({ baseURL: link.origin });
await page.goto(link.href);
const table = page.getByRole("table");
const chart = page.getByRole("figure");

/** Checks on each frame, where Playwright's own waits would back off. */
const shows = (selector: string, text = "") =>
  page.waitForFunction(
    ([selector = "", text = ""]) => document.querySelector(selector)?.textContent.includes(text),
    [selector, text],
  );

const times = new Map<string, number[]>();
const note = (name: string, ms: number) => times.set(name, [...(times.get(name) ?? []), ms]);

async function time(name: string, action: () => Promise<unknown>, ...shown: [string, string?]) {
  const start = performance.now();
  await action();
  await shows(...shown);
  note(name, performance.now() - start);
}

/** The longest and the mean time between frames, over 120 frames of 5 rows each. */
const scroll = () =>
  table.evaluate(async (element) => {
    const gaps = [];
    for (let last = await new Promise(requestAnimationFrame); gaps.length < 120;) {
      element.scrollBy(0, 170);
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
    return { longest: Math.max(...gaps), mean: gaps.reduce((a, b) => a + b) / gaps.length };
  });

const rows = "[role=rowgroup]";
for (let i = 0; i < REPEATS; i++) {
  await time("Open the list", () => page.goto("/"), rows, `trial-${RUNS - 1}`);
  await time("Sort by a metric", () => press(page, "val/loss"), `${rows} a`, `trial-${RUNS - 1}`);
  const jump = () => table.evaluate((element) => element.scrollTo(0, element.scrollHeight / 2));
  await time("Jump to the middle", jump, rows, `trial-${RUNS / 2 - 5}`);
  const frames = await scroll();
  note("A frame while scrolling, mean", frames.mean);
  note("A frame while scrolling, longest", frames.longest);
  await time("Filter", () => filterBy(page, "width < 50000 and p0 > 0"), "[role=status]", "49,");
  await time("Open a long curve", () => page.goto(`/runs/${long}?metric=loss`), "canvas");
  const zoom = async () => {
    const answered = page.waitForResponse(/ReadCurve/);
    await drag(chart.locator(".u-over"), [0.4, 0.5], [0.6, 0.5]);
    await answered;
  };
  await time("Zoom it", zoom, "canvas");
}

// Its trials wait for a run that is stopped, so none trains.
await sandbox.cli("submit", example("quickstart"), "name=idle", "train.steps=1e12");
await sandbox.cli("stop", "idle");
await sandbox.cli("sweep", example("quickstart"), `seed=range(0,${TRIALS})`, "--after", "idle");
const compared = Array.from({ length: 100 }, (_, i) => `run=${i + 1}`).join("&");
for (let i = 0; i < REPEATS; i++) {
  await time("List the sweeps", () => page.goto("/sweeps"), "tbody", "quickstart");
  await time("Open a sweep", () => page.goto("/sweeps/1"), "tbody", "trial 1");
  await time("Compare 100 runs", () => page.goto(`/compare?${compared}`), "canvas");
}

for (const [name, all] of times) {
  const median = all.sort((a, b) => a - b)[Math.floor(REPEATS / 2)] ?? NaN;
  console.log(`${name.padEnd(34)}${median.toFixed(0).padStart(6)} ms`);
}
