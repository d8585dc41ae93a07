-- Texts and positions as the protocol counts them.

local M = {}

local BOM = '\239\187\191'

--- The counterpart of an entry in an edit's `plannedOn`.
function M.digest(text)
  return vim.fn.sha256((text:gsub('^' .. BOM, ''):gsub('\r\n?', '\n')))
end

function M.is_utf8(text)
  -- On the way, each byte that is not becomes a question mark.
  return vim.iconv(vim.iconv(text, 'utf-8', 'utf-16le') or '', 'utf-16le', 'utf-8') == text or text == ''
end

--- The offset of each line's first byte, and of its line ending.
local function lines(text)
  local found, start = {}, vim.startswith(text, BOM) and #BOM or 0
  while true do
    local ending = text:find('[\r\n]', start + 1)
    table.insert(found, { start, ending and ending - 1 or #text })
    if not ending then
      return found
    end
    start = ending + (text:sub(ending, ending + 1) == '\r\n' and 1 or 0)
  end
end

--- The edits by byte offset, first to last.
---@param edits lsp.TextEdit[]
---@return { from: integer, to: integer, text: string }[]
function M.splices(text, edits, encoding)
  local bounds, splices = lines(text), {}
  local function offset(position)
    local line = bounds[position.line + 1]
    if not line then
      return #text
    end
    return line[1] + vim.str_byteindex(text:sub(line[1] + 1, line[2]), encoding, position.character, false)
  end
  for index, edit in ipairs(edits) do
    local from, to = offset(edit.range.start), offset(edit.range['end'])
    splices[index] = { from = from, to = to, text = edit.newText, index = index }
  end
  table.sort(splices, function(a, b)
    return a.from < b.from or a.from == b.from and a.index < b.index
  end)
  return splices
end

function M.edited(text, edits, encoding)
  local parts, done = {}, 0
  for _, splice in ipairs(M.splices(text, edits, encoding)) do
    table.insert(parts, text:sub(done + 1, splice.from) .. splice.text)
    done = splice.to
  end
  return table.concat(parts) .. text:sub(done + 1)
end

--- The row and the byte column of an offset, both from 0.
function M.position(text, offset)
  local head = text:sub(1, offset)
  return select(2, head:gsub('\n', '')), (head:reverse():find('\n', 1, true) or #head + 1) - 1
end

--- Where `offset` is once the splices are made.
function M.shifted(offset, splices)
  for splice in vim.iter(splices):rev() do
    if splice.from < offset then
      local ending = splice.from + #splice.text
      offset = splice.to <= offset and offset + ending - splice.to or math.min(offset, ending)
    end
  end
  return offset
end

return M
