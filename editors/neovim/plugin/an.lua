vim.api.nvim_create_user_command('An', function(call)
  local name, text = call.args:match('^(%S+)%s*(.-)%s*$')
  require('an').run(name, text, call.range > 0 and call.line1 or nil)
end, {
  nargs = '+',
  range = true,
  desc = 'Agent Notes: find or change a note, or restart the server',
  complete = function(typed, line)
    return line:match('An%s+%S+%s') and {} or require('an').names(typed)
  end,
})

local group = vim.api.nvim_create_augroup('an', {})

vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and (client.name == 'an' or client.name == 'an-sources') then
      require('an.tracking').watch(event.buf)
    end
  end,
})

-- A source file may have no file type.
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost', 'FileType' }, {
  group = group,
  callback = vim.schedule_wrap(function(event)
    if package.loaded['vim.lsp'] and vim.lsp.is_enabled('an') then
      require('an.sources').changed(event.buf)
      require('an.sources').opened(event.buf)
    end
  end),
})
