/** A lock's script keys: its own hash, and the fence counter of its shard. */
export interface LockKeys {
  tag: string;
  keys: [lock: string, fences: string];
}

// Few enough that a turn's steps still share script calls. Part of the stored format.
const CLUSTER_SHARDS = 16;

function shardOf(lock: string): number {
  let hash = 0;
  for (let i = 0; i < lock.length; i++) hash = (Math.imul(hash, 31) + lock.charCodeAt(i)) | 0;
  // The multiplication carries every bit into the top four.
  return Math.floor(((Math.imul(hash, 0x9e3779b1) >>> 0) / 2 ** 32) * CLUSTER_SHARDS);
}

/** The tag comes before the user's text, so braces in that text cannot change the slot. */
export function lockKeys(isCluster: boolean): (lock: string) => LockKeys {
  const shards = Array.from({ length: CLUSTER_SHARDS }, (_, shard) => {
    const tag = `lock${shard}`;
    return { tag, prefix: `submit-once:{${tag}}:`, fences: `submit-once:{${tag}}:fence` };
  });
  return (lock) => {
    const { tag, prefix, fences } = shards[isCluster ? shardOf(lock) : 0]!;
    return { tag, keys: [prefix + lock, fences] };
  };
}
