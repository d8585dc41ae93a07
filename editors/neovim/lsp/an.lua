local changes = require('an.changes')

local function client(context)
  return assert(vim.lsp.get_client_by_id(context.client_id))
end

local function run(command, context)
  changes.run(client(context), command.command, command.arguments)
end

---@type vim.lsp.Config
return {
  cmd = { 'an', 'lsp' },
  filetypes = { 'markdown' },
  root_dir = function(buffer, start)
    local root = require('an.server').root(vim.api.nvim_buf_get_name(buffer))
    if root then
      start(root)
    end
  end,
  init_options = { guardsEdits = true, clientCommands = { 'an.client.reject' } },
  -- Neovim applies a resolved edit itself, unchecked. Unresolved, an action arrives as `workspace/applyEdit`.
  capabilities = { textDocument = { codeAction = { resolveSupport = { properties = { 'command' } } } } },
  handlers = {
    ['an/unsavedBuffers'] = require('an.buffers').unsaved,
    ['workspace/applyEdit'] = changes.on_edit,
    ['textDocument/rename'] = changes.on_rename,
    ['window/showMessage'] = changes.on_message,
  },
  commands = {
    ['an.apply'] = run,
    ['an.archive'] = run,
    ['an.client.reject'] = function(command, context)
      require('an').commands.reject(client(context), command.arguments[1], '')
    end,
  },
}
