// What the tests of links, storage, servers and the CLI have in common.
import http from "node:http";
import type { AddressInfo } from "node:net";
import type { Browser, BrowserContextOptions } from "@playwright/test";
import { App, test as base, expect } from "./support";

export { expect };

export const linkOf = (app: App): Promise<string> => app.page.evaluate(() => window.trueflame.link());

export const exported = (app: App, format: string): Promise<string> =>
  app.page.evaluate(async (f) => (await window.trueflame.export(f)).text(), format);

export const painted = (app: App) => expect.poll(() => app.marks("flame")).toBeGreaterThan(0);

interface Fixtures {
  /** Opens an address in a browser that has never seen the site. */
  visit: (url: string, options?: BrowserContextOptions) => Promise<App>;
  /** Starts a server on loopback, and gives its origin. */
  listen: (handler: http.RequestListener) => Promise<string>;
}

export const test = base.extend<Fixtures>({
  visit: async ({ browser }: { browser: Browser }, use) => {
    const contexts = [];
    const faults: string[] = [];
    await use(async (url, options) => {
      contexts.push(await browser.newContext(options));
      const page = await contexts.at(-1).newPage();
      page.on("pageerror", (error) => faults.push(error.message));
      await page.goto(url);
      return new App(page, url);
    });
    await Promise.all(contexts.map((context) => context.close()));
    expect(faults, "uncaught errors in the page").toEqual([]);
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  listen: async ({}, use) => {
    const servers: http.Server[] = [];
    await use(async (handler) => {
      const server = http.createServer(handler);
      servers.push(server);
      await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
      return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    });
    for (const server of servers) server.close().closeAllConnections();
  },
});
