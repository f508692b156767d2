import { FORMAT_VERSION } from "../port.ts";

/**
 * A team is four keys: `meta` (a hash: format, and the latest leader with its term and commit serial), `lease`
 * (which expires), `records` (a hash) and `index` (the records' keys, in a sorted set, for ranges). While a backup
 * runs, `snapshots` lists where commits must set aside what they replace: each has a `records` and an `index` of its own.
 *
 * Redis refuses a script for lack of memory only at its first write, and never at a deletion. So a script either opens
 * with a write that can be refused, or with a deletion, and in neither case stops half way.
 */
const PRELUDE = `
local meta, lease, records, index, snapshots = unpack(KEYS)

-- Lua can pass only a few thousand arguments at once.
local function inSlices(from, to, each)
  for first = from, to, 1000 do each(first, math.min(first + 999, to)) end
end

local function valuesOf(keys)
  local values = {}
  inSlices(1, #keys, function(first, last)
    for _, value in ipairs(redis.call('HMGET', records, unpack(keys, first, last))) do values[#values + 1] = value end
  end)
  return values
end

local function keysIn(set, direction, from, to, limit)
  return redis.call(direction == 'backward' and 'ZREVRANGEBYLEX' or 'ZRANGEBYLEX', set, from, to, 'LIMIT', 0, limit)
end

-- Renews a snapshot, and says whether it is whole.
local function keepPast()
  return redis.call('SISMEMBER', snapshots, ARGV[1]) + redis.call('PEXPIRE', ARGV[1] .. 'records', ARGV[2])
    + redis.call('PEXPIRE', ARGV[1] .. 'index', ARGV[2]) == 3
end

-- A value is set aside behind '=', and the lack of one as ''.
local function setAside(past, key)
  if redis.call('ZADD', past .. 'index', 0, key) == 0 then return end
  local value = redis.call('HGET', records, key)
  redis.call('HSET', past .. 'records', key, value and '=' .. value or '')
end

-- Whether nobody else has led since this term began, and Redis still has every commit that it confirmed in it.
local function unbroken(term, confirmed)
  local now = redis.call('HMGET', meta, 'term', 'serial')
  return now[1] == term and tonumber(now[2]) >= tonumber(confirmed), tonumber(now[2])
end
`;

const SOURCES = {
  /** Answers `held`, `format` and the stored version, or `led` and the latest leader's id, address, secret and checkpoint. */
  takeLease: `
    local id, address, ttl, format, term, confirmed, secret, checkpoint = unpack(ARGV)
    local last = redis.call('HMGET', meta, 'format', 'id', 'address', 'secret', 'checkpoint')
    if last[1] and tonumber(last[1]) > tonumber(format) then return {'format', last[1]} end
    local renewing = confirmed ~= ''
    local allowed
    if renewing then allowed = unbroken(term, confirmed)
    else allowed = last[2] == id or redis.call('EXISTS', lease) == 0 end
    if not allowed then return {'led', last[2], last[3], last[4], last[5]} end
    redis.call('DEL', lease)
    redis.call('SET', lease, id, 'PX', ttl)
    redis.call('HSET', meta, 'checkpoint', checkpoint)
    if not renewing then
      redis.call('HSET', meta, 'format', last[1] or format, 'id', id, 'address', address, 'secret', secret, 'term', term, 'serial', 0)
    end
    return {'held'}`,

  dropLease: `
    if redis.call('HGET', meta, 'term') == ARGV[1] then redis.call('DEL', lease) end`,

  /** After the four numbered arguments come the pairs to put, then the keys to delete. Answers 1 if it was applied. */
  commitWrites: `
    local serial, lastPut = tonumber(ARGV[3]), 4 + 2 * ARGV[4]
    local leading, latest = unbroken(ARGV[1], ARGV[2])
    if not leading or serial <= latest then return 0 end
    -- A key of the wrong type fails here, before any write.
    redis.call('HLEN', records)
    redis.call('ZCARD', index)
    local pasts = redis.call('SMEMBERS', snapshots)
    -- What only deletes is let through when memory is full.
    if lastPut == 4 then redis.call('HDEL', meta, 'serial') end
    redis.call('HSET', meta, 'serial', ARGV[3], 'format', ${FORMAT_VERSION})
    for _, past in ipairs(pasts) do
      if redis.call('EXISTS', past .. 'records', past .. 'index') < 2 then redis.call('SREM', snapshots, past)
      else
        for i = 5, lastPut, 2 do setAside(past, ARGV[i]) end
        for i = lastPut + 1, #ARGV do setAside(past, ARGV[i]) end
      end
    end
    inSlices(5, lastPut, function(first, last)
      if redis.call('HSET', records, unpack(ARGV, first, last)) == 0 then return end
      local members = {}
      for i = first, last, 2 do members[i - first + 1], members[i - first + 2] = '0', ARGV[i] end
      redis.call('ZADD', index, unpack(members))
    end)
    inSlices(lastPut + 1, #ARGV, function(first, last)
      redis.call('HDEL', records, unpack(ARGV, first, last))
      redis.call('ZREM', index, unpack(ARGV, first, last))
    end)
    return 1`,

  readKeys: `return valuesOf(ARGV)`,

  readRange: `
    local keys = keysIn(index, unpack(ARGV))
    return {keys, valuesOf(keys)}`,

  /** This and the scripts below take the start of a snapshot's keys, and then how many ms it is to live. */
  openPast: `
    -- Only a key that exists can be given a lifetime. No record's key holds a NUL.
    redis.call('HSET', ARGV[1] .. 'records', '\\0', '')
    redis.call('ZADD', ARGV[1] .. 'index', 0, '\\0')
    redis.call('SADD', snapshots, ARGV[1])
    keepPast()`,

  closePast: `
    redis.call('UNLINK', ARGV[1] .. 'records', ARGV[1] .. 'index')
    redis.call('SREM', snapshots, ARGV[1])`,

  /** Answers nil if the snapshot is gone, as does the next. */
  readPastKeys: `
    if not keepPast() then return nil end
    local values = {}
    for i = 3, #ARGV do
      local was = redis.call('HGET', ARGV[1] .. 'records', ARGV[i])
      if was then values[i - 2] = was ~= '' and string.sub(was, 2)
      else values[i - 2] = redis.call('HGET', records, ARGV[i]) end
    end
    return values`,

  /** Answers the first keys in a range that are there now, and the first that have changed since the snapshot. */
  listPastKeys: `
    if not keepPast() then return nil end
    return {keysIn(index, unpack(ARGV, 3)), keysIn(ARGV[1] .. 'index', unpack(ARGV, 3))}`,
};

export type Script = keyof typeof SOURCES;

export const scripts = Object.fromEntries(
  Object.entries(SOURCES).map(([name, source]) => [name, { lua: PRELUDE + source, numberOfKeys: 5 }]),
);

/** The braces put all of a team's keys in one hash slot. */
export function prefixOf(team: string): string {
  return `watchbill:{${encodeURIComponent(team)}}:`;
}

export function keysOf(prefix: string): string[] {
  return ["meta", "lease", "records", "index", "snapshots"].map((name) => prefix + name);
}
