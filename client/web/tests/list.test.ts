import assert from "node:assert/strict";
import {
  act,
  browserTests,
  drag,
  filterBy,
  openTab,
  press,
  sees,
  showsNames,
} from "./support/browser.ts";

const test = browserTests();

test("the table filters, sorts and picks columns, and its URL keeps all that", async (stage) => {
  const { sandbox, page } = stage;
  await sees(page, "No runs yet");
  assert.equal(new URL(page.url()).search, "");
  await sandbox.recordTrials(3000);
  await page.reload();
  await sees(page, "3,000 runs");
  assert((await page.getByRole("row").count()) < 60);
  await page.getByRole("table").evaluate((table) => table.scrollTo(0, table.scrollHeight));
  await sees(page, /^trial-0$/);

  await page.getByLabel("Filter").fill("wid");
  await page.keyboard.press("Tab");
  await page.keyboard.type("< 3\n");
  await showsNames(page, ["trial-2", "trial-1", "trial-0"]);
  await press(page, "Columns");
  await page.getByLabel("width").check();
  await page.keyboard.press("Escape");
  await press(page, "width");
  await showsNames(page, ["trial-0", "trial-1", "trial-2"]);
  await page.reload();
  await showsNames(page, ["trial-0", "trial-1", "trial-2"]);

  await filterBy(page, "widht > 1");
  await sees(page.getByRole("alert"), /width[^]*\^/);
  // Coming back to the tab asks again, which must not make the message blink.
  const message = await page.getByRole("alert").elementHandle();
  const askedAgain = page.waitForResponse(/ListRuns/);
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await askedAgain;
  assert(await message.isVisible());
  await filterBy(page, "width < 0");
  await sees(page, "No run matches");
  await page.goBack();
  await page.goBack();
  await showsNames(page, ["trial-0", "trial-1", "trial-2"]);
  assert.equal(await page.getByLabel("Filter").inputValue(), "width < 3");
});

test("NaN and infinities are shown, and never rank first", async ({ sandbox, page }) => {
  for (const [name, loss] of Object.entries({ nan: NaN, low: 1, minus: -Infinity, high: 2 })) {
    await sandbox.record({ name, metrics: { "val/loss": [3, loss] } });
  }
  await page.goto("/?sort=val/loss");
  await showsNames(page, ["low", "high", "minus", "nan"]);
  await sees(page.getByRole("table"), /^NaN$/);
  await sees(page.getByRole("table"), "-∞");
  await sees(page.getByRole("figure"), "2 NaN or infinite");
  await press(page, "val/loss");
  await showsNames(page, ["high", "low", "minus", "nan"]);
});

test("selected runs are compared, and narrowed along an axis", async ({ sandbox, page }) => {
  await sandbox.recordTrials(4, (i) => ({ algorithm: i < 2 ? "sgd" : "adam", shared: "same" }));
  await sandbox.record({ name: "diverged", metrics: { "val/loss": [NaN] } });
  await page.reload();
  await page.getByLabel("Select the first").check();
  await page.getByRole("link", { name: "Compare" }).click();
  await sees(page, "Comparing 5 runs");
  await page.getByRole("figure", { name: "val/loss" }).getByRole("img").hover();
  await sees(page.getByRole("tooltip"), "trial-3 #4");

  await openTab(page, "Differences");
  const keys = await page.getByRole("rowheader").allTextContents();
  assert.deepEqual(keys.toSorted(), ["algorithm", "shared", "state", "val/loss", "width"]);
  await openTab(page, "Parallel coordinates");
  await sees(page, "none or NaN");
  await drag(page.getByLabel("Axis algorithm"), [0.5, 0.05], [0.5, 0.4]);
  await page.reload();
  await showsNames(page, ["trial-1", "trial-0"]);

  await page.getByRole("link", { name: "Compare only these" }).click();
  await sees(page, "Comparing 2 runs");
  await openTab(page, "Differences");
  assert.deepEqual(await page.getByRole("rowheader").allTextContents(), [
    "state",
    "width",
    "val/loss",
  ]);
  await page.getByLabel("All settings").check();
  await sees(page, "shared");
});

test("a deleted run can be restored until it is collected", async ({ sandbox, page }) => {
  await sandbox.recordTrials(3);
  await page.goto("/?run=1&run=2");
  await act(page, "Delete");
  await showsNames(page, ["trial-2"]);
  await page.goto("/compare?run=1&run=3");
  await sees(page, "cannot be compared");

  await page.goto("/runs/1");
  await sees(page, "Run 1 is deleted");
  await act(page, "Restore");
  await page.getByRole("img", { name: "Steps 1 to 2" }).waitFor();
  await page.goto("/?deleted=1");
  await showsNames(page, ["trial-1"]);

  await sandbox.cli("gc");
  await page.goto("/runs/2");
  await sees(page, "No such run");
  await page.goto("/?deleted=1");
  await sees(page, "No deleted runs");
});

test("markup in names, tags, keys, notes and URLs stays text", async ({ sandbox, page }) => {
  const markup = "<script>alert(1)</script><img src=x onerror=alert(2)>'; --";
  const metrics = { [markup]: [1, 2] };
  await sandbox.record({ name: markup, tags: [markup], parameters: { key: markup }, metrics });
  await sandbox.record({ name: "=1+1", parameters: { key: "&amp;" }, metrics });
  await sandbox.api.updateRun({ run: "1", notes: markup });
  const encoded = encodeURIComponent(markup);
  for (const [path, times] of Object.entries({
    "/": 4,
    "/runs/1": 4,
    "/runs/1?tab=parameters": 5,
    "/compare?run=1&run=2": 2,
    "/compare?run=1&run=2&tab=differences": 3,
    "/compare?run=1&run=2&tab=parallel+coordinates": 4,
    [`/?where=${encoded}`]: 1,
  })) {
    await page.goto(path);
    await page
      .getByText(markup)
      .nth(times - 1)
      .waitFor({ state: "attached" });
    assert.equal(await page.locator("main :is(script, img)").count(), 0, path);
  }
});
