import express from 'express';
import { memoryStore } from 'submit-once/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../../../test/support/listen.js';
import { webhooks } from './webhook.js';

async function shop() {
  const shipped: string[] = [];
  const orders = {
    exists: vi.fn(async () => true),
    ship: vi.fn(async (id) => void shipped.push(id)),
    isShipped: async (id) => shipped.includes(id),
  };
  const verify = (req, res, next) => (req.get('Signature') === 'good' ? next() : res.sendStatus(401));
  const { url, stop } = await listen(express().use(webhooks(memoryStore(), orders, verify)));
  onTestFinished(stop);
  let attempt = 0;
  async function deliver(Signature = 'good') {
    const { status } = await fetch(`${url}/webhooks/payment-settled`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json', Signature },
      body: JSON.stringify({ eventId: 'evt_1', orderId: 'order-1', attempt: ++attempt }),
    });
    return status;
  }
  return { shipped, orders, deliver };
}

test('deliveries that differ only in their attempt number ship once', async () => {
  const { deliver, shipped } = await shop();
  expect(await Promise.all([deliver(), deliver(), deliver()])).toEqual([204, 204, 204]);
  expect(shipped).toEqual(['order-1']);
});

test('a bad signature and an early delivery do not use the event up', async () => {
  const { deliver, orders, shipped } = await shop();
  orders.exists.mockResolvedValueOnce(false);
  expect([await deliver('bad'), await deliver(), await deliver()]).toEqual([401, 503, 204]);
  expect(shipped).toEqual(['order-1']);
});

test.for(['before', 'after'])('a throw %s shipping is settled by the next delivery', async (when) => {
  const { deliver, orders, shipped } = await shop();
  orders.ship.mockImplementationOnce(async (id) => {
    if (when === 'after') shipped.push(id);
    throw new Error('The warehouse did not answer.');
  });
  expect([await deliver(), await deliver()]).toEqual([500, 204]);
  expect(shipped).toEqual(['order-1']);
});
