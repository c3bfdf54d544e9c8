import { defineConfig } from "vitest/config";

// The page's state is tested without a browser: jsdom has the history, and ui/state/testing the core.
export default defineConfig({
  define: { BUILD: JSON.stringify(JSON.stringify({ version: "test", siteUrl: "", paths: {} })) },
  test: { include: ["ui/**/*.test.ts"], environment: "jsdom", setupFiles: "ui/state/testing/setup.ts" },
});
