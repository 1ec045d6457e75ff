import { defineConfig } from "@playwright/test";
import { ensureChromium } from "../infra/testing/chromium.ts";

export default defineConfig({
  outputDir: "results",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 240_000,
  expect: { timeout: 45_000 },
  use: {
    launchOptions: { executablePath: await ensureChromium() },
    viewport: { width: 1280, height: 800 },
    actionTimeout: 45_000,
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
  },
});
