-- Steps into two requests whose senders bring their own handlers, so that `handlers` has no say in them.

local explorers = require('an.explorers')
local report = require('an.report')

local M = {}

--- Shows a refusal and does not pass it on. Neovim would hide it, and offer the rename to the next server.
---@param done function
---@return function
local function stopping_at_refusal(done)
  return function(failure, ...)
    if failure and failure.code == vim.lsp.protocol.ErrorCodes.RequestFailed then
      return report.refusal(failure.message)
    end
    return done(failure, ...)
  end
end

---@param client vim.lsp.Client
function M.intercept(client)
  local send = client.rpc.request
  client.rpc.request = function(method, params, done, on_reply)
    local edit = method == explorers.METHOD and explorers.answer(client, params --[[@as lsp.RenameFilesParams]])
    if edit then
      done(nil, edit, 0)
      return true
    elseif method == 'textDocument/prepareRename' then
      return send(method, params, stopping_at_refusal(done), on_reply)
    end
    return send(method, params, done, on_reply)
  end
end

return M
