import { http, HttpResponse, type HttpHandler } from 'msw';
import { mockGuard } from 'submit-once/msw';

const guard = mockGuard();
const pay = guard.protect(({ request }) => HttpResponse.json({ url: request.url }));
export const handlers: HttpHandler[] = [...guard.tokens('/tokens'), http.post('/payments', pay)];

// @ts-expect-error A delay is a number.
guard.slowAnswer('1 s');
