import axios from 'axios';
import { dedupe, isDuplicate } from 'submit-once/axios';

const api = axios.create();
dedupe(api, { tokenUrl: '/tokens', subject: () => 'ada', tokenFor: (config) => config.url !== '/login' });

void api.post('/payments', {}, { submitOnce: { intent: 'pay:1' } });
void api.post('/pings', {}, { submitOnce: false });
api.interceptors.request.use((config) => Object.assign(config, { submitOnce: config.submitOnce ?? false }));

export const statusOf = async (error: unknown): Promise<number | false> =>
  isDuplicate(error) && (await error.original).status;

// @ts-expect-error An intent is text.
void api.post('/payments', {}, { submitOnce: { intent: 1 } });
// @ts-expect-error It takes an axios instance.
dedupe({});
