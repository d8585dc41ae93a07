-- Offers the server's lists through `vim.ui.select`, so that the user's own picker shows them.

local changes = require('an.changes')
local report = require('an.report')

local M = {}

local function described(note)
  local standing = type(note.superseded_by) == 'string' and 'superseded' or note.lifecycle
  return ('%s [%s]'):format(note.title, note.class == '' and standing or standing .. ' · ' .. note.class)
end

local function with_evidence(note)
  local evidence = note.strong and note.reason or 'a weak guess'
  return described(note) .. (evidence == '' and '' or ' — ' .. evidence)
end

local function open(note)
  local start = { line = note.line - 1, character = 0 }
  vim.lsp.util.show_document({ uri = note.uri, range = { start = start, ['end'] = start } }, 'utf-8')
end

---@param how { prompt: string, none: string, format: function, kind?: string }
local function pick(client, command, arguments, how, done)
  if not vim.list_contains(client.server_capabilities.executeCommandProvider.commands, command) then
    return report.refusal('this needs a newer `an`; see :checkhealth an')
  end
  changes.request(client, command, arguments, function(failure, found)
    if not found then
      return failure and report.refusal(failure)
    elseif #found == 0 then
      return vim.notify(how.none)
    end
    vim.ui.select(found, { prompt = how.prompt, format_item = how.format, kind = command }, function(choice)
      if choice then
        done(choice)
      end
    end)
  end)
end

function M.list(client, uri, words)
  local none = words == '' and 'This project has no notes yet; :An new starts one.' or 'No note matches.'
  pick(client, 'an.list', { uri, words }, { prompt = 'Notes', none = none, format = described }, open)
end

function M.why(client, uri, _, line)
  local how = { prompt = 'Decisions', none = 'No decision is known for this.', format = with_evidence }
  pick(client, 'an.why', { uri, line }, how, open)
end

--- Calls `done` with the path of another note than this one.
function M.other(client, uri, prompt, done)
  local how = { prompt = prompt, none = 'There is no other note to choose.', format = described }
  pick(client, 'an.others', { uri }, how, function(note)
    done(note.path)
  end)
end

--- Calls `done` with the name of a command that applies to this note.
function M.action(client, uri, labels, done)
  local function format(name)
    return labels[name] or name
  end
  pick(client, 'an.actions', { uri }, { prompt = 'Actions', none = 'No action applies here.', format = format }, done)
end

return M
