import axios, { type AxiosInstance } from 'axios';
import { dedupe } from 'submit-once/axios';

export async function connect(apiOrigin: string): Promise<AxiosInstance> {
  const api = axios.create({ baseURL: apiOrigin, withCredentials: true });
  const { data: session } = await api.get<{ visitor: string; csrfToken: string }>('/api/session');
  api.defaults.headers.common['X-CSRF-Token'] = session.csrfToken;
  dedupe(api, { tokenUrl: '/api/tokens', subject: () => session.visitor });
  return api;
}
