// Few enough that a turn's steps still share script calls. Part of the stored format.
const CLUSTER_SHARDS = 16;
const TAGS = Array.from({ length: CLUSTER_SHARDS }, (_, shard) => `lock${shard}`);

function shardOf(lock: string): number {
  let hash = 0;
  for (let i = 0; i < lock.length; i++) hash = (Math.imul(hash, 31) + lock.charCodeAt(i)) | 0;
  // The multiplication carries every bit into the top four.
  return Math.floor(((Math.imul(hash, 0x9e3779b1) >>> 0) / 2 ** 32) * CLUSTER_SHARDS);
}

export const tagOf = (lock: string, isCluster: boolean): string => TAGS[isCluster ? shardOf(lock) : 0]!;

/** The tag comes before the user's text, so braces in that text cannot change the slot. */
export const lockKey = (tag: string, lock: string): string => `submit-once:{${tag}}:${lock}`;

/** The fence counter of a shard. */
export const fenceKey = (tag: string): string => `submit-once:{${tag}}:fence`;
