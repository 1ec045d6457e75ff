// Loaded into `next start`, which would otherwise outlive a launcher that was killed.
process.once("disconnect", () => {
  process.kill(process.pid, "SIGTERM");
  // An open event stream holds Next past SIGTERM.
  setTimeout(() => process.exit(1), 2000).unref();
});
process.channel?.unref();
