import type { Request } from 'express';
import ipaddr from 'ipaddr.js';

/**
 * The client's address, as Express's `trust proxy` setting decides it. An IPv6 address counts as its /64
 * network, because one household holds all of that.
 */
export function addressOf(req: Request): string {
  const ip = req.ip ?? '';
  if (!ip.includes(':') || !ipaddr.IPv6.isValid(ip)) return ip;
  const address = ipaddr.process(ip);
  return 'parts' in address
    ? `${address.parts
        .slice(0, 4)
        .map((part) => part.toString(16))
        .join(':')}::/64`
    : address.toString();
}
