import { defineConfig } from "@playwright/test";
import { launchOptions } from "./host.js";

export default defineConfig({
  testMatch: "*.test.js",
  outputDir: "../../build/browser-tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // No test measures time, so these only end a hang.
  timeout: 300_000,
  expect: { timeout: 45_000 },
  use: {
    launchOptions,
    actionTimeout: 45_000,
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    serviceWorkers: "block",
  },
});
