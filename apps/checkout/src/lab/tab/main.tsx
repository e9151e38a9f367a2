// The shopper's tab: a page of its own, which the lab shows in a frame, clicks in and reloads.
import axios from 'axios';
import { createRoot } from 'react-dom/client';
import { dedupe } from 'submit-once/axios';
import { SLOW, stamp, type Happening, type TabStatus } from '../events.js';
import { GuardedCheckout, NaiveCheckout } from './checkouts.js';

const query = new URLSearchParams(location.search);
const run = query.get('run') ?? '';
const tab = Number(query.get('tab'));

const api = axios.create({
  baseURL: `/lab/runs/${encodeURIComponent(run)}`,
  timeout: query.get('fault') === 'slow-server' ? SLOW.pageTimeoutMs : 0,
});

const report = (happening: Happening): void =>
  parent.postMessage({ run, event: stamp(happening) }, location.origin);
document.addEventListener('click', () => report({ type: 'click', tab }), { capture: true });

const props = { api, onShow: (status: TabStatus) => report({ type: 'shows', tab, status }) };

createRoot(document.getElementById('root')!).render(
  query.get('protection') === 'on' ? (
    <GuardedCheckout
      {...props}
      client={dedupe(api, { tokenUrl: '/tokens', subject: () => run })}
      intent={`pay:${run}`}
    />
  ) : (
    <NaiveCheckout {...props} />
  ),
);
