import type { ReactNode } from 'react';

const PAGES = { '/': 'Shop', '/plain': 'Plain form', '/payments': 'Payments', '/lab': 'Failure lab' };

export function Masthead({ path, shopper }: { path: string; shopper?: string }): ReactNode {
  return (
    <header className="masthead">
      <span className="brand">
        <img src="/icon.svg" alt="" width={26} height={26} />
        submit-once
      </span>
      <nav aria-label="Demo">
        {Object.entries(PAGES).map(([href, name]) => (
          <a key={href} href={href} aria-current={href === path ? 'page' : undefined}>
            {name}
          </a>
        ))}
      </nav>
      {shopper && (
        <form method="post" action="/sign-out">
          <span className="muted">{shopper}</span>
          <button className="link">Sign out</button>
        </form>
      )}
    </header>
  );
}
