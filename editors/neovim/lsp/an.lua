local an = require('an')
local buffers = require('an.buffers')

local function run(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  an.change(client, command.command, command.arguments)
end

---@type vim.lsp.Config
return {
  cmd = { 'an', 'lsp' },
  filetypes = { 'markdown' },
  root_dir = function(buffer, start)
    local root = an.root(vim.api.nvim_buf_get_name(buffer))
    if root then
      start(root)
    end
  end,
  init_options = { clientCommands = { 'an.client.reject', 'an.client.save' } },
  -- Neovim applies a resolved edit itself, and writes a moved file through 'fixendofline' and every
  -- format-on-save hook. Unresolved, a move arrives as `workspace/applyEdit`, where that can be prevented.
  capabilities = { textDocument = { codeAction = { resolveSupport = { properties = { 'command' } } } } },
  handlers = {
    ['workspace/applyEdit'] = function(_, params, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      local applied, failure = pcall(buffers.apply, params.edit, client.offset_encoding)
      return { applied = applied, failureReason = failure }
    end,
  },
  commands = {
    ['an.apply'] = run,
    ['an.archive'] = run,
    ['an.client.reject'] = function(command, context)
      an.commands.reject(assert(vim.lsp.get_client_by_id(context.client_id)), command.arguments[1], '')
    end,
    ['an.client.save'] = function(command)
      buffers.save(command.arguments[1])
    end,
  },
}
