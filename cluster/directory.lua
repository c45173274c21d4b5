-- The room directory. Redis runs a script with nothing in between, which is all
-- the agreement that nodes need. ARGV is the keys' prefix, an operation and its JSON.
--
-- A script must declare its keys before it has read anything, so all but the bans' are fixed.
--
--   nodes        hash        node id -> record
--   leases       sorted set  node id, by when its lease ends
--   loads        sorted set  node id, by its rooms plus their seats taken and held
--   rooms        hash        room id -> record
--   listed       hash        room id -> what its node published
--   indexes      sorted set  "INDEX RANK ROOM", all of one score, and so in the order of their text
--   invites      hash        code -> room id
--   names        hash        a room's type and name -> its id
--   holds        hash        hold id -> the room that its request was given, for repeats
--   lapses       sorted set  "ROOM HOLD", by when the hold lapses
--   ban:SUBJECT  string      a ban
--
-- The indexes are these. A KIND is a room type with its build, and a ROLE is player or spectator.
--
--   node:ID         the node's rooms, published or planned
--   type:TYPE       published rooms
--   public:KIND     published rooms that are not private, fullest first
--   open:ROLE:KIND  rooms that have a seat, fullest first; and one more index for each metadata entry
--
-- Two more hold something other than rooms.
--
--   users:NODE      the users who are on a node
--   user:USER       the nodes that a user is on
--
-- A key's own expiry cannot remove what points to it, so leases and holds are
-- scores, and every operation first sweeps those that have ended. They are on
-- Redis's clock, in milliseconds.
local prefix, operation, given = ARGV[1], ARGV[2], cjson.decode(ARGV[3])
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local declared = {}
for _, key in ipairs(KEYS) do declared[string.sub(key, #prefix + 1)] = key end

local function call(command, key, ...)
  return redis.call(command, declared[key] or error('undeclared key ' .. key), ...)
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

-- No index has a space in its name, and "!" is the character after the space.
local function bounds(index)
  return '[' .. index .. ' ', '(' .. index .. '!'
end

local function count(index)
  return call('ZLEXCOUNT', 'indexes', bounds(index))
end

-- Returns the ids of an index's rooms, in order: all of them, or a page.
local function indexed(index, from, size)
  local low, high = bounds(index)
  local ids = call('ZRANGEBYLEX', 'indexes', low, high, 'LIMIT', from or 0, size or -1)
  for i, entry in ipairs(ids) do ids[i] = string.match(entry, '^%S* (.*)$', #index + 2) end
  return ids
end

-- Returns the first answer that pick gives for the members that read(from, size) pages through.
local function first(read, pick)
  local from, size = 0, 4
  while true do
    local page = read(from, size)
    for _, member in ipairs(page) do
      local answer = pick(member)
      if answer then return answer end
    end
    if #page < size then return nil end
    from, size = from + size, size * 4
  end
end

-- Moves a room to the given load and indexes, each with its rank there. Its record remembers both.
local function account(room, indexes, load)
  for index, rank in pairs(room.indexes) do
    if indexes[index] ~= rank then call('ZREM', 'indexes', index .. ' ' .. rank .. ' ' .. room.id) end
  end
  for index, rank in pairs(indexes) do
    if room.indexes[index] ~= rank then call('ZADD', 'indexes', 0, index .. ' ' .. rank .. ' ' .. room.id) end
  end
  if load ~= room.load then call('ZINCRBY', 'loads', load - room.load, room.node) end
  room.indexes, room.load = indexes, load
end

local function save(room)
  local facts, indexes = room.facts, { ['node:' .. room.node] = '' }
  local taken = { player = facts.players, spectator = facts.spectators }
  for _, role in pairs(room.holds) do taken[role] = taken[role] + 1 end
  local rank = string.format('%09d', 999999999 - taken.player) -- as text, the fullest comes first
  for role, seats in pairs(facts.seats) do
    if room.ready and taken[role] < seats then
      local index = 'open:' .. role .. ':' .. facts.kind
      indexes[index] = rank
      for _, tag in ipairs(facts.tags or {}) do indexes[index .. ':' .. tag] = rank end
    end
  end
  if not room.planned then
    indexes['type:' .. facts.type] = ''
    if facts.public then indexes['public:' .. facts.kind] = rank end
  end
  account(room, indexes, 1 + taken.player + taken.spectator)
  call('HSET', 'rooms', room.id, cjson.encode(room))
end

local function create(id, node)
  return { id = id, node = node, planned = true, ready = true, holds = {}, indexes = {}, load = 0 }
end

local function remove(room)
  account(room, {}, 0)
  call('HDEL', 'rooms', room.id)
  local name = room.facts and room.facts.name
  if name and call('HGET', 'names', name) == room.id then call('HDEL', 'names', name) end
  if not room.planned then
    call('HDEL', 'listed', room.id)
    call('HDEL', 'invites', room.facts.invite)
  end
end

-- Saves a room, unless it is a plan that nobody waits for.
local function keep(room)
  if room.planned and not next(room.holds) then remove(room) else save(room) end
end

local function attend(node, user, here)
  local byNode, byUser = 'users:' .. node .. '  ' .. user, 'user:' .. user .. '  ' .. node
  if here then call('ZADD', 'indexes', 0, byNode, 0, byUser) else call('ZREM', 'indexes', byNode, byUser) end
end

local function vacate(node)
  for _, user in ipairs(indexed('users:' .. node)) do attend(node, user, false) end
end

local function forget(node)
  vacate(node)
  for _, id in ipairs(indexed('node:' .. node)) do
    local room = record('rooms', id)
    if room then remove(room) end
  end
  call('HDEL', 'nodes', node)
  call('ZREM', 'leases', node)
  call('ZREM', 'loads', node)
end

-- Forgets a hold, but for its mark in the room's record. A repeat may since have been given another room.
local function release(id, hold)
  call('ZREM', 'lapses', id .. ' ' .. hold)
  if call('HGET', 'holds', hold) == id then call('HDEL', 'holds', hold) end
end

local function sweep()
  for _, node in ipairs(call('ZRANGEBYSCORE', 'leases', '-inf', now)) do forget(node) end
  for _, lapsed in ipairs(call('ZRANGEBYSCORE', 'lapses', '-inf', now)) do
    local id, hold = string.match(lapsed, '^(%S*) (.*)$')
    release(id, hold)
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

-- In a rolling deploy, a script that knows nothing of names may have removed the room and left its name.
local function named(name)
  return record('rooms', call('HGET', 'names', name))
end

-- Gives rooms the names that are free, and answers with the ids of those whose names are not.
local function grant(rooms)
  local answer = { 'ok' }
  for _, facts in ipairs(rooms) do
    if facts.name and call('HEXISTS', 'rooms', facts.id) == 1 then
      local holder = named(facts.name)
      if not holder then call('HSET', 'names', facts.name, facts.id) end
      if holder and holder.id ~= facts.id then table.insert(answer, facts.id) end
    end
  end
  return answer
end

local function settled()
  for _, text in ipairs(call('HVALS', 'nodes')) do
    if now - (cjson.decode(text).since or now) >= given.settled then return true end
  end
end

local operations = {}

-- An update that timed out may still be waiting in a socket, and a Redis that
-- restarts from a snapshot has missed some. Serial numbers show both.
function operations.publish()
  local node = given.node
  local before = record('nodes', node.id)
  if before and node.serial <= before.serial then return { 'ok' } end
  if not given.full and not (before and node.serial == before.serial + 1) then return { 'unknown node' } end
  node.since = before and before.since or now
  call('HSET', 'nodes', node.id, cjson.encode(node))
  call('ZADD', 'leases', now + given.lease, node.id)
  if not before then call('ZADD', 'loads', 0, node.id) end

  if given.full then vacate(node.id) end
  for user, here in pairs(given.users or {}) do attend(node.id, user, here) end

  local touched, closed = {}, set(given.closed)
  local function touch(id)
    local room = touched[id] or record('rooms', id)
    if room and room.node == node.id then touched[id] = room end
    return touched[id]
  end
  local published = {}
  for _, facts in ipairs(given.rooms or {}) do
    -- A room that was put away keeps its id on its next node, which may be heard from before the last one.
    local other = not touch(facts.id) and record('rooms', facts.id)
    if not other or node.ready then
      if other then remove(other) end
      local room = touched[facts.id] or create(facts.id, node.id)
      if room.planned or given.full then call('HSET', 'invites', facts.invite, facts.id) end
      call('HSET', 'listed', facts.id, facts.data)
      room.facts, room.planned = facts, false
      touched[facts.id], published[facts.id] = room, true
    end
  end
  if given.full or node.ready ~= before.ready then
    for _, id in ipairs(indexed('node:' .. node.id)) do
      local room = touch(id)
      if given.full and room and not room.planned and not published[id] then closed[id] = true end
    end
  end
  for id in pairs(closed) do touch(id) end
  for _, hold in ipairs(given.settled or {}) do
    release(hold.Room, hold.ID)
    local room = touch(hold.Room)
    if room then room.holds[hold.ID] = nil end
  end
  for id, room in pairs(touched) do
    room.ready = node.ready
    if closed[id] then remove(room) else keep(room) end
  end

  for _, ban in ipairs(given.bans or {}) do
    local held = call('GET', ban.key)
    if held and (cjson.decode(held).Made or 0) > ban.made then
      -- A node that was cut off publishes what it knew, which may be out of date.
    elseif ban.forever then
      call('SET', ban.key, ban.data)
    elseif ban.lasts > 0 then
      call('SET', ban.key, ban.data, 'PX', ban.lasts)
    else
      call('DEL', ban.key)
    end
  end
  return grant(given.rooms or {})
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
    local length = count(all .. ':' .. tag)
    if length < least then shortest, least = all .. ':' .. tag, length end
  end
  local function read(from, size) return indexed(shortest, from, size) end
  return first(read, function(id)
    local room = not avoid[id] and record('rooms', id)
    if not room then return nil end
    for _, tag in ipairs(tags) do
      if not room.indexes[all .. ':' .. tag] then return nil end
    end
    return room
  end)
end

local function idlest()
  local function read(from, size) return call('ZRANGE', 'loads', from, from + size - 1) end
  return first(read, function(id)
    local node = record('nodes', id)
    local able = node and node.ready and node.kinds[given.room.kind]
    return able and count('node:' .. id) < node.maxRooms and id
  end)
end

function operations.reserve()
  local room = record('rooms', call('HGET', 'holds', given.hold))
  if room and room.holds[given.hold] then return placement(room) end

  local name = given.room.name
  if name then
    room = named(name)
    if room then return placement(room) end
    if not settled() then return { 'unsettled' } end
  end

  room = not given.create and not name and fullest()
  if not room then
    if given.role == 'spectator' and not given.create then return { 'not found' } end
    local node = idlest()
    if not node then return { 'no capacity' } end
    room = create(given.room.id, node)
    room.facts = given.room
    if name then call('HSET', 'names', name, room.id) end
  end
  room.holds[given.hold] = given.role
  save(room)
  call('HSET', 'holds', given.hold, room.id)
  call('ZADD', 'lapses', now + given.holdFor, room.id .. ' ' .. given.hold)
  return placement(room)
end

function operations.locate()
  local room = record('rooms', given.id or given.invite and call('HGET', 'invites', given.invite))
  if not room or room.planned then return { 'not found' } end
  return placement(room)
end

function operations.list()
  local ids = indexed(given.index, 0, given.most)
  table.insert(ids, 1, 'ok')
  return ids
end

function operations.nodes()
  local answer = { 'ok' }
  for i, text in ipairs(call('HVALS', 'nodes')) do answer[i + 1] = cjson.decode(text).data end
  return answer
end

-- In a rolling deploy, a script that knows nothing of users may have forgotten their node.
function operations.presence()
  local answer = { 'ok' }
  for i, user in ipairs(given) do
    local live = {}
    for _, node in ipairs(indexed('user:' .. user)) do
      if call('HEXISTS', 'nodes', node) == 1 then table.insert(live, node) else vacate(node) end
    end
    answer[i + 1] = table.concat(live, ' ')
  end
  return answer
end

function operations.sweep()
  return { 'ok' }
end

sweep()
return operations[operation]()
