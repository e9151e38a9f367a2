export interface Answer {
  value?: unknown;
  error?: string;
}

/** In a child process: runs the commands that the parent sends, and ends with the parent. */
export function serve(commands: Record<string, (...args: never[]) => unknown>): void {
  async function answer(name: string, args: never[]): Promise<Answer> {
    try {
      return { value: await commands[name]!(...args) };
    } catch (error) {
      return { error: (error as Error).stack ?? String(error) };
    }
  }
  process.on('message', ({ name, args }: { name: string; args: never[] }) => {
    void answer(name, args).then((reply) => process.send!(reply));
  });
  process.on('disconnect', () => process.exit());
}

/** Runs `task` `count` times in all, `lanes` at a time. */
export async function inLanes(
  count: number,
  lanes: number,
  task: (index: number, lane: number) => Promise<unknown>,
): Promise<void> {
  let started = 0;
  await Promise.all(
    Array.from({ length: lanes }, async (_, lane) => {
      while (started < count) await task(started++, lane);
    }),
  );
}
