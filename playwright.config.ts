import { defineConfig } from "@playwright/test";
import { chromiumOptions } from "./e2e/lib/browser.mjs";

// The tests serve dist/site, so build it first. Their limits are generous because none of them measures time.
export default defineConfig({
  testDir: "e2e",
  testMatch: "*.spec.ts",
  outputDir: "dist/test-results",
  fullyParallel: true,
  workers: 2,
  forbidOnly: !!process.env.CI,
  reporter: "list",
  timeout: 180_000,
  expect: { timeout: 45_000 },
  use: { viewport: { width: 1440, height: 900 }, reducedMotion: "reduce", launchOptions: chromiumOptions() },
});
