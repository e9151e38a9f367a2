import type { Cluster, Redis } from 'ioredis';
import type { TurnListener } from '../../../lock/src/store.js';
import type { RedisClient } from '../script-calls.js';

const ignore = (): void => {};

/** Hears this client's hand-overs on a second connection, which `start` opens if it is not open. */
export function turnMessages(
  redis: RedisClient,
  channel: string,
  listener: TurnListener,
): { start(): void; stop(): void } {
  let subscriber: RedisClient | undefined;

  function onMessage(_channel: string, message: string): void {
    const [ticket, fence] = message.split(' ');
    listener.onTurn(Number(ticket), fence === undefined ? undefined : Number(fence));
  }

  function onRefused(error: Error): void {
    if (!error.message.startsWith('NOPERM')) return;
    process.emitWarning(
      'submit-once: Redis denies SUBSCRIBE, so waiters for a lock must poll. Allow &submit-once:* in the ACL.',
    );
  }

  function start(): void {
    if (subscriber) return;
    // ioredis's own resubscribing would not say when it is done, nor catch a refusal.
    const client = redis.isCluster
      ? (redis as Cluster).duplicate([], { lazyConnect: false })
      : (redis as Redis).duplicate({ lazyConnect: false, autoResubscribe: false });
    subscriber = client;
    // The app hears of an outage from its own client, and the slow poll covers it.
    client.on('error', ignore);
    client.on('message', onMessage);
    client.on('ready', () => void client.subscribe(channel).then(() => listener.onMissed(), onRefused));
    client.once('end', () => subscriber === client && stop());
    redis.once('end', stop);
  }

  function stop(): void {
    redis.off('end', stop);
    subscriber?.disconnect();
    subscriber = undefined;
  }

  return { start, stop };
}
