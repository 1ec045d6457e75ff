// A harness that only answers calls. Each conversation has two turns, so that requests stay small however long it runs.
const { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY, AGENT_MODEL } = process.env;
const OUTPUT = "ok 1 - adds the price of each item\n".repeat(10);

async function ask(messages) {
  const reply = await fetch(`${ANTHROPIC_BASE_URL}/v1/messages`, {
    method: "POST",
    headers: { "x-api-key": ANTHROPIC_API_KEY, "anthropic-version": "2023-06-01", "content-type": "application/json" },
    body: JSON.stringify({ model: AGENT_MODEL, max_tokens: 8000, messages }),
  });
  if (!reply.ok) throw new Error(await reply.text());
  return (await reply.json()).content;
}

for (let part = 1; ; part++) {
  const task = { role: "user", content: `Work on part ${part}.` };
  const content = await ask([task]);
  const calls = content.filter(({ type }) => type === "tool_use");
  if (calls.length === 0) break;
  const results = calls.map(({ id }) => ({ type: "tool_result", tool_use_id: id, content: OUTPUT }));
  await ask([task, { role: "assistant", content }, { role: "user", content: results }]);
}
console.log("Every part is done.");
