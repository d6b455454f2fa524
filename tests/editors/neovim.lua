-- Edits tests/cases/editor as a user would. scripts/test-editors.sh runs this, and an error fails it.

local function wait_for(what, condition)
  assert(vim.wait(20000, condition, 10), "waited in vain for " .. what)
end

local function wait_for_errors(buffer, count)
  wait_for(count .. " errors", function() return #vim.diagnostic.get(buffer) == count end)
end

-- Puts the cursor where a pattern first matches.
local function find(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern) > 0, "there is no " .. pattern)
end

local function ask(method, more)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local _, response = next(assert(vim.lsp.buf_request_sync(0, method, params, 20000)))
  return assert(response.result, vim.inspect(response))
end

local function expect(found, wanted)
  assert(vim.deep_equal(found, wanted), vim.inspect(found) .. " is not " .. vim.inspect(wanted))
end

vim.cmd("set hidden | edit votes.mph")
local votes = vim.api.nvim_get_current_buf()

-- Two syntax errors show at once, and the half-typed line is still completed.
vim.cmd([[%s/message Gone;/message Gone(;/ | %s/votes\[sender\] = true;/assert true, "é😀"; entry. /]])
wait_for_errors(votes, 2)
find([[entry\.\zs $]])
expect(vim.tbl_map(function(item) return item.label end, ask("textDocument/completion")), { "term", "value" })
find([[😀"; \zsentry]])
expect(ask("textDocument/hover").contents.value, "```murphy\nentry: Entry\n```")
vim.cmd([[%s/Gone(;/Gone;/ | %s/assert true.*/votes[sender] = true;/]])
wait_for_errors(votes, 0)

-- The definition is in the library, where an edit that is not saved reaches the model.
find("majority")
expect(#ask("textDocument/references", { context = { includeDeclaration = true } }), 2)
vim.lsp.buf.definition()
wait_for("the library", function() return vim.fn.expand("%:t") == "logs.mph" end)
expect(vim.fn.expand("<cword>"), "majority")
vim.cmd("%s/majority/most/")
wait_for_errors(votes, 1)
vim.cmd("%s/most/majority/")
wait_for_errors(votes, 0)

find("SERVERS")
vim.lsp.util.apply_workspace_edit(ask("textDocument/rename", { newName = "PEERS" }), "utf-16")
expect(vim.fn.search("SERVERS"), 0)
vim.cmd("buffer " .. votes)
expect(vim.fn.search("SERVERS"), 0)
expect(ask("textDocument/documentSymbol")[1].name, "PEERS")
expect(#ask("workspace/symbol", { query = "is_prefix" }), 1)

vim.cmd("%s/^  *//")
local edits = ask("textDocument/formatting", { options = { tabSize = 4, insertSpaces = true } })
vim.lsp.util.apply_text_edits(edits, votes, "utf-16")
vim.cmd("wall | qall")
