import axios from 'axios';
import express from 'express';
import { dedupe } from 'submit-once/axios';
import { createGuard } from 'submit-once/express';
import { memoryStore } from 'submit-once/server';

// The server. A real app gives its signed-in user's id as the subject.
let charges = 0;
const guard = createGuard({ store: memoryStore(), subject: () => 'ada' });
const app = express().use(express.json());
app.use('/api/tokens', guard.tokens());
app.post(
  '/api/payments',
  guard.protect((req, res) => res.status(201).json({ receipt: ++charges })),
);

const server = app.listen(0, '127.0.0.1', () => void shop());

// The client. `dedupe` is the same in a browser.
async function shop() {
  const { port } = /** @type {{ port: number }} */ (server.address());
  const api = axios.create({ baseURL: `http://127.0.0.1:${port}` });
  dedupe(api, { tokenUrl: '/api/tokens', subject: () => 'ada' });

  const pay = (cents = 1000) =>
    api.post('/api/payments', { cents }, { submitOnce: { intent: 'pay:cart-17' } }).then(
      ({ data }) => console.log(`receipt ${data.receipt}`),
      (error) => console.log(error.code),
    );

  await Promise.all([pay(), pay()]); // A double click. Prints "duplicate" and "receipt 1".
  await pay(2000); // The same cart, edited. The server refuses: "earlier-succeeded".
  console.log(`charges: ${charges}`);
  server.close();
}
