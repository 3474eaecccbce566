import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { Sandbox } from "./sandbox.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
  .find((file) => existsSync(file));

export const launch = () =>
  chromium.launch({
    executablePath,
    args: ["--disable-background-networking", "--disable-gpu", "--disable-quic"],
  });

export interface Stage {
  sandbox: Sandbox;
  ui: Awaited<ReturnType<Sandbox["ui"]>>;
  /** It has followed the link already. */
  page: Page;
}

/**
 * Returns a `test` that gives each test a store, a dashboard and a browser profile of its own. Any
 * of them fails if its page throws, opens an alert, or tries to load something from elsewhere.
 */
export function browserTests() {
  let browser: Browser | undefined;
  after(() => browser?.close());
  const skip = !executablePath && "there is no chromium on PATH";
  return (name: string, body: (stage: Stage) => Promise<void>) => {
    test(name, { skip }, async () => {
      browser ??= await launch();
      await using sandbox = new Sandbox();
      const ui = await sandbox.ui();
      await using context = await browser.newContext({ baseURL: ui.link.origin });
      const page = await context.newPage();
      const faults: string[] = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("dialog", (dialog) => faults.push(`alert: ${dialog.message()}`));
      page.on("console", (line) => {
        if (line.text().includes("Content Security Policy")) faults.push(line.text());
      });
      page.on("request", (request) => {
        if (new URL(request.url()).origin !== ui.link.origin) faults.push(request.url());
      });
      await page.goto(ui.link.href);
      await body({ sandbox, ui, page });
      assert.deepEqual(faults, []);
    });
  };
}

/** Repeats a check until it passes, and throws its last failure after half a minute. */
export async function eventually(check: () => Promise<void>) {
  for (const deadline = Date.now() + 30_000; ;) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(50);
    }
  }
}

export const sees = (within: Page | Locator, text: string | RegExp) =>
  within.getByText(text).first().waitFor();

export const press = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true }).click();

export const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

/** Opens an action's dialog, fills in the fields with these labels, and confirms. */
export async function act(page: Page, action: string, fields: Record<string, string> = {}) {
  await press(page, action);
  const dialog = page.getByRole("dialog");
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
  await dialog.locator("button.primary").click();
}

/** Drags between two places, each given as shares of an element's width and height. */
export async function drag(element: Locator, ...places: [x: number, y: number][]) {
  const { mouse } = element.page();
  const box = await element.boundingBox();
  assert(box);
  for (const [i, [x, y]] of places.entries()) {
    await mouse.move(box.x + x * box.width, box.y + y * box.height, { steps: 2 });
    await (i === 0 ? mouse.down() : mouse.up());
  }
}

export const showsNames = (page: Page, names: string[]) =>
  eventually(async () => {
    const shown = await page.getByRole("table").getByRole("link").allTextContents();
    assert.deepEqual(shown, names);
  });

export async function filterBy(page: Page, filter: string) {
  await page.getByLabel("Filter").fill(filter);
  await page.keyboard.press("Enter");
}
