-- The room directory. Redis runs a script with nothing in between, which is all
-- the agreement that nodes need. ARGV is the keys' prefix, an operation and its JSON.
--
--   nodes          hash        node id -> record
--   leases         sorted set  node id, by when its lease ends
--   loads          sorted set  node id, by its rooms plus their seats taken and held
--   node:ID        set         the node's rooms, published or planned
--   rooms          hash        room id -> record
--   listed:TYPE    hash        room id -> what its node published
--   public:KIND    sorted set  published rooms that are not private, fullest first
--   invites        hash        code -> room id
--   open:ROLE:KIND sorted set  rooms that have a seat, fullest first; and one more set for each metadata entry
--   lapses         sorted set  "ROOM HOLD", by when the hold lapses
--   hold:ID        string      the room that a request was given, for its repeats
--   ban:SUBJECT    string      a ban
--
-- A KIND is a room type with its fingerprint, and a ROLE is player or spectator.
--
-- A key's own expiry cannot remove what points to it, so leases and holds are
-- scores, and every operation first sweeps those that have ended. They are on
-- Redis's clock, in milliseconds.
local prefix, operation, given = ARGV[1], ARGV[2], cjson.decode(ARGV[3])
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function call(command, key, ...)
  return redis.call(command, prefix .. key, ...)
end

local function record(hash, id)
  local text = id and call('HGET', hash, id)
  return text and cjson.decode(text)
end

local function set(list)
  local members = {}
  for _, member in ipairs(list or {}) do members[member] = true end
  return members
end

-- Returns the first answer that pick gives for a sorted set's members, lowest score first.
local function first(key, pick)
  local from, size = 0, 4
  while true do
    local page = call('ZRANGE', key, from, from + size - 1)
    for _, member in ipairs(page) do
      local answer = pick(member)
      if answer then return answer end
    end
    if #page < size then return nil end
    from, size = from + size, size * 4
  end
end

-- Moves a room to the given indexes and load. Its record remembers both.
local function account(room, indexes, rank, load)
  for key in pairs(room.indexes) do
    if not indexes[key] then call('ZREM', key, room.id) end
  end
  for key in pairs(indexes) do
    if rank ~= room.rank or not room.indexes[key] then call('ZADD', key, rank, room.id) end
  end
  if load ~= room.load then call('ZINCRBY', 'loads', load - room.load, room.node) end
  room.indexes, room.rank, room.load = indexes, rank, load
end

local function save(room)
  local facts, indexes = room.facts, {}
  local taken = { player = facts.players, spectator = facts.spectators }
  for _, role in pairs(room.holds) do taken[role] = taken[role] + 1 end
  for role, seats in pairs(facts.seats) do
    if room.ready and taken[role] < seats then
      local index = 'open:' .. role .. ':' .. facts.kind
      indexes[index] = true
      for _, tag in ipairs(facts.tags or {}) do indexes[index .. ':' .. tag] = true end
    end
  end
  if facts.public and not room.planned then indexes['public:' .. facts.kind] = true end
  account(room, indexes, -taken.player, 1 + taken.player + taken.spectator)
  call('HSET', 'rooms', room.id, cjson.encode(room))
end

local function create(id, node)
  call('SADD', 'node:' .. node, id)
  return { id = id, node = node, planned = true, ready = true, holds = {}, indexes = {}, load = 0 }
end

local function remove(room)
  account(room, {}, 0, 0)
  call('HDEL', 'rooms', room.id)
  call('SREM', 'node:' .. room.node, room.id)
  if not room.planned then
    call('HDEL', 'listed:' .. room.facts.type, room.id)
    call('HDEL', 'invites', room.facts.invite)
  end
end

-- Saves a room, unless it is a plan that nobody waits for.
local function keep(room)
  if room.planned and not next(room.holds) then remove(room) else save(room) end
end

local function forget(node)
  for _, id in ipairs(call('SMEMBERS', 'node:' .. node)) do
    local room = record('rooms', id)
    if room then remove(room) end
  end
  call('HDEL', 'nodes', node)
  call('ZREM', 'leases', node)
  call('ZREM', 'loads', node)
end

local function sweep()
  for _, node in ipairs(call('ZRANGEBYSCORE', 'leases', '-inf', now)) do forget(node) end
  for _, lapsed in ipairs(call('ZRANGEBYSCORE', 'lapses', '-inf', now)) do
    call('ZREM', 'lapses', lapsed)
    local id, hold = string.match(lapsed, '^(%S*) (.*)$')
    local room = record('rooms', id)
    if room and room.holds[hold] then
      room.holds[hold] = nil
      keep(room)
    end
  end
end

local function placement(room)
  local node = record('nodes', room.node)
  if not node then return { 'not found' } end
  return { room.planned and 'planned' or 'published', node.data, room.facts.data }
end

local operations = {}

-- An update that timed out may still be waiting in a socket, and a Redis that
-- restarts from a snapshot has missed some. Serial numbers show both.
function operations.publish()
  local node = given.node
  local before = record('nodes', node.id)
  if before and node.serial <= before.serial then return { 'ok' } end
  if not given.full and not (before and node.serial == before.serial + 1) then return { 'unknown node' } end
  call('HSET', 'nodes', node.id, cjson.encode(node))
  call('ZADD', 'leases', now + given.lease, node.id)
  if not before then call('ZADD', 'loads', 0, node.id) end

  local touched, closed = {}, set(given.closed)
  local function touch(id)
    local room = touched[id] or record('rooms', id)
    if room and room.node == node.id then touched[id] = room end
    return touched[id]
  end
  local published = {}
  for _, facts in ipairs(given.rooms or {}) do
    local room = touch(facts.id) or create(facts.id, node.id)
    if room.planned or given.full then call('HSET', 'invites', facts.invite, facts.id) end
    call('HSET', 'listed:' .. facts.type, facts.id, facts.data)
    room.facts, room.planned = facts, false
    touched[facts.id], published[facts.id] = room, true
  end
  if given.full or node.ready ~= before.ready then
    for _, id in ipairs(call('SMEMBERS', 'node:' .. node.id)) do
      local room = touch(id)
      if given.full and room and not room.planned and not published[id] then closed[id] = true end
    end
  end
  for id in pairs(closed) do touch(id) end
  for _, hold in ipairs(given.settled or {}) do
    call('ZREM', 'lapses', hold.Room .. ' ' .. hold.ID)
    local room = touch(hold.Room)
    if room then room.holds[hold.ID] = nil end
  end
  for id, room in pairs(touched) do
    room.ready = node.ready
    if closed[id] then remove(room) else keep(room) end
  end

  for _, ban in ipairs(given.bans or {}) do
    if ban.forever then
      call('SET', ban.key, ban.data)
    elseif ban.lasts > 0 then
      call('SET', ban.key, ban.data, 'PX', ban.lasts)
    else
      call('DEL', ban.key)
    end
  end
  return { 'ok' }
end

function operations.withdraw()
  forget(given)
  return { 'ok' }
end

-- Walks the shortest index that every suitable room is in.
local function fullest()
  local all = 'open:' .. given.role .. ':' .. given.room.kind
  local tags, avoid = given.room.tags or {}, set(given.avoid)
  local shortest, least = all, math.huge
  for _, tag in ipairs(tags) do
    local length = call('ZCARD', all .. ':' .. tag)
    if length < least then shortest, least = all .. ':' .. tag, length end
  end
  return first(shortest, function(id)
    local room = not avoid[id] and record('rooms', id)
    if not room then return nil end
    for _, tag in ipairs(tags) do
      if not room.indexes[all .. ':' .. tag] then return nil end
    end
    return room
  end)
end

local function idlest()
  return first('loads', function(id)
    local node = record('nodes', id)
    local able = node and node.ready and node.kinds[given.room.kind]
    return able and call('SCARD', 'node:' .. id) < node.maxRooms and id
  end)
end

function operations.reserve()
  local room = record('rooms', call('GET', 'hold:' .. given.hold))
  if room and room.holds[given.hold] then return placement(room) end

  room = not given.create and fullest()
  if not room then
    if given.role == 'spectator' and not given.create then return { 'not found' } end
    local node = idlest()
    if not node then return { 'no capacity' } end
    room = create(given.room.id, node)
    room.facts = given.room
  end
  room.holds[given.hold] = given.role
  save(room)
  call('SET', 'hold:' .. given.hold, room.id, 'PX', given.holdFor)
  call('ZADD', 'lapses', now + given.holdFor, room.id .. ' ' .. given.hold)
  return placement(room)
end

function operations.locate()
  local room = record('rooms', given.id or given.invite and call('HGET', 'invites', given.invite))
  if not room or room.planned then return { 'not found' } end
  return placement(room)
end

function operations.fullest()
  local ids = call('ZRANGE', 'public:' .. given.kind, 0, given.most - 1)
  table.insert(ids, 1, 'ok')
  return ids
end

function operations.nodes()
  local answer = { 'ok' }
  for i, text in ipairs(call('HVALS', 'nodes')) do answer[i + 1] = cjson.decode(text).data end
  return answer
end

function operations.sweep()
  return { 'ok' }
end

sweep()
return operations[operation]()
