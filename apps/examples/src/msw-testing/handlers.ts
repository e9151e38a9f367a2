import { http, HttpResponse } from 'msw';
import { mockGuard } from 'submit-once/msw';

export const guard = mockGuard();
export const charges: number[] = [];

export const handlers = [
  http.get('/api/account', () => HttpResponse.json({ user: 'ada', cartId: crypto.randomUUID() })),
  ...guard.tokens('/api/tokens'),
  http.post(
    '/api/carts/:id/payment',
    guard.protect(async ({ request, submission }) => {
      const dollars = Number(((await request.json()) as { dollars: string }).dollars);
      charges.push(dollars);
      return HttpResponse.json({ id: submission.id, dollars }, { status: 201 });
    }),
  ),
];
