/** As Promise.all, but a failure waits for the rest, so that nothing is still starting when the stack unwinds. */
export async function allEnded<const Tasks extends readonly Promise<unknown>[]>(
  tasks: Tasks,
): Promise<{ -readonly [Index in keyof Tasks]: Awaited<Tasks[Index]> }> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}
