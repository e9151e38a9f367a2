import type { Core } from '../../client/src/client.js';
import type { Ending, Trail } from '../../client/src/types.js';
import { endingOf, submitError } from './submit-error.js';
import type { Restored, SubmitActions, SubmitFunction, SubmitOptions, SubmitState } from './types.js';

/** The state of one intent of one subject, held outside React so that it can lock synchronously. */
export interface SubmitStore<Input, Data> extends SubmitActions<Input> {
  state: () => SubmitState<Data>;
  subscribe: (listener: () => void) => () => void;
  /** Takes the function and options of the latest render. */
  update: (fn: SubmitFunction<Input, Data>, options: SubmitOptions<Data>) => void;
  /** Fetches a token, and shows what became of the intent if one is kept for it. */
  mount: () => void;
}

export const IDLE = { status: 'idle' } as const;

export function createSubmitStore<Input, Data>(
  fn: SubmitFunction<Input, Data>,
  options: SubmitOptions<Data>,
): SubmitStore<Input, Data> {
  const { intent } = options;
  const core: Core | undefined = options.client?.core;
  const listeners = new Set<() => void>();
  const trail: Trail = new Map();
  let state: SubmitState<Data> = IDLE;
  let pending: Promise<void> | undefined;
  let discardToken: (() => void) | undefined;

  function show(next: SubmitState<Data>): void {
    state = next;
    listeners.forEach((listener) => listener());
  }

  function failure(ending: Ending | undefined, cause: unknown, restored: boolean): SubmitState<Data> {
    const error = submitError(ending, cause, { ...core?.settings.messages, ...options.messages });
    return { status: ending?.outcome === 'unknown' ? 'unknown' : 'failed', error, restored };
  }

  async function run(input: Input): Promise<void> {
    const before = state;
    show({ status: 'pending' });
    // The client's report outranks the function's result, which an interceptor may have rewritten.
    let ending: Ending | undefined;
    let next: SubmitState<Data>;
    try {
      const data = await fn(input, { submitOnce: { intent, trail, report: (report) => (ending = report) } });
      next = ending?.reason
        ? failure(ending, undefined, false)
        : { status: 'succeeded', data, restored: false };
    } catch (thrown) {
      ending ??= endingOf(thrown);
      next = failure(ending, thrown, false);
    }
    if (ending?.outcome === 'duplicate') return show(before);
    discardToken = ending?.discard ?? discardToken;
    show(next);
    if (next.error) options.onError?.(next.error, next.status);
    else options.onSuccess?.(next.data as Data);
  }

  function showRestored(ending: Ending | undefined): void {
    discardToken = ending?.discard;
    if (!ending) show(IDLE);
    else if (ending.reason) show(failure(ending, undefined, true));
    else show({ status: 'succeeded', data: ending.reply.response as Restored<Data>, restored: true });
  }

  return {
    state: () => state,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    update(latestFn, latestOptions) {
      fn = latestFn;
      options = latestOptions;
    },
    mount() {
      void core?.prefetch();
      const restoring = intent && state === IDLE && core?.restore(intent);
      if (!restoring) return;
      show({ status: 'pending' });
      pending = restoring.then(showRestored);
    },
    async submit(input) {
      if (state.status !== 'pending') pending = run(input);
      return pending;
    },
    reset() {
      if (state.status !== 'pending') show(IDLE);
    },
    discard() {
      if (state.status === 'pending') return;
      // Only the token that this view was about: another tab may have paid with a newer one.
      discardToken?.();
      show(IDLE);
    },
  };
}
