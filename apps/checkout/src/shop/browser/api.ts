import axios from 'axios';
import { dedupe } from 'submit-once/axios';
import type { Account } from '../shared/catalog.js';

let shopper: string | undefined;

export const api = axios.create();
export const client = dedupe(api, { tokenUrl: '/api/tokens', subject: () => shopper });

export async function loadAccount(): Promise<Account> {
  const { data } = await api.get<Account>('/api/account');
  shopper = data.shopper;
  return data;
}
