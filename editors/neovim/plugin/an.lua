vim.api.nvim_create_user_command('An', function(call)
  require('an').run(call.args:match('^(%S+)%s*(.-)%s*$'))
end, {
  nargs = '+',
  desc = 'Agent Notes: change a note, or restart the server',
  complete = function(typed, line)
    return line:match('An%s+%S+%s') and {} or require('an').names(typed)
  end,
})

vim.api.nvim_create_autocmd('LspAttach', {
  group = vim.api.nvim_create_augroup('an', {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'an' then
      require('an.tracking').watch(event.buf)
    end
  end,
})
