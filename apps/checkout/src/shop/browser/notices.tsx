import type { ReactNode } from 'react';
import type { SubmitError } from 'submit-once/react';
import type { Receipt } from '../shared/catalog.js';
import { NewOrder, Paid } from '../shared/paid.js';

export function Failed({ error }: { error: SubmitError }): ReactNode {
  // The form was edited after a payment that did go through. Its receipt is in the error.
  if (error.code === 'earlier-succeeded') {
    return (
      <>
        <Paid receipt={error.response?.data as Receipt}>
          <p>{error.message}</p>
        </Paid>
        <NewOrder next="/" />
      </>
    );
  }
  const answer = error.response?.data as { problem?: string } | undefined;
  return (
    <div className="notice bad">
      <h2>That did not work</h2>
      <p>{answer?.problem ?? error.message}</p>
      {answer?.problem && error.response?.status === 409 && <NewOrder next="/" />}
    </div>
  );
}

export function Unknown({ error, discard }: { error: SubmitError; discard: () => void }): ReactNode {
  // Discarding at once would take the form off the page before the browser has sent it.
  const discardOnLeaving = (): void => addEventListener('pagehide', discard, { once: true });
  return (
    <div className="notice doubt">
      <h2>We could not confirm your payment</h2>
      <p>{error.message}</p>
      <p>
        <strong>Check again</strong> is safe: it finishes this payment and never charges twice. If that does
        not help, look at <a href="/payments">your payments</a> and your bank statement before you start over.
      </p>
      <NewOrder next="/" label="Start over, and risk paying twice" onSubmit={discardOnLeaving} />
    </div>
  );
}
