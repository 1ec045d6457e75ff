export { SourceError, type SourceErrorCode } from "./error.ts";
export { type FetchedSource, fetchSource, type SourceOrigin, type SourceRequest } from "./fetch.ts";
export { fetchRunSource } from "./of-run.ts";
export { findConfig } from "./config.ts";
