-- Edits the open buffer as a user of Neovim would, and writes what the editor then shows to seen.json.
local seen = {}
local function await(condition) return vim.wait(30000, condition, 10) end

await(function() return #vim.diagnostic.get(0) > 0 end)
local fault = vim.diagnostic.get(0)[1]
seen.fault = { fault.lnum, fault.col }
vim.cmd("%s/nill/nil/")
seen.mended = await(function() return #vim.diagnostic.get(0) == 0 end)

vim.api.nvim_win_set_cursor(0, { 14, 7 })
vim.lsp.buf.hover()
await(function() return #vim.api.nvim_list_wins() > 1 end)
seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.api.nvim_list_wins()[2]), 0, -1, false)

vim.lsp.buf.definition()
await(function() return vim.api.nvim_win_get_cursor(0)[1] ~= 14 end)
seen.jumped_to = vim.api.nvim_win_get_cursor(0)

vim.lsp.buf.document_symbol()
local function listed() return vim.list_extend(vim.fn.getqflist(), vim.fn.getloclist(0)) end
await(function() return #listed() > 0 end)
seen.symbols = vim.tbl_map(function(item) return item.text end, listed())

vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
