import type { Step } from '../script.js';

/** The start of the error that a script raises when it may not call INFO. */
export const INFO_DENIED = 'submit-once needs INFO';

// Redis makes a new replication id whenever its data may have gone back in time: at a restart or a promotion.
const INCARNATION = `
local function info(section, pattern)
  local text = redis.pcall('INFO', section)
  if type(text) ~= 'string' then error('${INFO_DENIED}') end
  return string.match(text, pattern)
end
local knownStamp, knownEvictions
local function stamp()
  knownStamp = knownStamp or info('replication', 'master_replid:(%x%x%x%x%x%x%x%x%x%x%x%x)')
  return knownStamp
end
local function evictions()
  knownEvictions = knownEvictions or info('stats', 'evicted_keys:(%d+)')
  return knownEvictions
end`;

const NO_INCARNATION = `
local function stamp() return '-' end
local function evictions() return '-' end`;

// The offsets are those of the format in records.ts.
const RECORDS = `
local function stateOf(record) return string.sub(record, 1, 2) end
local function requestOf(record) return string.sub(record, 3, 46) end
local function attemptOf(record) return string.sub(record, 47, 56) end
local function stampOf(record) return string.sub(record, 70) end
local function isLive(record) return stateOf(record) == '1R' or stateOf(record) == '1V' end
local function hasLapsed(record) return isLive(record) and tonumber(string.sub(record, 57, 69)) <= now() end
local function asUnknown(record) return '1U' .. string.sub(record, 3) end
local function standing(record) return hasLapsed(record) and asUnknown(record) or record end

local function heldBy(key, attempt)
  local record = redis.call('GET', key)
  return record and isLive(record) and attemptOf(record) == attempt and record
end

-- Turning a number into text is slow enough to remember.
local leaseEnds = {}
local function held(state, request, attempt, leaseMs, tokenStamp)
  leaseEnds[leaseMs] = leaseEnds[leaseMs] or tostring(now() + leaseMs)
  return state .. request .. attempt .. leaseEnds[leaseMs] .. tokenStamp
end

local function hold(key, state, request, attempt, leaseMs, ttl, tokenStamp)
  redis.call('SET', key, held(state, request, attempt, leaseMs, tokenStamp), 'PX', ttl)
  return 1
end

-- Deletes a token, and returns its stamp. A full Redis refuses a script only at its first write, and never
-- refuses a delete: so the first token to be spent is rewritten first, which it does refuse.
local hasRoom
local function spend(token)
  if not hasRoom then
    local found = redis.call('GET', token)
    if not found then return end
    hasRoom = redis.call('SET', token, found, 'KEEPTTL')
  end
  return redis.call('GETDEL', token)
end

-- The reply to a claim that finds a record: 1 if this is the same claim again.
local function claimedBefore(record, attempt)
  return isLive(record) and attemptOf(record) == attempt and 1 or standing(record)
end

-- How long the shard has lost nothing. A marker from another incarnation, or none, starts again at 0.
local function intactMs(marker)
  local mark = '1' .. stamp() .. ':' .. evictions() .. ':'
  local found = redis.call('GET', marker)
  local since = found and string.sub(found, 1, #mark) == mark and tonumber(string.sub(found, #mark + 1)) or now()
  redis.call('SET', marker, mark .. since, 'PX', 86400000)
  return math.max(now() - since, 0)
end`;

export const helpers = (rollbackCheck: boolean): string =>
  (rollbackCheck ? INCARNATION : NO_INCARNATION) + RECORDS;

/** `request` is the two fingerprints. A step that says yes or no returns 1 or nothing. */
export const STEPS = {
  // Returns nothing.
  issue: {
    keys: ['token'],
    args: ['ttl'],
    lua: `redis.call('SET', token, stamp(), 'PX', ttl)`,
  },

  // Returns the record, or nothing for an unspent token, or else the intact time.
  read: {
    keys: ['token', 'key', 'marker'],
    args: [],
    lua: `
      local record = redis.call('GET', key)
      if record then return standing(record) end
      if redis.call('GET', token) ~= stamp() then return intactMs(marker) end`,
  },

  // Returns 1 if granted, else the record, or nothing if there is neither record nor valid token.
  claim: {
    keys: ['token', 'key', 'nextToken'],
    args: ['request', 'attempt', 'leaseMs', 'ttl', 'tokenTtl'],
    lua: `
      local current = stamp()
      if spend(token) == current and redis.call('SET', key, held('1R', request, attempt, leaseMs, current), 'NX', 'PX', ttl) then
        redis.call('SET', nextToken, current, 'PX', tokenTtl)
        return 1
      end
      local record = redis.call('GET', key)
      return record and claimedBefore(record, attempt)`,
  },

  // For a caller's own key, which may happen to be a token. Returns 1 if granted, else the record.
  claimKey: {
    keys: ['token', 'key'],
    args: ['request', 'attempt', 'leaseMs', 'ttl'],
    lua: `
      local record = redis.call('GET', key)
      if record then return claimedBefore(record, attempt) end
      hold(key, '1R', request, attempt, leaseMs, ttl, redis.call('GET', token) or '')
      redis.call('DEL', token)
      return 1`,
  },

  takeOver: {
    keys: ['key'],
    args: ['request', 'attempt', 'leaseMs', 'ttl'],
    lua: `
      local record = redis.call('GET', key)
      if not record then return end
      if attemptOf(record) == attempt then return isLive(record) and 1 end
      if stateOf(standing(record)) ~= '1U' or requestOf(record) ~= request then return end
      return hold(key, '1V', request, attempt, leaseMs, ttl, stampOf(record))`,
  },

  adopt: {
    keys: ['key'],
    args: ['request', 'attempt', 'leaseMs', 'ttl'],
    lua: `
      local record = heldBy(key, attempt)
      return record and hold(key, '1R', request, attempt, leaseMs, ttl, stampOf(record))`,
  },

  renew: {
    keys: ['key'],
    args: ['attempt', 'leaseMs', 'ttl'],
    lua: `
      local record = heldBy(key, attempt)
      return record and hold(key, stateOf(record), requestOf(record), attempt, leaseMs, ttl, stampOf(record))`,
  },

  // A finished record keeps no attempt, so the same step again knows its own by the bytes.
  finish: {
    keys: ['token', 'key'],
    args: ['attempt', 'ttl'],
    bytes: 'finished',
    lua: `
      local record = redis.call('GET', key)
      if record and not (string.find(record, '^1[RVU]') and attemptOf(record) == attempt) then
        return record == finished and 1
      end
      redis.call('SET', key, finished, 'PX', ttl)
      if not record then redis.call('DEL', token) end
      return 1`,
  },

  // Returns nothing.
  abandon: {
    keys: ['key'],
    args: ['attempt'],
    lua: `
      local record = heldBy(key, attempt)
      if record then redis.call('SET', key, asUnknown(record), 'KEEPTTL') end`,
  },

  // Returns nothing. The token gets its first stamp back: after a failover this record may be a stale one,
  // whose token was since released and spent. The DEL comes first so that a full Redis allows the step.
  release: {
    keys: ['token', 'key'],
    args: ['attempt', 'tokenTtl'],
    lua: `
      local record = heldBy(key, attempt)
      if not record then return end
      if stateOf(record) == '1V' then
        redis.call('SET', key, asUnknown(record), 'KEEPTTL')
        return
      end
      redis.call('DEL', key)
      if stampOf(record) ~= '' then redis.call('SET', token, stampOf(record), 'PX', tokenTtl) end`,
  },

  // Returns the intact time.
  heartbeat: {
    keys: ['marker'],
    args: [],
    lua: `return intactMs(marker)`,
  },
} satisfies Record<string, Step>;
