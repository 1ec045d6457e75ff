export interface StreamEvent {
  /** Null for an event that is not counted, such as a ping. */
  id: number | null;
  /** The event as the harness gets it: without its id, with its closing blank line. */
  text: string;
}

/** Yields whole events. A part of one that is left when the stream ends is dropped. */
export async function* readEvents(stream: AsyncIterable<string>): AsyncGenerator<StreamEvent> {
  let pending = "";
  for await (const chunk of stream) {
    const events = (pending + chunk).split(/\r?\n\r?\n/);
    pending = events.pop() ?? "";
    for (const event of events) {
      const id = /^id: ?(\d+)\r?\n/.exec(event);
      yield { id: id ? Number(id[1]) : null, text: `${event.slice(id?.[0].length)}\n\n` };
    }
  }
}
