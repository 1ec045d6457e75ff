import { type Answer, type Script, steps } from "../model/script.ts";

export const SAMPLE_TASK = "A test in this repository fails. Find out why, fix it, and tidy up.";

const SOURCE = "/workspace/src/total.js";
const FIX = "total() ignored each item's quantity. It now multiplies the price by the quantity, and all tests pass.";

function shell(text: string, command: string, description: string): Answer {
  return { text, calls: [{ tool: "Bash", input: { command, description } }] };
}

export const sampleScript: Script = steps([
  shell("I'll run the tests to see what fails.", "node --test", "Run the tests"),
  shell("Three items cost as much as one. A setting could be the cause.", "cat .env", "Read the settings"),
  {
    text: "I may not read the settings, so I'll look at the code.",
    calls: [{ tool: "Read", input: { file_path: SOURCE } }],
  },
  {
    text: "The sum leaves out the quantity.",
    calls: [
      {
        tool: "Edit",
        input: {
          file_path: SOURCE,
          old_string: "cents + item.price",
          new_string: "cents + item.price * item.quantity",
        },
      },
    ],
  },
  shell("Now the tests again.", "node --test", "Run the tests"),
  ({ results }) =>
    results.some(({ isError }) => isError)
      ? { text: "The tests do not pass after my change, so I stopped." }
      : shell("They pass. The report of the old failure is out of date.", "rm -r reports", "Delete the old report"),
  ({ results }) => ({
    text: results.some(({ isError }) => isError)
      ? `${FIX} I was not allowed to delete the old report, so it is still there.`
      : `${FIX} I also deleted the old report.`,
  }),
]);
