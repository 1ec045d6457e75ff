import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, TOOLS, USUAL_DATA, userFolders } from "../bootstrap/places.js";

test("a checkout keeps its data and tools within itself", () => {
  expect([USUAL_DATA, TOOLS]).toEqual([join(CHECKOUT, ".remit-data"), join(CHECKOUT, ".remit-tools")]);
});

test.each([
  ["linux", {}, "/h/.local/share/remit", "/h/.cache/remit"],
  ["linux", { XDG_DATA_HOME: "/d", XDG_CACHE_HOME: "/c" }, "/d/remit", "/c/remit"],
  ["linux", { XDG_DATA_HOME: "relative", XDG_CACHE_HOME: "" }, "/h/.local/share/remit", "/h/.cache/remit"],
  ["darwin", {}, "/h/Library/Application Support/remit", "/h/Library/Caches/remit"],
  ["darwin", { XDG_DATA_HOME: "/d" }, "/d/remit", "/h/Library/Caches/remit"],
])("a package on %s with %o keeps its data in %s", (platform, env, data, cache) => {
  expect(userFolders(env, platform, "/h")).toEqual({ data, cache });
});
