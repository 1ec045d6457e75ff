import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "postgresql",
  schema: ["./packages/db/src/schema/index.ts", "./packages/db/src/schema/auth.ts"],
  out: "./drizzle",
  casing: "snake_case",
});
