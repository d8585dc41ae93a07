-- Finds out from swap files that another editor holds a file.
-- Neovim itself looks only as it loads a file, and by default goes on when the other editor is a Neovim.

local disk = require('an.disk')

local M = {}

--- The folders of 'directory', where "." stands for the file's own.
local function folders(path)
  return vim.tbl_map(function(folder)
    local beside = folder == '.' or vim.startswith(folder, './')
    return vim.fs.normalize(beside and vim.fs.joinpath(vim.fs.dirname(path), folder) or folder)
  end, vim.opt.directory:get())
end

--- What is wrong with changing `path`, as the rest of a sentence about it.
function M.objection(path)
  local real = disk.real(path)
  local pattern = vim.pesc(vim.fs.basename(real)) .. '%.s%l%l$'
  for _, folder in ipairs(folders(real)) do
    for name in vim.fs.dir(folder) do
      local swap = name:find(pattern) and vim.fn.swapinfo(vim.fs.joinpath(folder, name)) or {}
      if swap.fname and swap.pid ~= vim.fn.getpid() and disk.real(vim.fn.fnamemodify(swap.fname, ':p')) == real then
        if swap.pid > 0 then -- It is 0 once the process has ended.
          return ('is open in another Neovim (process %d); close it there first'):format(swap.pid)
        elseif swap.dirty == 1 then
          return 'has unsaved changes in a swap file; open it, then recover them or delete the swap file'
        end
      end
    end
  end
end

return M
