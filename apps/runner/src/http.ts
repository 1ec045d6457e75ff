// Importing `node:http` reads every export, and its WebSocket loads all of undici: a quarter of the runner's start.
export const { createServer, request } = process.getBuiltinModule("node:http");
