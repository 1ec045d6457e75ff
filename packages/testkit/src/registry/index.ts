export * from "./authority.ts";
export type { NpmPackage, PublishedPackage } from "./npm.ts";
export type { PythonPackage } from "./pypi.ts";
export * from "./server.ts";
