import { useEffect, useState, type ReactNode } from 'react';
import { useSubmit } from 'submit-once/react';
import { api, loadAccount, type Account } from './api.js';
import { Checkout } from './Checkout.js';

export default function App(): ReactNode {
  const [account, setAccount] = useState<Account>();
  useEffect(() => void loadAccount().then(setAccount), []);

  // These requests need no token, and a password has no place in a stored hash: they opt out.
  async function changeSession(url: string, body?: object): Promise<void> {
    await api.post(url, body, { submitOnce: false });
    setAccount(await loadAccount());
  }
  const logIn = useSubmit((form: FormData) => changeSession('/api/login', Object.fromEntries(form)));
  const logOut = useSubmit(() => changeSession('/api/logout'));

  if (account === undefined) return <p>Loading…</p>;
  if (account === null) {
    return (
      <form {...logIn.formProps}>
        <input name="user" aria-label="User" placeholder="User" />
        <input name="password" aria-label="Password" placeholder="Password" type="password" />
        <button {...logIn.buttonProps}>Log in</button>
        <p role="alert">
          {logIn.error?.response?.status === 401 ? 'Wrong user or password.' : logIn.error?.message}
        </p>
      </form>
    );
  }
  return (
    <main>
      <form {...logOut.formProps}>
        {account.user} <button {...logOut.buttonProps}>Log out</button>
      </form>
      <Checkout cartId={account.cartId} />
    </main>
  );
}
