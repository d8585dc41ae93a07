-- Reads files, and changes several of them together or not at all.
-- `:write` is not used: 'fixendofline', EditorConfig and format-on-save hooks would all add changes of their own.

local M = {}

local uv = vim.uv

function M.read(path)
  local file = io.open(path, 'rb')
  local bytes = file and file:read('*a')
  if file then
    file:close()
  end
  return bytes
end

--- One spelling for each file, whether or not it exists yet.
function M.real(path)
  local parent = vim.fs.dirname(path)
  return uv.fs_realpath(path) or parent == path and path or vim.fs.joinpath(M.real(parent), vim.fs.basename(path))
end

--- In place, which keeps the owner, the mode and links. Cut last, so that a full disk has room for the old bytes.
local function write(path, bytes)
  local file, failure = uv.fs_open(path, bit.bor(uv.constants.O_WRONLY, uv.constants.O_CREAT), tonumber('666', 8))
  if not file then
    return nil, failure
  end
  local done = 0
  while done < #bytes and not failure do
    local count
    count, failure = uv.fs_write(file, bytes:sub(done + 1), done)
    done = done + (count or 0)
  end
  failure = failure or select(2, uv.fs_ftruncate(file, #bytes))
  local _, unclosed = uv.fs_close(file)
  return not (failure or unclosed), failure or unclosed
end

---@class an.DiskChange
---@field path string
---@field before? string The bytes that are there, if any.
---@field after? string The bytes to write.
---@field destination? string
---@field deleted? boolean

--- Returns nothing, or the file that failed, the cause, and the files that could not be put back.
---@param changes an.DiskChange[]
function M.commit(changes)
  local ways_back = {}

  local function make_folder(folder)
    if not uv.fs_stat(folder) then
      make_folder(vim.fs.dirname(folder))
      -- A failure shows when the file is put there.
      if uv.fs_mkdir(folder, tonumber('777', 8)) then
        table.insert(ways_back, { uv.fs_rmdir, folder })
      end
    end
  end

  local function carry_out(change)
    local path = change.destination or change.path
    if change.deleted then
      local ok, failure = uv.fs_unlink(path)
      table.insert(ways_back, ok and { write, path, change.before } or nil)
      return ok, failure
    end
    make_folder(vim.fs.dirname(path))
    if change.destination and change.before then
      local ok, failure = uv.fs_rename(change.path, path)
      if not ok then
        return nil, failure
      end
      table.insert(ways_back, { uv.fs_rename, path, change.path })
    end
    if not change.after then
      return true
    end
    local ok, failure = write(path, change.after)
    if M.read(path) ~= change.before then
      table.insert(ways_back, change.before and { write, path, change.before } or { uv.fs_unlink, path })
    end
    return ok, failure
  end

  for _, change in ipairs(changes) do
    local ok, failure = carry_out(change)
    if not ok then
      local stuck = {}
      for step in vim.iter(ways_back):rev() do
        if not step[1](unpack(step, 2)) then
          table.insert(stuck, step[2])
        end
      end
      -- libuv says "EACCES: permission denied: /the/path".
      return change.path, failure:match('^%u+: ([^:]+)') or failure, stuck
    end
  end
end

return M
