import "./listen.ts";

// Arguments: --port=PORT --headless ENTRY
await import(String(process.argv[4]));
