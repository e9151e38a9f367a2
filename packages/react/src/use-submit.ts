import { useEffect, useInsertionEffect, useMemo, useSyncExternalStore } from 'react';
import { clientRule, messagesRule } from '../../client/src/option-rules.js';
import { aFunction, aString, checkOptions, optional, setupError } from '../../core/src/options.js';
import { createSubmitStore, IDLE } from './submit-store.js';
import type { ButtonProps, FormProps, Submit, SubmitFunction, SubmitOptions, SubmitStatus } from './types.js';

const nobody = (): string => '';
const never = (): (() => void) => (): void => {};

function check<Data>(fn: unknown, options: SubmitOptions<Data>): void {
  if (typeof fn !== 'function') throw setupError('useSubmit takes a function.');
  checkOptions('useSubmit', options, {
    client: clientRule,
    intent: optional(aString),
    messages: messagesRule,
    onSuccess: optional(aFunction),
    onError: optional(aFunction),
  });
  if (options.intent && !options.client) throw setupError('useSubmit needs "client" beside "intent".');
}

function formPropsFor(submit: (form: FormData) => Promise<void>): FormProps {
  return {
    onSubmit(event) {
      event.preventDefault();
      void submit(new FormData(event.currentTarget, (event.nativeEvent as SubmitEvent).submitter));
    },
    // A held Enter key, or the second click of a double click, can come after a quick answer.
    onKeyDown(event) {
      if (event.repeat && event.key === 'Enter' && (event.target as Element).matches('input, button')) {
        event.preventDefault();
      }
    },
  };
}

function buttonPropsFor(status: SubmitStatus): ButtonProps {
  const pending = status === 'pending';
  return {
    // A `disabled` button would lose the keyboard's focus.
    'aria-disabled': pending,
    'data-status': status,
    ...(pending && { style: { opacity: 0.6, cursor: 'not-allowed' } }),
    onClick(event) {
      if (pending || event.detail > 1) event.preventDefault();
    },
  };
}

/**
 * Runs an async function once at a time, and tells the page what became of it.
 *
 * @example
 * const pay = useSubmit(
 *   (form: FormData, config) => api.post('/api/payments', Object.fromEntries(form), config),
 *   { client, intent: `pay:${cart.id}` },
 * );
 * return <form {...pay.formProps}><button {...pay.buttonProps}>Pay</button></form>;
 */
export function useSubmit<Input = void, Data = unknown>(
  fn: SubmitFunction<Input, Data>,
  options: SubmitOptions<Data> = {},
): Submit<Input, Data> {
  check(fn, options);
  const { client, intent } = options;
  // A server never calls `subject`, which may read the browser's state.
  const subject = useSyncExternalStore(
    client?.core.subscribe ?? never,
    client?.core.subject ?? nobody,
    nobody,
  );
  // oxlint-disable-next-line react-hooks/exhaustive-deps -- the rest reaches it through `update`.
  const store = useMemo(() => createSubmitStore(fn, options), [client, intent, subject]);
  const state = useSyncExternalStore(store.subscribe, store.state, () => IDLE);
  // This kind of effect runs before any other can submit, and draws no warning from React 18 on a server.
  useInsertionEffect(() => store.update(fn, options));
  useEffect(() => store.mount(), [store]);

  const { submit, reset, discard } = store;
  const formProps = formPropsFor(submit as (form: unknown) => Promise<void>) as Submit<
    Input,
    Data
  >['formProps'];
  return { ...state, submit, reset, discard, formProps, buttonProps: buttonPropsFor(state.status) };
}
