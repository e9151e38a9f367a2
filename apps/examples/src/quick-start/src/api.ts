import axios from 'axios';
import { dedupe } from 'submit-once/axios';

export type Account = { user: string; cartId: string } | null;
let account: Account = null;

export const api = axios.create();
export const client = dedupe(api, { tokenUrl: '/api/tokens', subject: () => account?.user });

export async function loadAccount(): Promise<Account> {
  account = (await api.get<Account>('/api/account')).data;
  return account;
}
