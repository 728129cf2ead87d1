//! A real editor, set up as docs/editors.md says.

use std::path::Path;

use crate::support::{Project, Ran, binary};

const SESSION: &str = r#"
local function await(what, condition)
  assert(vim.wait(120000, condition, 10), 'no ' .. what)
end
vim.cmd('edit ring.cu')
await('server', function() return #vim.tbl_keys(vim.lsp.buf_get_clients()) == 1 end)
vim.api.nvim_buf_set_lines(0, 1, 1, true, { '  /* 😀 */ prims.process<1, 1>(0);' })
await('diagnostic', function() return #vim.diagnostic.get(0) == 1 end)
local found = vim.diagnostic.get(0)[1]
io.stdout:write(found.code, ' at ', vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col), '\n')

vim.ui.select = function(actions, _, choose) choose(actions[1]) end
vim.api.nvim_win_set_cursor(0, { 2, 0 })
vim.lsp.buf.code_action()
await('fix', function() return #vim.diagnostic.get(0) == 0 and vim.fn.getline(2):find('template') end)
vim.cmd('write')
"#;

#[test]
#[ignore = "needs Neovim; .ci/run runs it"]
fn neovim_shows_a_finding_in_unsaved_text_and_applies_its_fix() {
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/editors.md")).unwrap();
    let setup = page.split("```lua").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let project =
        Project::new(&[("cxxmend.toml", ""), ("ring.cu", "\u{feff}template <class P> void run(P prims) {\r\n}\r\n")]);
    let [init, session] = ["init.lua", "session.lua"].map(|name| project.beside(name));
    std::fs::write(&init, setup.replace("{ 'cxxmend',", &format!("{{ [[{}]],", binary()))).unwrap();
    let guarded = format!(
        "local ok, cause = pcall(function()\n{SESSION}\nend)\nprint(cause)\nvim.cmd(ok and 'qall!' or 'cquit')\n"
    );
    std::fs::write(&session, guarded).unwrap();
    let mut neovim = project.command("nvim");
    neovim.args(["--headless", "-n", "-i", "NONE", "-u"]).arg(init).arg("-S").arg(session);
    Ran::of(&mut neovim, b"").exits(0).says("template-keyword at process");
    let mended =
        "\u{feff}template <class P> void run(P prims) {\r\n  /* 😀 */ prims.template process<1, 1>(0);\r\n}\r\n";
    assert_eq!(project.read("ring.cu"), mended);
}
